use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a request was not carried out. Nothing has changed, unless the code is `unconfirmed`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Refusal {
    pub code: Code,
    /// What went wrong and what to do.
    pub error: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.error)
    }
}

impl std::error::Error for Refusal {}

/// The kinds of refusal that a program can tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Code {
    BadRequest,
    Unauthorized,
    /// The device must show its passkey first.
    Locked,
    ReadOnly,
    BadOrigin,
    NotFound,
    /// The pane or its prompt is no longer what the sender saw.
    Stale,
    DialogOpen,
    DraftPresent,
    PaneDead,
    TooLarge,
    RateLimited,
    /// One of the server's own files could not be read or written.
    Storage,
    /// Input was sent, or may have been sent, and its effect was not seen.
    Unconfirmed,
    TmuxUnavailable,
    MachineOffline,
}

impl Code {
    /// A refusal of this kind.
    pub fn because(self, error: impl Into<String>) -> Refusal {
        let error = error.into();
        #[cfg(not(target_arch = "wasm32"))]
        let error = without_error_numbers(error);
        Refusal { code: self, error }
    }

    /// The HTTP status of a response with this code.
    pub fn http_status(self) -> u16 {
        match self {
            Self::BadRequest => 400,
            Self::Unauthorized => 401,
            Self::ReadOnly | Self::BadOrigin => 403,
            Self::NotFound => 404,
            Self::Stale | Self::DialogOpen | Self::DraftPresent | Self::PaneDead => 409,
            Self::TooLarge => 413,
            Self::Locked => 423,
            Self::RateLimited => 429,
            Self::Storage => 500,
            Self::Unconfirmed => 502,
            Self::TmuxUnavailable | Self::MachineOffline => 503,
        }
    }
}

/// Removes each ` (os error 2)` that Rust puts after the system's own words. The number tells a
/// person nothing more.
#[cfg(not(target_arch = "wasm32"))]
fn without_error_numbers(mut text: String) -> String {
    while let Some(start) = text.find(" (os error ")
        && let Some(length) = text[start..].find(')')
    {
        text.replace_range(start..=start + length, "");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_has_the_words_of_a_system_error_and_not_its_number() {
        let [missing, denied] = [2, 13].map(std::io::Error::from_raw_os_error);
        let refusal = Code::Storage.because(format!("a: {missing}; b (new): {denied}"));
        assert_eq!(refusal.error, "a: No such file or directory; b (new): Permission denied");
    }
}
