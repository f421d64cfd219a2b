use serde::{Deserialize, Serialize};

use crate::Timestamp;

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

/// A browser that is signed in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Device {
    pub id: String,
    /// Such as `Safari on iPhone`.
    pub name: String,
    pub rights: Rights,
    pub paired_at: Timestamp,
    /// To the hour.
    pub seen_at: Timestamp,
}

/// Signs one device in, once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PairingCode {
    /// Such as `7GK2M-Q9XRT`.
    pub code: String,
    pub rights: Rights,
    pub expires_at: Timestamp,
}

impl PairingCode {
    /// The link that redeems it, at an address of the server that has no slash at its end.
    pub fn link(&self, address: &str) -> String {
        format!("{address}/pair?code={}", self.code)
    }
}
