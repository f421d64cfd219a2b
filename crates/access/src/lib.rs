//! Who may come in: the token, paired devices, and the one-time codes that pair them. No HTTP.
//!
//! The state file is the truth, so a command that changes it takes effect in a running server.

mod code;
mod file;
mod secret;

use std::{num::NonZeroU32, path::Path, sync::Arc, time::Duration};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use model::{Caller, Code, Device, PairingCode, Refusal, Rights, Timestamp};
use store::Store;

use crate::file::{AccessFile, CodeRecord, DeviceRecord};

/// Long enough to find the phone, and short enough that a code left on a screen is harmless.
pub const CODE_LIFETIME: Duration = Duration::from_secs(10 * 60);

/// A token shorter than this could be guessed.
pub const SHORT_TOKEN: usize = 16;

/// Wrong guesses allowed, from everyone together: behind a proxy all come from one address.
const GUESSES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(20).unwrap();

/// How stale a device's "last seen" may get, so that requests don't each write the file.
const SEEN_PRECISION: Duration = Duration::from_secs(60 * 60);

/// What a request offers as proof.
#[derive(Clone, PartialEq)]
pub enum Credential {
    Token(String),
    /// The secret in a device's cookie.
    Device(String),
}

/// The keeper of credentials. Clones share their limits.
#[derive(Clone)]
pub struct Access(Arc<Inner>);

struct Inner {
    store: Store<AccessFile>,
    configured_token: Option<String>,
    instance: String,
    wrong_tokens: DefaultDirectRateLimiter,
    typed_codes: DefaultDirectRateLimiter,
}

impl Access {
    /// Opens the state in `folder`. Unless a token is configured, one is made and kept there.
    pub fn open(folder: &Path, configured_token: Option<String>) -> Result<Self, Refusal> {
        let limiter = || RateLimiter::direct(Quota::per_minute(GUESSES_PER_MINUTE));
        let access = Self(Arc::new(Inner {
            store: Store::new(folder),
            configured_token,
            instance: secret::hash(&folder.to_string_lossy())[..8].to_owned(),
            wrong_tokens: limiter(),
            typed_codes: limiter(),
        }));
        access.read()?;
        access.token()?;
        Ok(access)
    }

    /// Tells this installation from another on the same host, which gets the same cookies.
    pub fn instance(&self) -> &str {
        &self.0.instance
    }

    /// The token in force.
    pub fn token(&self) -> Result<String, Refusal> {
        if let Some(token) = &self.0.configured_token {
            return Ok(token.clone());
        }
        if let Some(token) = &self.read()?.token {
            return Ok(token.clone());
        }
        let fresh = secret::generate()?;
        self.update(|file| file.token.get_or_insert(fresh).clone())
    }

    /// Replaces the kept token, and signs out every device that came in by the old one.
    pub fn rotate_token(&self) -> Result<String, Refusal> {
        if self.0.configured_token.is_some() {
            return Err(Code::BadRequest.because(
                "the token comes from a setting; change it there and restart the server, \
                 which signs out every device that came in by the old one",
            ));
        }
        let fresh = secret::generate()?;
        self.update(|file| file.replace_token(fresh.clone()))?;
        Ok(fresh)
    }

    /// Who holds `credential`. A right one always passes, however many wrong ones came before.
    pub fn check(&self, credential: &Credential) -> Result<Caller, Refusal> {
        match (self.identify(credential)?, credential) {
            (Some(caller), _) => Ok(caller),
            (None, Credential::Token(_)) => Err(self.wrong_token()),
            // No guess: a revoked device goes on sending its cookie, several requests at once.
            (None, Credential::Device(_)) => {
                Err(Code::Unauthorized.because("this device is signed out; pair it again"))
            }
        }
    }

    /// Like [`Self::check`], but counts no guess: for a credential that has passed before.
    pub fn identify(&self, credential: &Credential) -> Result<Option<Caller>, Refusal> {
        let token = self.token()?;
        Ok(match credential {
            Credential::Token(offered) => secret::same(offered, &token).then(|| Caller {
                name: "token".to_owned(),
                device: None,
                rights: Rights::Full,
            }),
            Credential::Device(offered) => {
                let (file, hash) = (self.read()?, secret::hash(offered));
                let mut devices = file.devices_under(&token);
                let found = devices.find(|record| secret::same(&record.secret_hash, &hash));
                found.map(|DeviceRecord { device, .. }| {
                    self.note_seen(device);
                    let Device { id, name, rights, .. } = device.clone();
                    Caller { name, device: Some(id), rights }
                })
            }
        })
    }

