use model::{Code, Refusal};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// Bytes from the system's generator.
pub fn random<const N: usize>() -> Result<[u8; N], Refusal> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| {
        Code::Storage.because(format!("the system gave no randomness: {error}"))
    })?;
    Ok(bytes)
}

/// A new secret of 160 bits, in hex.
pub fn generate() -> Result<String, Refusal> {
    random::<20>().map(hex::encode)
}

/// The hash that is stored in place of a secret.
pub fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

/// Compares in constant time. Hashing first hides the length too.
pub fn same(a: &str, b: &str) -> bool {
    Sha256::digest(a).as_slice().ct_eq(Sha256::digest(b).as_slice()).into()
}
