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

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct QrImage {
    pub address: String,
    pub svg: String,
}

#[cfg(feature = "ssr")]
impl QrImage {
    /// Draws `link`, which leads to `address`.
    pub fn draw(link: &str, address: String) -> Option<Self> {
        let document =
            qrcode::QrCode::new(link).ok()?.render::<qrcode::render::svg::Color>().build();
        Some(Self { address, svg: document[document.find("<svg")?..].to_owned() })
    }
}