    /// Trades a pairing code or the token for a new device's secret.
    pub fn sign_in(&self, typed: &str, device_name: &str) -> Result<String, Refusal> {
        let (token, typed, now) = (self.token()?, typed.trim(), Timestamp::now());
        let (id, secret) = (secret::generate()?[..8].to_owned(), secret::generate()?);
        let record = |rights, token_hash| DeviceRecord {
            device: Device {
                id,
                name: device_name.to_owned(),
                rights,
                paired_at: now,
                seen_at: now,
            },
            secret_hash: secret::hash(&secret),
            token_hash,
        };
        if secret::same(typed, &token) {
            self.update(|file| file.add_device(record(Rights::Full, Some(secret::hash(&token)))))??;
            return Ok(secret);
        }
        let code = code::normalize(typed).ok_or_else(|| self.wrong_token())?;
        // A code is short, so past the limit it is not even looked at.
        self.0.typed_codes.check().map_err(|_| too_many_guesses())?;
        self.update(|file| {
            let found = file.take_code(&code, &token, now).ok_or_else(|| {
                Code::Unauthorized.because(
                    "that code is wrong, used or expired; get a new one with `agent-monitor pair`",
                )
            })?;
            file.add_device(record(found.code.rights, found.token_hash))
        })??;
        Ok(secret)
    }

    /// Makes a pairing code. `by` is who asked over HTTP, and `None` at the machine itself.
    pub fn new_code(&self, rights: Rights, by: Option<&Caller>) -> Result<PairingCode, Refusal> {
        let now = Timestamp::now();
        let expires_at = Timestamp(now.0 + CODE_LIFETIME.as_millis() as u64);
        let code = PairingCode { code: code::generate()?, rights, expires_at };
        // What a leaked token paired must go with it when it is replaced.
        let token_hash = match by.map(require_full).transpose()?.map(|caller| &caller.device) {
            None => None,
            Some(None) => Some(secret::hash(&self.token()?)),
            Some(Some(id)) => self.read()?.device(id).and_then(|record| record.token_hash.clone()),
        };
        self.update(|file| file.add_code(CodeRecord { code: code.clone(), token_hash }, now))?;
        Ok(code)
    }

    /// Every device that is signed in, oldest first.
    pub fn devices(&self) -> Result<Vec<Device>, Refusal> {
        let (file, token) = (self.read()?, self.token()?);
        Ok(file.devices_under(&token).map(|record| record.device.clone()).collect())
    }

    /// Signs a device out. Any device may sign itself out; `by` is as for [`Self::new_code`].
    pub fn revoke(&self, id: &str, by: Option<&Caller>) -> Result<(), Refusal> {
        by.filter(|caller| caller.device.as_deref() != Some(id)).map(require_full).transpose()?;
        let removed = self.update(|file| file.remove_device(id))?;
        removed.then_some(()).ok_or_else(|| {
            Code::NotFound.because("no device has that id; `agent-monitor devices` lists them")
        })
    }

    /// Every credential that a command may have printed in a watched pane.
    pub fn printable_secrets(&self) -> Vec<String> {
        // While the file can't be read no device gets in, so there is no one to hide them from.
        let file = self.read().unwrap_or_default();
        let codes = file.codes.iter().map(|record| &record.code.code);
        codes.chain(&file.token).chain(&self.0.configured_token).cloned().collect()
    }

    fn note_seen(&self, device: &Device) {
        let now = Timestamp::now();
        if now.since(device.seen_at) > SEEN_PRECISION {
            // A full disk is no reason to turn a device away.
            _ = self.update(|file| file.note_seen(&device.id, now));
        }
    }

    fn wrong_token(&self) -> Refusal {
        match self.0.wrong_tokens.check() {
            Ok(()) => {
                Code::Unauthorized.because("that token is wrong; `agent-monitor token` prints it")
            }
            Err(_) => too_many_guesses(),
        }
    }

    fn read(&self) -> Result<Arc<AccessFile>, Refusal> {
        self.0.store.read().map_err(|error| Code::Storage.because(error.to_string()))
    }

    fn update<R>(&self, change: impl FnOnce(&mut AccessFile) -> R) -> Result<R, Refusal> {
        self.0.store.update(change).map_err(|error| Code::Storage.because(error.to_string()))
    }
}

fn require_full(caller: &Caller) -> Result<&Caller, Refusal> {
    match caller.rights {
        Rights::Full => Ok(caller),
        Rights::ReadOnly => {
            Err(Code::ReadOnly.because("a read-only device can't pair or revoke others"))
        }
    }
}

fn too_many_guesses() -> Refusal {
    Code::RateLimited
        .because("too many wrong tokens or codes; wait a minute, or use the right token")
}
