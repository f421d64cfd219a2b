use serde::{Deserialize, Serialize};

/// Who is behind a request, once their credential has been checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    /// For the log of actions: a device's name, or `token`.
    pub name: String,
    /// The paired device, if it is one.
    pub device: Option<String>,
    pub rights: Rights,
}

/// What a credential allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Rights {
    Full,
    ReadOnly,
}
