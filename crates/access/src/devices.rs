//! Lists, renames and revokes the devices that are signed in.

use std::time::Duration;

use model::{Caller, Code, Device, Refusal, Timestamp};

use crate::{Access, file::AccessFile, require_full, revoked, secret};

/// How stale a device's "last seen" may get, so that requests don't each write the file.
const SEEN_PRECISION: Duration = Duration::from_secs(60);

/// The names that the log of actions gives to callers that are not devices.
const RESERVED_NAMES: [&str; 4] = ["token", "command line", "ntfy", "webhook"];

impl Access {
    /// Every device that is signed in, oldest first.
    pub fn devices(&self) -> Result<Vec<Device>, Refusal> {
        let (file, token) = (self.read()?, self.token()?);
        Ok(file.devices_under(&token).map(|record| record.device.clone()).collect())
    }

    /// Renames a device. Any device may rename itself. `by` is the caller over HTTP, or `None` for
    /// a command.
    pub fn rename(&self, id: &str, name: &str, by: Option<&Caller>) -> Result<(), Refusal> {
        require_own_or_full(id, by)?;
        let name = check_name(name)?;
        if self.devices()?.iter().any(|other| other.id != id && other.name == name) {
            return Err(Code::BadRequest.because("another device has that name"));
        }
        self.update(|file| {
            file.device_mut(id).ok_or_else(no_device)?.device.name = name.to_owned();
            for device in file.all_devices() {
                if device.paired_through.first().is_some_and(|parent| parent == id) {
                    device.paired_by = Some(name.to_owned());
                }
            }
            Ok(())
        })?
    }

    /// Signs a device out, and ends its unused codes. Any device may sign itself out.
    ///
    /// With `paired_too`, also signs out every device that was paired through that device, except
    /// the caller's own. Returns those other devices.
    pub fn revoke(
        &self,
        id: &str,
        paired_too: bool,
        by: Option<&Caller>,
    ) -> Result<Vec<Device>, Refusal> {
        require_own_or_full(id, by)?;
        by.filter(|_| paired_too).map(require_full).transpose()?;
        let own = by.and_then(|caller| caller.device.as_ref());
        let goes_too = |device: &Device| {
            paired_too
                && Some(&device.id) != own
                && device.paired_through.iter().any(|ancestor| ancestor == id)
        };
        let remove = |file: &mut AccessFile| {
            file.remove_device(id).then_some(()).ok_or_else(no_device)?;
            let others: Vec<_> =
                file.all_devices().map(|device| device.clone()).filter(goes_too).collect();
            others.iter().for_each(|other| _ = file.remove_device(&other.id));
            Ok(others)
        };
        self.update(remove).unwrap_or_else(|unwritten| {
            let others = remove(&mut AccessFile::clone(&*self.read()?))?;
            for id in others.iter().map(|other| other.id.as_str()).chain([id]) {
                revoked::mark(&self.0.folder, id).map_err(|_| unwritten.clone())?;
            }
            Ok(others)
        })
    }

    /// Makes the caller's device need `key` from now on, unless the device already has a key.
    pub fn require_key(&self, caller: &Caller, key: &str) {
        if let Some(record) =
            self.own_record(caller).ok().filter(|record| record.key_hash.is_none())
        {
            // If the write fails, the next request tries again.
            _ = self.0.store.try_update(|file| {
                file.device_mut(&record.device.id)?.key_hash.get_or_insert(secret::hash(key));
                Some(())
            });
        }
    }

    pub(crate) fn note_seen(&self, device: &Device) {
        let now = Timestamp::now();
        if now.since(device.seen_at) > SEEN_PRECISION {
            // A full disk or a taken lock is no reason to turn a device away, or to make the device
            // wait.
            _ = self.0.store.try_update(|file| {
                file.device_mut(&device.id).map(|record| record.device.seen_at = now)
            });
        }
    }
}

fn require_own_or_full(id: &str, by: Option<&Caller>) -> Result<(), Refusal> {
    by.filter(|caller| caller.device.as_deref() != Some(id)).map(require_full).transpose().map(drop)
}

fn check_name(name: &str) -> Result<&str, Refusal> {
    let (name, most) = (name.trim(), Device::NAME_CHARS);
    // These characters would reverse the text that follows the name in a terminal.
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let problem = if !(1..=most).contains(&name.chars().count()) {
        format!("a name has 1 to {most} characters")
    } else if name.chars().any(|c| c.is_control() || reorders(c)) {
        "a name is one line, with no control characters".to_owned()
    } else if RESERVED_NAMES.contains(&name.to_lowercase().as_str()) {
        format!("the log of actions uses “{name}” for something else")
    } else {
        return Ok(name);
    };
    Err(Code::BadRequest.because(problem))
}

pub(crate) fn no_device() -> Refusal {
    Code::NotFound.because("no device has that id; `agent-monitor devices` lists them")
}
