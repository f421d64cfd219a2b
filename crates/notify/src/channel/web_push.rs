//! Web Push: a payload that only the browser can read (RFC 8291), signed for its service (RFC 8292).

use std::{collections::HashMap, sync::Mutex, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use model::{Code, Refusal, Timestamp};
use reqwest::{Client, RequestBuilder};
use ring::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use web_push_native::{Auth, p256::PublicKey};

use super::{Failure, Letter};
use crate::{digest, lock};

/// The push services of Chrome, Chromium, Safari, Firefox and Edge, with their subdomains.
const SERVICES: [&str; 5] = [
    "fcm.googleapis.com",
    "jmt17.google.com",
    "push.apple.com",
    "push.services.mozilla.com",
    "notify.windows.com",
];

/// Edge's are the longest, at about 500.
const ENDPOINT_BYTES: usize = 2048;

/// How long a service keeps a notification for a phone that is off.
const TIME_TO_LIVE: Duration = Duration::from_secs(12 * 60 * 60);

/// Apple takes no signature that lives over a day, and wants no new one within an hour.
const SIGNATURE_LIFE: Duration = Duration::from_secs(12 * 60 * 60);

/// Where one browser takes pushes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Subscription {
    pub endpoint: Url,
    /// The browser's public key and its secret, in base 64.
    pub p256dh: String,
    pub auth: String,
    /// Where that browser has the app.
    pub origin: String,
}

impl Subscription {
    /// Whether it can be used. The endpoint is the client's choice, so it must be a push service.
    pub fn check(&self, other_services: &[Url]) -> Result<(), Refusal> {
        let url = &self.endpoint;
        let host = format!(".{}", url.domain().unwrap_or_default());
        let is_known = (url.scheme(), url.port()) == ("https", None)
            && SERVICES.iter().any(|service| host.ends_with(&format!(".{service}")));
        if !is_known && other_services.iter().all(|service| service.origin() != url.origin()) {
            return Err(Code::BadRequest.because(format!(
                "{} is no push service that is known here; if it is your browser's, \
                 add it to PUSH_SERVICES",
                url.origin().ascii_serialization()
            )));
        }
        if url.as_str().len() > ENDPOINT_BYTES {
            return Err(Code::TooLarge.because(format!("endpoint is over {ENDPOINT_BYTES} bytes")));
        }
        self.keys().map(drop).ok_or_else(|| {
            Code::BadRequest.because("keys must have a P-256 point and 16 bytes, in base64url")
        })
    }

    fn keys(&self) -> Option<(PublicKey, Auth)> {
        let decode = |text: &str| BASE64.decode(text.trim_end_matches('=')).ok();
        let auth: [u8; 16] = decode(&self.auth)?.try_into().ok()?;
        Some((PublicKey::from_sec1_bytes(&decode(&self.p256dh)?).ok()?, auth.into()))
    }

    /// Whom the service can turn to. Apple refuses a name that only means something locally.
    fn contact(&self) -> &str {
        let is_public = |url: Url| {
            let suffix = url.domain().and_then(|name| name.rsplit_once('.')).map(|it| it.1);
            url.scheme() == "https"
                && suffix.is_some_and(|it| !["local", "localhost", "invalid"].contains(&it))
        };
        match Url::parse(&self.origin).is_ok_and(is_public) {
            true => &self.origin,
            false => "mailto:agent-monitor@example.com",
        }
    }

    pub(crate) fn request(
        &self,
        client: &Client,
        key: &PushKey,
        letter: &Letter,
        waiting: usize,
    ) -> Result<RequestBuilder, Failure> {
        let topic = digest(&letter.message.topic);
        // Safari shows this shape by itself. Any other browser hands it to our service worker.
        let payload = json!({
            "web_push": 8030,
            "notification": {
                "title": letter.message.title,
                "body": letter.message.body,
                "navigate": format!("{}{}", self.origin, letter.message.path),
                "tag": topic,
            },
            "app_badge": waiting,
            "buttons": letter.buttons,
        });
        let seal = |(public, auth)| {
            web_push_native::encrypt(payload.to_string().into_bytes(), &public, &auth).ok()
        };
        let service = self.endpoint.origin().ascii_serialization();
        let sealed = self.keys().and_then(seal).zip(key.authorization(&service, self.contact()));
        let (body, authorization) =
            sealed.ok_or_else(|| Failure::Lasting("it could not be encrypted".into()))?;
        Ok(client
            .post(self.endpoint.clone())
            .header("authorization", authorization)
            .header("content-encoding", "aes128gcm")
            .header("content-type", "application/octet-stream")
            .header("ttl", TIME_TO_LIVE.as_secs())
            .header("urgency", "high")
            .header("topic", topic)
            .body(body))
    }
}

/// The key that a subscription is tied to, so that no one else can push to it.
pub struct PushKey {
    /// As it is stored.
    pub private: String,
    pair: EcdsaKeyPair,
    /// When each header was made, by service and contact.
    signed: Mutex<HashMap<(String, String), (Timestamp, String)>>,
}

impl PushKey {
    /// A new private key, as it is stored.
    pub fn generate() -> Option<String> {
        EcdsaKeyPair::generate_pkcs8(&ES256, &SystemRandom::new()).ok().map(|it| BASE64.encode(it))
    }

    pub fn read(private: &str) -> Option<Self> {
        let bytes = BASE64.decode(private).ok()?;
        let pair = EcdsaKeyPair::from_pkcs8(&ES256, &bytes, &SystemRandom::new()).ok()?;
        Some(Self { private: private.to_owned(), pair, signed: Mutex::default() })
    }

    /// What a browser subscribes with.
    pub fn public(&self) -> String {
        BASE64.encode(self.pair.public_key())
    }

    fn authorization(&self, service: &str, contact: &str) -> Option<String> {
        let (mut signed, now) = (lock(&self.signed), Timestamp::now());
        signed.retain(|_, (at, _)| now.since(*at) < SIGNATURE_LIFE / 2);
        let name = (service.to_owned(), contact.to_owned());
        if let Some((_, header)) = signed.get(&name) {
            return Some(header.clone());
        }
        let expires = now.0 / 1000 + SIGNATURE_LIFE.as_secs();
        let claims = json!({ "aud": service, "exp": expires, "sub": contact });
        let parts = [json!({ "typ": "JWT", "alg": "ES256" }), claims];
        let text = parts.map(|part| BASE64.encode(part.to_string())).join(".");
        let signature = self.pair.sign(&SystemRandom::new(), text.as_bytes()).ok()?;
        let header = format!("vapid t={text}.{}, k={}", BASE64.encode(signature), self.public());
        signed.insert(name, (now, header.clone()));
        Some(header)
    }
}
