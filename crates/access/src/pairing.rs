//! Makes pairing codes, and trades a code, or the token, for a device's secret.

use std::time::Duration;

use model::{Caller, Code, Device, PairingCode, Refusal, Rights, Timestamp};

use crate::{
    Access, CODE_LIFETIME, Proof, SHORT_TOKEN, code,
    file::{AccessFile, CodeRecord, DeviceRecord},
    require_full, secret, too_many_guesses,
};

/// For this long, posting the same sign-in form again returns the device that the first post made.
const REPEAT_WINDOW: Duration = Duration::from_secs(60);

/// A shorter [`SignIn::attempt`] could be guessed by someone who has seen the code.
const ATTEMPT_CHARS: usize = 16;

const BY_COMMAND: &str = "the command line";
const BY_TOKEN: &str = "the token";

/// A browser's request to be signed in.
pub struct SignIn<'a> {
    /// A pairing code or the token.
    pub typed: &'a str,
    pub device_name: &'a str,
    /// See [`crate::Credential::Device`].
    pub key: Option<&'a str>,
    /// A random value from the form. A browser that posts the form twice drops the first answer, so
    /// the device's secret is derived from this value, and the second answer has the same secret.
    pub attempt: &'a str,
    /// The id of the device that this browser is already signed in as.
    pub current: Option<&'a str>,
    /// Whether `current` is locked. A locked browser becomes a new device, which is the way back in
    /// without the passkey. The old device stays locked, in case someone has a copy of its cookie.
    pub is_locked: bool,
    /// Whether the person has agreed that `current` becomes read-only.
    pub may_lower: bool,
}

pub enum SignedIn {
    New {
        id: String,
        secret: String,
    },
    /// The browser stays the device that it was, with the rights that it has just been given. An
    /// app that was installed from the browser has a copy of the cookie, and so stays signed in
    /// too.
    Kept,
    /// The code would take rights away. Nothing has changed, and the code is not used up.
    WouldLower,
}

/// The rights and the origin that a valid code or token gives a device.
struct Grant {
    rights: Rights,
    token_hash: Option<String>,
    paired_by: String,
    paired_through: Vec<String>,
}

impl Access {
    /// Makes a pairing code, for a command on this machine.
    pub fn new_code(&self, rights: Rights) -> Result<PairingCode, Refusal> {
        self.add_code(rights, None, None)
    }

    /// Makes a pairing code for a caller over HTTP. A device that has a lock needs a `proof`.
    pub fn invite(
        &self,
        rights: Rights,
        by: &Caller,
        proof: Option<Proof>,
    ) -> Result<PairingCode, Refusal> {
        // If a leaked token is replaced, the devices that were paired through it must be signed out
        // too.
        let Some(id) = &require_full(by)?.device else {
            return self.add_code(rights, None, Some(secret::hash(&self.token()?)));
        };
        let record = self.own_record(by)?;
        if record.passkey.is_some() && proof.is_none_or(|proof| proof.device != *id) {
            return Err(Code::Locked.because("pairing another device needs this one's passkey"));
        }
        self.add_code(rights, Some(id.clone()), record.token_hash)
    }

    fn add_code(
        &self,
        rights: Rights,
        made_by: Option<String>,
        token_hash: Option<String>,
    ) -> Result<PairingCode, Refusal> {
        let now = Timestamp::now();
        let expires_at = Timestamp(now.0 + CODE_LIFETIME.as_millis() as u64);
        let code = PairingCode { code: code::generate()?, rights, expires_at };
        let record = CodeRecord { code: code.clone(), made_by, token_hash };
        self.update(|file| file.add_code(record, now))?;
        Ok(code)
    }

    pub fn sign_in(&self, request: &SignIn) -> Result<SignedIn, Refusal> {
        let (token, typed, now) = (self.token()?, request.typed.trim(), Timestamp::now());
        let code = (!secret::same(typed, &token)).then(|| self.read_code(typed)).transpose()?;
        let (id, random) = (secret::generate()?[..8].to_owned(), secret::generate()?);
        let derived = (request.attempt.len() >= ATTEMPT_CHARS)
            .then(|| secret::hash(&format!("{:?}", (request.attempt, typed, &self.0.attempt_key))));
        self.update(|file| {
            let hash = derived.as_deref().map(secret::hash);
            let made = file
                .devices_under(&token)
                .find(|record| Some(&record.secret_hash) == hash.as_ref());
            let secret = match (made, derived) {
                (Some(made), Some(secret)) if now.since(made.device.paired_at) < REPEAT_WINDOW => {
                    return Ok(SignedIn::New { id: made.device.id.clone(), secret });
                }
                (None, Some(secret)) => secret,
                _ => random,
            };
            // The code is used up only if the whole sign-in succeeds.
            let mut changed = file.clone();
            let grant = match &code {
                Some(code) => Grant::take(&mut changed, code, &token, now)?,
                None => Grant::of_token(&token),
            };
            let outcome = match request.current.and_then(|id| changed.device(id)) {
                Some(current) if grant.lowers(&current.device) && !request.may_lower => {
                    return Ok(SignedIn::WouldLower);
                }
                Some(current) if !request.is_locked => {
                    let id = current.device.id.clone();
                    grant.apply(&mut changed, &id, now);
                    SignedIn::Kept
                }
                _ => {
                    let name = unused_name(&changed, &token, request.device_name);
                    let record = grant.into_record(id.clone(), name, &secret, now);
                    changed.add_device(DeviceRecord {
                        key_hash: request.key.map(secret::hash),
                        ..record
                    })?;
                    SignedIn::New { id, secret }
                }
            };
            *file = changed;
            Ok(outcome)
        })?
    }

