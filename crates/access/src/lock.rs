//! The passkey lock. A device that has a lock is refused once it has been idle for a while, until
//! it signs a challenge. The list of unlocked devices is kept only in memory, so a restart locks
//! them all.
//!
//! Challenges and answers are WebAuthn's own JSON. An `origin` is the address at which the browser
//! opens the app.

use std::{collections::HashMap, time::Duration};

use model::{Caller, Code, Refusal, Timestamp};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use webauthn_rs::{
    DEFAULT_AUTHENTICATOR_TIMEOUT as CHALLENGE_LIFETIME,
    prelude::{
        Passkey, PasskeyAuthentication, PasskeyRegistration, Url, Uuid, Webauthn, WebauthnBuilder,
    },
};

use crate::{Access, devices::no_device, file::DeviceRecord, secret};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredPasskey {
    key: Passkey,
    /// When the passkey was last used. Passkeys compare equal by their id alone, so without this
    /// field the store would not notice a new signature counter, and would not write it.
    shown_at: Timestamp,
}

/// Shows that a device has just signed a challenge. A proof allows one operation, which consumes
/// the proof.
pub struct Proof {
    pub(crate) device: String,
}

enum Challenge {
    Register(PasskeyRegistration),
    Prove(PasskeyAuthentication),
}

/// Both maps are keyed by a device's id. They use the wall clock, because the monotonic one stands
/// still while a laptop sleeps.
pub struct Locks {
    lock_after: Duration,
    active_at: Mutex<HashMap<String, Timestamp>>,
    challenges: Mutex<HashMap<String, (Timestamp, Challenge)>>,
}

impl Locks {
    pub fn new(lock_after: Duration) -> Self {
        Self { lock_after, active_at: Mutex::default(), challenges: Mutex::default() }
    }

    fn is_open(&self, device: &str) -> bool {
        self.active_at.lock().get(device).is_some_and(|at| is_within(*at, self.lock_after))
    }

    fn open(&self, device: &str) {
        self.active_at.lock().insert(device.to_owned(), Timestamp::now());
    }

    fn keep_challenge(&self, device: &str, challenge: Challenge) {
        let mut challenges = self.challenges.lock();
        challenges.retain(|_, (at, _)| is_within(*at, CHALLENGE_LIFETIME));
        challenges.insert(device.to_owned(), (Timestamp::now(), challenge));
    }

    /// Removes the challenge, so that it can be answered only once, rightly or wrongly.
    fn take_challenge(&self, device: &str) -> Option<Challenge> {
        let (at, challenge) = self.challenges.lock().remove(device)?;
        is_within(at, CHALLENGE_LIFETIME).then_some(challenge)
    }
}

impl Access {
    /// How long a device that has a lock may be idle.
    pub fn lock_after(&self) -> Duration {
        self.0.locks.lock_after
    }

    /// Refuses a device that must show its passkey first. Any other caller passes.
    pub fn require_unlocked(&self, caller: &Caller) -> Result<(), Refusal> {
        let Some(id) = &caller.device else { return Ok(()) };
        let has_lock = self.read()?.device(id).is_some_and(|record| record.passkey.is_some());
        match has_lock && !self.0.locks.is_open(id) {
            true => Err(Code::Locked.because("this device is locked; open the app to unlock it")),
            false => Ok(()),
        }
    }

    /// Restarts the device's idle time, unless the device has already locked.
    pub fn note_activity(&self, caller: &Caller) {
        if let Some(id) = caller.device.as_ref().filter(|id| self.0.locks.is_open(id)) {
            self.0.locks.open(id);
        }
    }

    /// The first half of switching the lock on. Returns the options for making a passkey.
    pub fn start_adding_lock(&self, caller: &Caller, origin: &str) -> Result<String, Refusal> {
        let DeviceRecord { device, passkey: None, .. } = self.own_record(caller)? else {
            return Err(already_on());
        };
        let user = Uuid::from_bytes(secret::random()?);
        let (options, state) = webauthn(origin)?
            .start_passkey_registration(user, &device.name, &device.name, None)
            .map_err(not_accepted)?;
        self.0.locks.keep_challenge(&device.id, Challenge::Register(state));
        serde_json::to_string(&options).map_err(not_accepted)
    }

