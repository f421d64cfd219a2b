//! The Web Push channel. The payload is encrypted for the browser (RFC 8291), and the request is
//! signed for the browser's push service (RFC 8292).

use std::{collections::HashMap, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use model::{Code, Device, Pane, Refusal, Rights, Status, Timestamp};
use p256::{
    PublicKey,
    ecdsa::{Signature, SigningKey, signature::Signer},
    elliptic_curve::Generate,
    pkcs8::{DecodePrivateKey, EncodePrivateKey},
};
use parking_lot::Mutex;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::{Channel, Failure, Notification, push_encryption};
use crate::{Alert, Audience, Kind, Notifier, digest};

/// The push services of Chrome, Chromium, Safari, Firefox and Edge, with their subdomains.
const SERVICES: [&str; 5] = [
    "fcm.googleapis.com",
    "jmt17.google.com",
    "push.apple.com",
    "push.services.mozilla.com",
    "notify.windows.com",
];

/// The longest endpoint that is accepted. Edge's endpoints are the longest in use, at about 500
/// bytes.
const ENDPOINT_BYTES: usize = 2048;

/// How long a service keeps a notification for a phone that is off.
const TIME_TO_LIVE: Duration = Duration::from_secs(12 * 60 * 60);

/// Apple rejects a signature that is valid for over a day, and asks for at most one new signature
/// an hour.
const SIGNATURE_LIFE: Duration = Duration::from_secs(12 * 60 * 60);

/// A push has 4 KB, so a notification about more prompts than this does not list them.
const LISTED_PROMPTS: usize = 16;

/// The channel to one paired device.
pub struct WebPush<'a> {
    pub notifier: &'a Notifier,
    pub device: Device,
    /// Absent if the device has not turned notifications on.
    pub subscription: Option<Subscription>,
}

impl Channel for WebPush<'_> {
    fn audience(&self) -> Audience {
        Audience::Device(self.device.id.clone())
    }

    fn name(&self) -> &str {
        &self.device.name
    }

    fn is_on(&self) -> bool {
        self.subscription.is_some()
    }

    fn may_answer(&self) -> bool {
        self.device.rights == Rights::Full
    }

    fn names_only(&self) -> bool {
        self.notifier.preferences(&self.device.id).names_only
    }

    fn request(
        &self,
        client: &Client,
        notification: &Notification,
    ) -> Result<RequestBuilder, Failure> {
        let subscription = self.subscription.as_ref().ok_or_else(Failure::switched_off)?;
        let permanent = |refusal: Refusal| Failure::Permanent(refusal.error);
        let key = self.notifier.push_key().map_err(permanent)?;
        subscription.check(&self.notifier.config().push_services).map_err(permanent)?;
        let waits = |pane: &&Pane| pane.lead().is_none() && pane.team_status() == Status::Waiting;
        let waiting = self.notifier.0.monitor.subscribe().borrow().all().filter(waits).count();
        subscription.request(client, &key, notification, waiting)
    }

    /// Forgets a subscription that the push service has ended.
    fn on_error_status(&self, status: StatusCode) -> Option<Failure> {
        let ended = matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE);
        self.notifier.prune(self.subscription.clone().filter(|_| ended)?);
        let cause = "the push service has ended the subscription; turn notifications on again";
        Some(Failure::Permanent(cause.into()))
    }
}

/// One browser's push subscription.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Subscription {
    pub endpoint: Url,
    /// The browser's public key and its secret, in base 64.
    pub p256dh: String,
    pub auth: String,
    /// The origin at which that browser opens the app.
    pub origin: String,
}

