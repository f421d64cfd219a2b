//! `address.json`, which holds the address at which a device was last paired.

use model::{Address, Reach};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};

use crate::Access;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct AddressFile {
    paired: Option<Address>,
}

impl Stored for AddressFile {
    const FILE: &str = "address.json";
    const VERSION: u32 = 1;
}

impl Access {
    /// The last address on a network at which a device was paired. A phone is known to reach it,
    /// and is signed in there.
    pub fn paired_address(&self) -> Option<Address> {
        Store::<AddressFile>::new(&self.0.folder).read().ok()?.paired.clone()
    }

    /// Notes that a device has been paired at `address`. A browser at the desk says nothing about
    /// what a phone can reach, and is left out.
    pub fn note_paired_address(&self, address: Address) -> Result<(), store::Error> {
        if address.reach == Reach::Loopback {
            return Ok(());
        }
        Store::new(&self.0.folder).update(|AddressFile { paired }| *paired = Some(address))
    }
}
