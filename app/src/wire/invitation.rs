//! What lets another device sign in.

use model::Rights;
use serde::{Deserialize, Serialize};

/// A new pairing code, to type or to scan.
#[derive(Clone, Serialize, Deserialize)]
pub struct Invitation {
    pub code: String,
    pub rights: Rights,
    pub valid_minutes: u64,
    /// A QR code for each address that a phone may reach.
    pub qr_codes: Vec<QrImage>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct QrImage {
    pub address: String,
    pub svg: String,
}
