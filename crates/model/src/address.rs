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

    /// Puts the address at which a device was `paired` first, after the public address. If the
    /// machine has lost that address, another on the same kind of network takes its place.
    pub fn preferring(self, paired: impl Fn() -> Option<Address> + Send + Sync + 'static) -> Self {
        Self::new(move || {
            let mut all = self.all();
            if let Some(paired) = paired() {
                all.sort_by_key(|Address { reach, url }| {
                    (*reach != Reach::Public, *url != paired.url, *reach != paired.reach)
                });
            }
            all
        })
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

#[cfg(test)]
mod tests {
    use super::{Reach::*, *};

    #[test]
    fn links_lead_to_the_public_address_or_else_to_the_paired_one() {
        let address = |(reach, url): (Reach, &str)| Address { reach, url: url.to_owned() };
        let all = [(Public, "public"), (Tailscale, "tailnet"), (Lan, "wire"), (Lan, "wifi")];
        for (skipped, paired, best) in [
            (1, None, "tailnet"),
            (1, Some((Lan, "wifi")), "wifi"),
            (1, Some((Lan, "an old lease")), "wire"),
            (1, Some((Public, "removed")), "tailnet"),
            (0, Some((Lan, "wifi")), "public"),
        ] {
            let found = Addresses::new(move || all.map(address)[skipped..].to_vec());
            assert_eq!(found.preferring(move || paired.map(address)).best_url(), best);
        }
    }
}