    pub fn add_lock(&self, caller: &Caller, origin: &str, answer: &str) -> Result<(), Refusal> {
        let id = self.own_record(caller)?.device.id;
        let Some(Challenge::Register(state)) = self.0.locks.take_challenge(&id) else {
            return Err(no_challenge());
        };
        let answer = serde_json::from_str(answer).map_err(not_accepted)?;
        let key =
            webauthn(origin)?.finish_passkey_registration(&answer, &state).map_err(not_accepted)?;
        self.update(|file| {
            let record = file.device_mut(&id).filter(|record| record.passkey.is_none());
            let record = record.ok_or_else(already_on)?;
            self.0.locks.open(&id);
            record.set_passkey(Some(StoredPasskey { key, shown_at: Timestamp::now() }));
            Ok(())
        })?
    }

    /// The options for signing a challenge with this device's passkey.
    pub fn start_proof(&self, caller: &Caller, origin: &str) -> Result<String, Refusal> {
        let DeviceRecord { device, passkey: Some(passkey), .. } = self.own_record(caller)? else {
            return Err(Code::BadRequest.because("this device has no lock"));
        };
        let (options, state) =
            webauthn(origin)?.start_passkey_authentication(&[passkey.key]).map_err(not_accepted)?;
        self.0.locks.keep_challenge(&device.id, Challenge::Prove(state));
        serde_json::to_string(&options).map_err(not_accepted)
    }

    /// Checks the signed challenge, and unlocks the device.
    pub fn prove(&self, caller: &Caller, origin: &str, answer: &str) -> Result<Proof, Refusal> {
        let id = self.own_record(caller)?.device.id;
        let Some(Challenge::Prove(state)) = self.0.locks.take_challenge(&id) else {
            return Err(no_challenge());
        };
        let answer = serde_json::from_str(answer).map_err(not_accepted)?;
        let result = webauthn(origin)?
            .finish_passkey_authentication(&answer, &state)
            .map_err(not_accepted)?;
        // A full disk must not lock the owner out. The counter then only lags behind.
        _ = self.update(|file| {
            let passkey = file.device_mut(&id)?.passkey.as_mut()?;
            passkey.shown_at = Timestamp::now();
            passkey.key.update_credential(&result)
        });
        self.0.locks.open(&id);
        Ok(Proof { device: id })
    }

    pub fn remove_lock(&self, proof: Proof) -> Result<(), Refusal> {
        self.update(|file| file.device_mut(&proof.device).map(|record| record.set_passkey(None)))?
            .ok_or_else(no_device)
    }

    pub(crate) fn own_record(&self, caller: &Caller) -> Result<DeviceRecord, Refusal> {
        let error = "only a paired browser has a lock, and the token is none";
        let id = caller.device.as_ref().ok_or_else(|| Code::BadRequest.because(error))?;
        self.read()?.device(id).cloned().ok_or_else(no_device)
    }
}

/// A passkey belongs to the host name that it was made for, and signs for no other.
fn webauthn(origin: &str) -> Result<Webauthn, Refusal> {
    let build = |url: Url| {
        let host = url.domain().filter(|host| url.scheme() == "https" || *host == "localhost")?;
        WebauthnBuilder::new(host, &url).ok()?.rp_name("Agent Monitor").build().ok()
    };
    let error = "a passkey needs HTTPS, and a host name in place of an IP address";
    Url::parse(origin).ok().and_then(build).ok_or_else(|| Code::BadRequest.because(error))
}

/// Whether less than `limit` has passed since `at`. If the clock was set back, the difference
/// counts as time that has passed.
fn is_within(at: Timestamp, limit: Duration) -> bool {
    Duration::from_millis(Timestamp::now().0.abs_diff(at.0)) < limit
}

fn not_accepted(error: impl std::fmt::Display) -> Refusal {
    Code::BadRequest.because(format!("the passkey was not accepted: {error}"))
}

fn no_challenge() -> Refusal {
    Code::Stale.because("that request for the passkey is used up or too old; try again")
}

fn already_on() -> Refusal {
    Code::Stale.because("this device's lock is on already")
}
