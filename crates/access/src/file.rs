//! What `access.json` holds, and the changes that can be made to it.

use model::{Code, Device, PairingCode, Refusal, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{lock::StoredPasskey, secret};

/// Keeps the file small, even if a script opens `/?token=` in a loop.
const MAX_DEVICES: usize = 256;

/// Each unused code must be searched for in every capture, so only the newest few are kept.
const MAX_CODES: usize = 16;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AccessFile {
    /// The generated token. A configured token is never stored.
    pub token: Option<String>,
    devices: Vec<DeviceRecord>,
    /// The unused pairing codes. They are stored unhashed, like the token, so that they can be
    /// masked in watched panes.
    pub codes: Vec<CodeRecord>,
}

impl store::Stored for AccessFile {
    const FILE: &str = "access.json";
    const VERSION: u32 = 2;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceRecord {
    #[serde(flatten)]
    pub device: Device,
    pub secret_hash: String,
    /// See [`crate::Credential::Device`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_hash: Option<String>,
    /// Set if the device signed in with a token. The device stays signed in only while that token
    /// is valid.
    pub token_hash: Option<String>,
    /// Present exactly when `device.has_lock` is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passkey: Option<StoredPasskey>,
}

impl DeviceRecord {
    pub fn takes_key(&self, key: Option<&str>) -> bool {
        let offered = secret::hash(key.unwrap_or_default());
        self.key_hash.as_ref().is_none_or(|hash| secret::same(hash, &offered))
    }

    pub fn set_passkey(&mut self, passkey: Option<StoredPasskey>) {
        self.device.has_lock = passkey.is_some();
        self.passkey = passkey;
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeRecord {
    #[serde(flatten)]
    pub code: PairingCode,
    /// The id of the device that made the code. Revoking that device ends the code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_by: Option<String>,
    /// Copied to the device that this code pairs.
    pub token_hash: Option<String>,
}

impl AccessFile {
    /// The devices that are signed in while `token` is the current token.
    pub fn devices_under(&self, token: &str) -> impl Iterator<Item = &DeviceRecord> {
        let token = secret::hash(token);
        self.devices
            .iter()
            .filter(move |record| record.token_hash.iter().all(|hash| *hash == token))
    }

    pub fn device(&self, id: &str) -> Option<&DeviceRecord> {
        self.devices.iter().find(|record| record.device.id == id)
    }

    pub fn device_mut(&mut self, id: &str) -> Option<&mut DeviceRecord> {
        self.devices.iter_mut().find(|record| record.device.id == id)
    }

    pub fn all_devices(&mut self) -> impl Iterator<Item = &mut Device> {
        self.devices.iter_mut().map(|record| &mut record.device)
    }

    /// Adds a device. When the list is full, removes the least recently used device that signed in
    /// with the token, since that device can simply sign in again.
    pub fn add_device(&mut self, record: DeviceRecord) -> Result<(), Refusal> {
        if self.devices.len() >= MAX_DEVICES {
            let by_token = self.devices.iter().filter(|record| record.token_hash.is_some());
            let idlest = by_token.min_by_key(|record| record.device.seen_at).ok_or_else(|| {
                Code::TooLarge
                    .because(format!("{MAX_DEVICES} devices are paired; revoke one first"))
            })?;
            self.remove_device(&idlest.device.id.clone());
        }
        self.devices.push(record);
        Ok(())
    }

    /// Removes a device, and returns whether it existed. Its unused codes are removed too, or the
    /// device could pair itself again.
    pub fn remove_device(&mut self, id: &str) -> bool {
        self.end_codes_of(id);
        self.devices.extract_if(.., |record| record.device.id == id).count() > 0
    }

    pub fn end_codes_of(&mut self, device: &str) {
        self.codes.retain(|record| record.made_by.as_deref() != Some(device));
    }

    pub fn add_code(&mut self, record: CodeRecord, now: Timestamp) {
        self.codes.retain(|record| record.code.expires_at > now);
        self.codes.push(record);
        self.codes.drain(..self.codes.len().saturating_sub(MAX_CODES));
    }

    /// Removes `code`, and returns it if it is still valid.
    pub fn take_code(&mut self, code: &str, token: &str, now: Timestamp) -> Option<CodeRecord> {
        let index = self.codes.iter().position(|record| secret::same(&record.code.code, code))?;
        let (record, token) = (self.codes.remove(index), secret::hash(token));
        let good =
            record.code.expires_at > now && record.token_hash.iter().all(|hash| *hash == token);
        good.then_some(record)
    }

    pub fn replace_token(&mut self, fresh: String) {
        if let Some(old) = self.token.replace(fresh) {
            let old = Some(secret::hash(&old));
            self.devices.retain(|record| record.token_hash != old);
        }
    }
}

#[cfg(test)]
mod tests {
    use model::Rights;

    use super::*;

    fn file_with_code(expires_at: Timestamp) -> AccessFile {
        let code = PairingCode { code: "AAAAA-AAAAA".into(), rights: Rights::Full, expires_at };
        let mut file = AccessFile::default();
        file.add_code(
            CodeRecord { code, made_by: Some("phone".into()), token_hash: None },
            Timestamp(0),
        );
        file
    }

    #[test]
    fn a_code_works_once_and_only_until_it_expires() {
        let mut file = file_with_code(Timestamp(100));
        assert!(file.take_code("AAAAA-AAAAA", "token", Timestamp(99)).is_some());
        assert!(file.take_code("AAAAA-AAAAA", "token", Timestamp(99)).is_none());
        assert!(
            file_with_code(Timestamp(100))
                .take_code("AAAAA-AAAAA", "token", Timestamp(100))
                .is_none()
        );
    }

    #[test]
    fn a_code_ends_with_the_device_that_made_it_and_with_no_other() {
        for (revoked, survives) in [("phone", false), ("tablet", true)] {
            let mut file = file_with_code(Timestamp(100));
            file.remove_device(revoked);
            assert_eq!(file.take_code("AAAAA-AAAAA", "token", Timestamp(1)).is_some(), survives);
        }
    }

    #[test]
    fn token_devices_make_room_and_paired_ones_never_do() {
        let record = |n: usize, token_hash| DeviceRecord {
            device: Device {
                id: n.to_string(),
                name: String::new(),
                rights: Rights::Full,
                paired_at: Timestamp(0),
                seen_at: Timestamp(n as u64),
                paired_by: None,
                paired_through: Vec::new(),
                has_lock: false,
            },
            passkey: None,
            secret_hash: String::new(),
            key_hash: None,
            token_hash,
        };
        let mut file = AccessFile::default();
        (0..MAX_DEVICES - 1).for_each(|n| file.add_device(record(n, None)).unwrap());
        file.add_device(record(1000, Some("hash".into()))).unwrap();
        file.add_device(record(1001, None)).unwrap();
        assert!(file.device("0").is_some() && file.device("1000").is_none());
        assert_eq!(file.add_device(record(1002, None)).unwrap_err().code, Code::TooLarge);
    }
}
