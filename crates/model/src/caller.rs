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
    /// When it last made a request or had a page connected, to the minute.
    pub seen_at: Timestamp,
    /// `the command line`, `the token` or a device's name. Early releases did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paired_by: Option<String>,
    /// The id of the device that paired it, then of the one that paired that, and so on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paired_through: Vec<String>,
    /// Whether it has switched on the passkey lock.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_lock: bool,
}

impl Device {
    /// The most characters in a name.
    pub const NAME_CHARS: usize = 40;

    /// Who paired it. A device's name is quoted, so that it can't pass for the command line.
    pub fn origin(&self) -> Option<String> {
        let by = self.paired_by.as_ref()?;
        Some(if self.paired_through.is_empty() { by.clone() } else { format!("“{by}”") })
    }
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
