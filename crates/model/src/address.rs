use serde::{Deserialize, Serialize};

/// One place where a browser can reach the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Address {
    pub reach: Reach,
    /// With no slash at its end.
    pub url: String,
}

/// From where an address can be reached, from the most useful to a phone to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Reach {
    /// The setting `PUBLIC_URL`.
    Public,
    Tailscale,
    Lan,
    Loopback,
}

impl Reach {
    /// What people call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "Public address",
            Self::Tailscale => "Tailscale",
            Self::Lan => "Local network",
            Self::Loopback => "This machine",
        }
    }
}
