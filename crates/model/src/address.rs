use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// One place where a browser can reach the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Address {
    pub reach: Reach,
    /// The URL, with no slash at its end.
    pub url: String,
}

/// Finds the server's addresses afresh, since a machine may join a network after the server's start.
#[derive(Clone)]
pub struct Addresses(Arc<dyn Fn() -> Vec<Address> + Send + Sync>);

impl Addresses {
    pub fn new(find: impl Fn() -> Vec<Address> + Send + Sync + 'static) -> Self {
        Self(Arc::new(find))
    }

    /// All addresses, the most useful first.
    pub fn all(&self) -> Vec<Address> {
        self.0()
    }

    pub fn best_url(&self) -> String {
        self.all().into_iter().next().map(|address| address.url).unwrap_or_default()
    }
}

impl Default for Addresses {
    fn default() -> Self {
        Self::new(Vec::new)
    }
}

/// From where an address can be reached. The values are ordered from the most useful for a phone to
/// the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Reach {
    /// The address in the setting `public_url`.
    Public,
    Tailscale,
    Lan,
    Loopback,
}

impl Reach {
    /// The name that is shown to people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "Public address",
            Self::Tailscale => "Tailscale",
            Self::Lan => "Local network",
            Self::Loopback => "This machine",
        }
    }
}
