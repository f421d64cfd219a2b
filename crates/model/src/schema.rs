//! OpenAPI schemas for the types that are strings in JSON but not in Rust.

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use crate::{Key, NamedKey, PaneId, Timestamp};

macro_rules! string_schema {
    ($type:ty, $example:literal) => {
        impl PartialSchema for $type {
            fn schema() -> RefOr<Schema> {
                ObjectBuilder::new().schema_type(Type::String).examples([$example]).into()
            }
        }

        impl ToSchema for $type {}
    };
}

string_schema!(Key, "a");
string_schema!(NamedKey, "C-c");
string_schema!(PaneId, "%4");
string_schema!(Timestamp, "2026-05-03T00:00:00.000Z");
