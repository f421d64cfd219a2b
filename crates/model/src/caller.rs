use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// Who is behind a request, once their credential has been checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    /// The caller's name in the log of actions: a device's name, or `token`.
    pub name: String,
    /// The device's id, if the caller is a paired device.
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
    /// The device's name, such as `Safari on iPhone`.
    pub name: String,
    pub rights: Rights,
    pub paired_at: Timestamp,
    /// When the device last made a request or had a page connected, to the minute.
    pub seen_at: Timestamp,
    /// Who paired the device: `the command line`, `the token` or another device's name. Missing if
    /// the device was stored by an early release, which did not record this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paired_by: Option<String>,
    /// The id of the device that paired this device, then the id of the device that paired that
    /// device, and so on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paired_through: Vec<String>,
    /// Whether the device has switched on the passkey lock.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_lock: bool,
}

impl Device {
    /// The most characters in a device's name.
    pub const NAME_CHARS: usize = 40;

    /// Who paired the device. Another device's name is quoted, so that the name can't pass for the
    /// command line.
    pub fn origin(&self) -> Option<String> {
        let by = self.paired_by.as_ref()?;
        Some(if self.paired_through.is_empty() { by.clone() } else { format!("“{by}”") })
    }
}

/// A code that signs in one device, and can be used once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PairingCode {
    /// The code, such as `7GK2M-Q9XRT`.
    pub code: String,
    pub rights: Rights,
    pub expires_at: Timestamp,
}

impl PairingCode {
    /// The link that redeems the code. `address` is the server's URL, with no slash at its end.
    pub fn link(&self, address: &str) -> String {
        format!("{address}/pair?code={}", self.code)
    }
}