    /// The code that was typed, if the text has the shape of a code.
    fn read_code(&self, typed: &str) -> Result<String, Refusal> {
        let Some(code) = code::normalize(typed) else {
            let (refusal, count) = (self.wrong_token(), code::letters(typed).count());
            return Err(match refusal.code {
                Code::Unauthorized if count < SHORT_TOKEN => Code::Unauthorized.because(format!(
                    "a pairing code has {} letters and digits, and this has {count}; check it, or \
                     get a new one with `agent-monitor pair`",
                    code::LENGTH
                )),
                _ => refusal,
            });
        };
        // A code is short enough to guess, so over the rate limit even a correct code is refused.
        self.0.typed_codes.check().map_err(|_| too_many_guesses())?;
        Ok(code)
    }
}

impl Grant {
    fn of_token(token: &str) -> Self {
        Self {
            rights: Rights::Full,
            token_hash: Some(secret::hash(token)),
            paired_by: BY_TOKEN.to_owned(),
            paired_through: Vec::new(),
        }
    }

    fn take(
        file: &mut AccessFile,
        code: &str,
        token: &str,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        let CodeRecord { code, made_by, token_hash } =
            file.take_code(code, token, now).ok_or_else(|| {
                Code::Unauthorized.because(
                    "that code is wrong, used or expired; get a new one with `agent-monitor pair`",
                )
            })?;
        let (paired_by, paired_through) = match made_by.and_then(|id| file.device(&id)) {
            // The whole chain of devices is copied, so that the chain is still known after a device
            // in the middle has signed out.
            Some(DeviceRecord { device: maker, .. }) => {
                let line = std::iter::once(&maker.id).chain(&maker.paired_through);
                (maker.name.clone(), line.filter(|id| file.device(id).is_some()).cloned().collect())
            }
            None if token_hash.is_some() => (BY_TOKEN.to_owned(), Vec::new()),
            None => (BY_COMMAND.to_owned(), Vec::new()),
        };
        Ok(Self { rights: code.rights, token_hash, paired_by, paired_through })
    }

    fn lowers(&self, device: &Device) -> bool {
        (device.rights, self.rights) == (Rights::Full, Rights::ReadOnly)
    }

    /// Gives these rights to a device that is signed in already.
    fn apply(self, file: &mut AccessFile, id: &str, now: Timestamp) {
        if self.rights == Rights::ReadOnly {
            file.end_codes_of(id);
        }
        let Some(record) = file.device_mut(id) else { return };
        let raises = (record.device.rights, self.rights) == (Rights::ReadOnly, Rights::Full);
        let is_from_command = self.token_hash.is_none() && self.paired_through.is_empty();
        (record.device.rights, record.device.paired_at) = (self.rights, now);
        // Raised rights must end when the device or token that gave them is revoked. A code from
        // the command line depends on neither, and so frees the device from the token or device
        // that first let it in.
        if raises || is_from_command {
            record.token_hash = self.token_hash;
            record.device.paired_by = Some(self.paired_by);
            record.device.paired_through = self.paired_through;
        }
    }

    fn into_record(self, id: String, name: String, secret: &str, now: Timestamp) -> DeviceRecord {
        let Self { rights, token_hash, paired_by, paired_through } = self;
        let device = Device {
            id,
            name,
            rights,
            paired_at: now,
            seen_at: now,
            paired_by: Some(paired_by),
            paired_through,
            has_lock: false,
        };
        DeviceRecord {
            device,
            secret_hash: secret::hash(secret),
            key_hash: None,
            token_hash,
            passkey: None,
        }
    }
}

/// Returns `name`, with a number added if another device already has that name.
fn unused_name(file: &AccessFile, token: &str, name: &str) -> String {
    let numbered = (2..).map(|number: u32| format!("{name} ({number})"));
    let is_free =
        |name: &String| file.devices_under(token).all(|record| record.device.name != *name);
    std::iter::once(name.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
}