impl Subscription {
    /// Checks that the subscription can be used. The client chooses the endpoint, so the endpoint
    /// must belong to a known push service.
    pub fn check(&self, other_services: &[Url]) -> Result<(), Refusal> {
        let url = &self.endpoint;
        let host = format!(".{}", url.domain().unwrap_or_default());
        let is_known = (url.scheme(), url.port()) == ("https", None)
            && SERVICES.iter().any(|service| host.ends_with(&format!(".{service}")));
        if !is_known && other_services.iter().all(|service| service.origin() != url.origin()) {
            return Err(Code::BadRequest.because(format!(
                "{} is no push service that is known here; if it is your browser's, \
                 add it to the push_services setting",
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

    fn keys(&self) -> Option<(PublicKey, [u8; 16])> {
        let decode = |text: &str| BASE64.decode(text.trim_end_matches('=')).ok();
        let auth = decode(&self.auth)?.try_into().ok()?;
        Some((PublicKey::from_sec1_bytes(&decode(&self.p256dh)?).ok()?, auth))
    }

    /// The contact address for the push service. Apple rejects a host name that is only local.
    fn contact(&self) -> &str {
        let is_public = |url: Url| {
            let suffix = url.domain().and_then(|name| name.rsplit_once('.')).map(|parts| parts.1);
            url.scheme() == "https"
                && suffix.is_some_and(|suffix| !["local", "localhost", "invalid"].contains(&suffix))
        };
        match Url::parse(&self.origin).is_ok_and(is_public) {
            true => &self.origin,
            false => "mailto:agent-monitor@example.com",
        }
    }

    fn request(
        &self,
        client: &Client,
        key: &PushKey,
        notification: &Notification,
        waiting: usize,
    ) -> Result<RequestBuilder, Failure> {
        let topic = digest(&notification.message.topic);
        // Safari shows this shape by itself. Any other browser hands the payload to our service
        // worker.
        let payload = json!({
            "web_push": 8030,
            "notification": {
                "title": notification.message.title,
                "body": notification.message.body,
                "navigate": format!("{}{}", self.origin, notification.message.path),
                "tag": topic,
                "data": { "prompts": prompts(&notification.alerts) },
                // iOS 18.4 looks for the badge here, and other versions beside `notification`.
                "app_badge": waiting,
            },
            "app_badge": waiting,
            "buttons": notification.buttons,
        });
        let seal = |(public, auth)| {
            push_encryption::encrypt(payload.to_string().as_bytes(), &public, &auth)
        };
        let service = self.endpoint.origin().ascii_serialization();
        let body = self
            .keys()
            .and_then(seal)
            .ok_or_else(|| Failure::Permanent("it could not be encrypted".into()))?;
        let request = client
            .post(self.endpoint.clone())
            .header("authorization", key.authorization(&service, self.contact()))
            .header("content-encoding", "aes128gcm")
            .header("content-type", "application/octet-stream")
            .header("ttl", TIME_TO_LIVE.as_secs())
            .header("urgency", "high")
            .body(body);
        // With a topic, a newer push replaces one that is not delivered yet. Apple's service is
        // reported to refuse some valid topics, and the `tag` replaces a notification there too.
        Ok(if is_apples(&self.endpoint) { request } else { request.header("topic", topic) })
    }
}

fn is_apples(endpoint: &Url) -> bool {
    endpoint.domain().is_some_and(|domain| domain.ends_with(".push.apple.com"))
}

/// The prompts that a notification is about, if it is about nothing else. The app closes the
/// notification once the prompts have all been answered.
fn prompts(alerts: &[Alert]) -> Vec<String> {
    let is_listed =
        alerts.len() <= LISTED_PROMPTS && alerts.iter().all(|alert| alert.kind == Kind::Waiting);
    alerts.iter().filter(|_| is_listed).map(|alert| alert.pane.prompt_key()).collect()
}

/// The server's VAPID key. A subscription is tied to this key, so that no one else can push to the
/// subscription.
pub struct PushKey {
    /// The private key, in its stored form.
    pub private: String,
    key: SigningKey,
    /// The cached authorization headers and their times, by service and contact.
    signed: Mutex<HashMap<(String, String), (Timestamp, String)>>,
}

impl PushKey {
    /// A new private key, as it is stored.
    pub fn generate() -> Option<String> {
        Some(BASE64.encode(SigningKey::try_generate().ok()?.to_pkcs8_der().ok()?.as_bytes()))
    }

    pub fn read(private: &str) -> Option<Self> {
        let bytes = BASE64.decode(private).ok()?;
        let key = SigningKey::from_pkcs8_der(&bytes).ok()?;
        Some(Self { private: private.to_owned(), key, signed: Mutex::default() })
    }

    /// The public key, with which a browser subscribes.
    pub fn public(&self) -> String {
        BASE64.encode(self.key.verifying_key().to_sec1_point(false))
    }

    fn authorization(&self, service: &str, contact: &str) -> String {
        let (mut signed, now) = (self.signed.lock(), Timestamp::now());
        signed.retain(|_, (at, _)| now.since(*at) < SIGNATURE_LIFE / 2);
        let name = (service.to_owned(), contact.to_owned());
        if let Some((_, header)) = signed.get(&name) {
            return header.clone();
        }
        let expires = now.0 / 1000 + SIGNATURE_LIFE.as_secs();
        let claims = json!({ "aud": service, "exp": expires, "sub": contact });
        let parts = [json!({ "typ": "JWT", "alg": "ES256" }), claims];
        let text = parts.map(|part| BASE64.encode(part.to_string())).join(".");
        let signature: Signature = self.key.sign(text.as_bytes());
        let signature = BASE64.encode(signature.to_bytes());
        let header = format!("vapid t={text}.{signature}, k={}", self.public());
        signed.insert(name, (now, header.clone()));
        header
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A throwaway key as the `ring` crate generated it, and the public key that browsers got.
    const STORED: &str = "MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgzAE7qmGNj02hibOvp-m0BMwk\
        JMcWKTSKPyHKaJ0ywr2hRANCAAT14yt8xTFkMkjkDwKcHNUtG-YWh-khOOeDCUXDfA5GBsszUolQPw7fKI-sgPIR3v\
        Ho41Q-ViXb-yoYyNi60nSI";
    const PUBLIC: &str =
        "BPXjK3zFMWQySOQPApwc1S0b5haH6SE454MJRcN8DkYGyzNSiVA_Dt8oj6yA8hHe8ejjVD5WJdv7KhjI2LrSdIg";

    #[test]
    fn only_apples_service_gets_no_topic() {
        #[allow(deprecated, reason = "the program uses this provider")]
        let provider = rustls::crypto::ring::default_provider();
        _ = provider.install_default();
        let (message, address) = (crate::text::Message::test(), "https://box.example".to_owned());
        let notification =
            Notification { message, buttons: Vec::new(), alerts: Vec::new(), address };
        let (client, key) =
            (crate::channel::client().ok().unwrap(), PushKey::read(STORED).unwrap());
        for (host, has_topic) in [("web.push.apple.com", false), ("fcm.googleapis.com", true)] {
            let subscription = Subscription {
                endpoint: format!("https://{host}/a").parse().unwrap(),
                p256dh: PUBLIC.into(),
                auth: BASE64.encode([7; 16]),
                origin: notification.address.clone(),
            };
            let request = subscription.request(&client, &key, &notification, 0).ok().unwrap();
            assert_eq!(
                request.build().unwrap().headers().contains_key("topic"),
                has_topic,
                "{host}"
            );
        }
    }

    #[test]
    fn a_stored_key_keeps_its_public_key_and_its_format() {
        let stored = PushKey::read(STORED).unwrap();
        assert_eq!(stored.public(), PUBLIC);
        assert_eq!(BASE64.encode(stored.key.to_pkcs8_der().unwrap().as_bytes()), STORED);
    }
}
