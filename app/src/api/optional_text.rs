//! An argument for a form's text field that may be left empty.

use serde::{Deserialize, Serialize};

/// A browser posts an empty field too, which a plain `Option<String>` would take for `Some("")`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Option<String>")]
pub struct OptionalText(pub Option<String>);

impl From<Option<String>> for OptionalText {
    fn from(text: Option<String>) -> Self {
        Self(text.filter(|text| !text.is_empty()))
    }
}
