//! Encrypts a Web Push message, so that only the subscribed browser can read it (RFC 8291).
//!
//! The `web-push-native` crate does the same, but links a second, older copy of every cipher.

use aes_gcm::{Aes128Gcm, KeyInit, aead::Aead};
use hkdf::Hkdf;
use p256::{
    PublicKey, SecretKey,
    ecdh::diffie_hellman,
    elliptic_curve::{Generate, sec1::ToSec1Point},
};
use sha2::Sha256;

/// A message is a single record, and a push service need not accept a longer record than this.
const RECORD_BYTES: u32 = 4096;

/// The byte that follows the text of a message's last record (RFC 8188).
const LAST_RECORD: u8 = 2;

/// Returns the body of a push request. `browser` and `auth` are the keys of the subscription.
pub fn encrypt(message: &[u8], browser: &PublicKey, auth: &[u8; 16]) -> Option<Vec<u8>> {
    let mut salt = [0; 16];
    getrandom::fill(&mut salt).ok()?;
    encrypt_with(&SecretKey::try_generate().ok()?, &salt, message, browser, auth)
}

/// `sender` and `salt` must be random, and must never be used for a second message.
fn encrypt_with(
    sender: &SecretKey,
    salt: &[u8; 16],
    message: &[u8],
    browser: &PublicKey,
    auth: &[u8; 16],
) -> Option<Vec<u8>> {
    let shared = diffie_hellman(sender.to_nonzero_scalar(), browser.as_affine());
    let [browser, sender] = [*browser, sender.public_key()].map(|key| key.to_sec1_point(false));
    let context = [b"WebPush: info\0", browser.as_bytes(), sender.as_bytes()].concat();
    let secret: [u8; 32] = derive(auth, shared.raw_secret_bytes(), &context)?;
    let key: [u8; 16] = derive(salt, &secret, b"Content-Encoding: aes128gcm\0")?;
    let nonce: [u8; 12] = derive(salt, &secret, b"Content-Encoding: nonce\0")?;

    let text = [message, &[LAST_RECORD]].concat();
    let record = Aes128Gcm::new(&key.into()).encrypt(&nonce.into(), &*text).ok()?;
    let record_size = RECORD_BYTES.max(record.len().try_into().ok()?).to_be_bytes();
    let key_size = [sender.len().try_into().ok()?];
    Some([&salt[..], &record_size, &key_size, sender.as_bytes(), &record].concat())
}

fn derive<const N: usize>(salt: &[u8], secret: &[u8], context: &[u8]) -> Option<[u8; N]> {
    let mut key = [0; N];
    Hkdf::<Sha256>::new(Some(salt), secret).expand(context, &mut key).ok()?;
    Some(key)
}

#[cfg(test)]
mod tests {
    use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};

    use super::*;

    fn bytes<const N: usize>(text: &str) -> [u8; N] {
        BASE64.decode(text).unwrap().try_into().unwrap()
    }

    /// The browser's keys in the example of RFC 8291, section 5.
    fn subscription() -> (PublicKey, [u8; 16]) {
        let point = "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4";
        (PublicKey::from_sec1_bytes(&bytes::<65>(point)).unwrap(), bytes("BTBZMqHH6r4Tts7J_aSIgg"))
    }

    #[test]
    fn the_example_of_the_rfc_gives_the_same_bytes() {
        let sender = bytes::<32>("yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw");
        let (sender, (browser, auth)) = (SecretKey::from_slice(&sender).unwrap(), subscription());
        let message = b"When I grow up, I want to be a watermelon";
        let body =
            encrypt_with(&sender, &bytes("DGv6ra1nlYgDCS1FRnbzlw"), message, &browser, &auth);
        assert_eq!(
            BASE64.encode(body.unwrap()),
            "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLoc\
             InmYWAmS6TlzAC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLV\
             WGNWQexSgSxsj_Qulcy4a-fN"
        );
    }

    #[test]
    fn each_message_has_a_new_salt_and_a_new_key() {
        let (browser, auth) = subscription();
        let [first, second] = [(); 2].map(|()| encrypt(b"same", &browser, &auth).unwrap());
        let (salt, key) = (..16, 21..86);
        assert_ne!(first[salt], second[salt]);
        assert_ne!(first[key.clone()], second[key]);
    }
}
