//! What `access.json` holds, and the changes that can be made to it.

use model::{Code, Device, PairingCode, Refusal, Timestamp};
use serde::{Deserialize, Serialize};

use crate::secret;

/// Keeps the file small, even if a script opens `/?token=` in a loop.
const MAX_DEVICES: usize = 256;

/// Every unused code is searched for in every capture. The oldest gives way.
const MAX_CODES: usize = 16;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AccessFile {
    /// The generated token. A configured one is never stored.
    pub token: Option<String>,
    devices: Vec<DeviceRecord>,
    /// In the clear, like the token, so that they can be masked in watched panes.
    pub codes: Vec<CodeRecord>,
}

impl store::Stored for AccessFile {
    const FILE: &str = "access.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceRecord {
    #[serde(flatten)]
    pub device: Device,
    pub secret_hash: String,
    /// Set if it came in by a token. It is signed in only while that token is in force.
    pub token_hash: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeRecord {
    #[serde(flatten)]
    pub code: PairingCode,
    /// Passed on to the device that it pairs.
    pub token_hash: Option<String>,
}

impl AccessFile {
    /// The devices that are signed in while `token` is in force.
    pub fn devices_under(&self, token: &str) -> impl Iterator<Item = &DeviceRecord> {
        let token = secret::hash(token);
        self.devices
            .iter()
            .filter(move |record| record.token_hash.iter().all(|hash| *hash == token))
    }

    pub fn device(&self, id: &str) -> Option<&DeviceRecord> {
        self.devices.iter().find(|record| record.device.id == id)
    }

    /// When the list is full, a device that came in by the token makes room: it can do so again.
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

    pub fn remove_device(&mut self, id: &str) -> bool {
        self.devices.extract_if(.., |record| record.device.id == id).count() > 0
    }

    pub fn note_seen(&mut self, id: &str, now: Timestamp) {
        if let Some(record) = self.devices.iter_mut().find(|record| record.device.id == id) {
            record.device.seen_at = now;
        }
    }

    pub fn add_code(&mut self, record: CodeRecord, now: Timestamp) {
        self.codes.retain(|record| record.code.expires_at > now);
        self.codes.push(record);
        self.codes.drain(..self.codes.len().saturating_sub(MAX_CODES));
    }

    /// Uses up `code`, if it is still good.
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
        file.add_code(CodeRecord { code, token_hash: None }, Timestamp(0));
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
    fn token_devices_make_room_and_paired_ones_never_do() {
        let record = |n: usize, token_hash| DeviceRecord {
            device: Device {
                id: n.to_string(),
                name: String::new(),
                rights: Rights::Full,
                paired_at: Timestamp(0),
                seen_at: Timestamp(n as u64),
            },
            secret_hash: String::new(),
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
