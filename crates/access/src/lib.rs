//! Authentication: the token, paired devices, the one-time codes that pair them, and their passkey
//! locks. This crate knows nothing of HTTP.
//!
//! Every check reads the state file, so a command that changes the file affects a running server at
//! once.

mod address;
mod code;
mod devices;
mod file;
mod lock;
mod pairing;
mod revoked;
mod secret;

use std::{
    num::NonZeroU32,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use model::{Caller, Code, Device, Refusal, Rights};
use store::Store;

use crate::{
    file::{AccessFile, DeviceRecord},
    lock::Locks,
};
pub use crate::{
    lock::Proof,
    pairing::{SignIn, SignedIn},
};

/// Long enough to find the phone, and short enough that a code left on a screen is harmless.
pub const CODE_LIFETIME: Duration = Duration::from_secs(10 * 60);

/// A token shorter than this could be guessed.
pub const SHORT_TOKEN: usize = 16;

/// The limit on wrong guesses is for all clients together, because behind a proxy they all come
/// from one address.
const GUESSES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(20).unwrap();

/// Checks a token from a setting, whether it is ours or another service's.
pub fn parse_token(text: &str) -> Result<String, &'static str> {
    let fits = text.chars().all(|c| c.is_ascii_graphic());
    fits.then(|| text.to_owned()).ok_or("a token must be ASCII with no spaces, to fit in a header")
}

/// The credential that a request carries.
#[derive(Clone, PartialEq)]
pub enum Credential {
    Token(String),
    Device {
        /// The secret from the device's cookie, which a browser sends to every port of the host.
        secret: String,
        /// The key from the browser's storage for our own origin. Once a device has shown a key, it
        /// always needs that key.
        key: Option<String>,
    },
}

/// Checks and issues credentials. Clones share their rate limits.
#[derive(Clone)]
pub struct Access(Arc<Inner>);

struct Inner {
    folder: PathBuf,
    store: Store<AccessFile>,
    configured_token: Option<String>,
    instance: String,
    wrong_tokens: DefaultDirectRateLimiter,
    typed_codes: DefaultDirectRateLimiter,
    /// A secret that lives as long as this process. See [`SignIn::attempt`].
    attempt_key: String,
    locks: Locks,
}

impl Access {
    /// Opens the state in `folder`. Unless a token is configured, a token is generated and kept
    /// there.
    pub fn open(folder: &Path, configured_token: Option<String>) -> Result<Self, Refusal> {
        Self::open_for_server(folder, configured_token, Duration::ZERO)
    }

    /// Like [`Self::open`]. A device that has a lock stays unlocked until it has been idle for
    /// `lock_after`.
    pub fn open_for_server(
        folder: &Path,
        configured_token: Option<String>,
        lock_after: Duration,
    ) -> Result<Self, Refusal> {
        let limiter = || RateLimiter::direct(Quota::per_minute(GUESSES_PER_MINUTE));
        let access = Self(Arc::new(Inner {
            folder: folder.to_owned(),
            store: Store::new(folder),
            configured_token,
            instance: secret::hash(&folder.to_string_lossy())[..8].to_owned(),
            wrong_tokens: limiter(),
            typed_codes: limiter(),
            attempt_key: secret::generate()?,
            locks: Locks::new(lock_after),
        }));
        access.read()?;
        // Writes the file in the current format, which older programs refuse. They would drop the
        // locks and keys that they do not know.
        _ = access.0.store.upgrade();
        access.token()?;
        Ok(access)
    }

    /// An id for this installation. Browsers send the same cookies to every port of a host, so the
    /// cookie's name includes this id.
    pub fn instance(&self) -> &str {
        &self.0.instance
    }

    /// The current token.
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

    /// Replaces the stored token, and signs out every device that signed in with the old one.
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

    /// Identifies the caller. A valid credential always passes, however many wrong ones came
    /// before. The caller's device may still be locked: see [`Self::require_unlocked`].
    pub fn check(&self, credential: &Credential) -> Result<Caller, Refusal> {
        match (self.identify(credential)?, credential) {
            (Some(caller), _) => Ok(caller),
            (None, Credential::Token(_)) => Err(self.wrong_token()),
            // This does not count as a guess, because a revoked device keeps sending its cookie.
            (None, Credential::Device { .. }) => {
                Err(Code::Unauthorized.because("this device is signed out; pair it again"))
            }
        }
    }

    /// Like [`Self::check`], but never counts as a guess. Use it for a credential that has passed
    /// before.
    pub fn identify(&self, credential: &Credential) -> Result<Option<Caller>, Refusal> {
        let token = self.token()?;
        Ok(match credential {
            Credential::Token(offered) => secret::same(offered, &token).then(|| Caller {
                name: "token".to_owned(),
                device: None,
                rights: Rights::Full,
            }),
            Credential::Device { secret, key } => {
                let (file, hash) = (self.read()?, secret::hash(secret));
                let mut devices = file.devices_under(&token);
                let found = devices.find(|record| secret::same(&record.secret_hash, &hash));
                found.filter(|record| record.takes_key(key.as_deref())).map(
                    |DeviceRecord { device, .. }| {
                        self.note_seen(device);
                        let Device { id, name, rights, .. } = device.clone();
                        Caller { name, device: Some(id), rights }
                    },
                )
            }
        })
    }

    /// Names the credential behind a caller, for an action that is done in the caller's name later.
    /// Returns `None` once the device is signed out or read-only, and a different name once the
    /// token is replaced.
    pub fn credential_name(&self, caller: &Caller) -> Result<Option<String>, Refusal> {
        let Some(id) = &caller.device else { return Ok(Some(secret::hash(&self.token()?))) };
        let may_act = |device: &Device| device.id == *id && device.rights == Rights::Full;
        Ok(self.devices()?.into_iter().find(may_act).map(|device| device.id))
    }

    /// Every stored credential that a command may have printed in a watched pane. `None` if the
    /// credentials can't be known, because the file can't be read or has been moved away.
    pub fn printable_secrets(&self) -> Option<Vec<String>> {
        let file = self.read().ok()?;
        file.token.as_ref().or(self.0.configured_token.as_ref())?;
        let codes = file.codes.iter().map(|record| &record.code.code);
        Some(codes.chain(&file.token).cloned().collect())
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
        let revoked = revoked::ids(&self.0.folder);
        let mut file = self.0.store.read()?;
        revoked.iter().for_each(|id| _ = Arc::make_mut(&mut file).remove_device(id));
        Ok(file)
    }

    fn update<R>(&self, change: impl FnOnce(&mut AccessFile) -> R) -> Result<R, Refusal> {
        let revoked = revoked::ids(&self.0.folder);
        let result = self.0.store.update(|file| {
            revoked.iter().for_each(|id| _ = file.remove_device(id));
            change(file)
        })?;
        revoked.iter().for_each(|id| revoked::unmark(&self.0.folder, id));
        Ok(result)
    }
}

fn require_full(caller: &Caller) -> Result<&Caller, Refusal> {
    match caller.rights {
        Rights::Full => Ok(caller),
        Rights::ReadOnly => {
            Err(Code::ReadOnly.because("a read-only device can't pair, rename or revoke others"))
        }
    }
}

fn too_many_guesses() -> Refusal {
    Code::RateLimited
        .because("too many wrong tokens or codes; wait a minute, or use the right token")
}
