//! Encodes values as NATS messages, and decodes them. A value that is too large for one message is
//! split into parts.

use std::cmp::Ordering;

use async_nats::{Client, HeaderMap, Message, PublishError};
use serde::{Serialize, de::DeserializeOwned};

use crate::wire::PROTOCOL;

const PROTOCOL_HEADER: &str = "Am-Protocol";
const VERSION_HEADER: &str = "Am-Version";
/// The header's value looks like `2/5`. A message without this header is not split.
const PART_HEADER: &str = "Am-Part";

/// NATS counts the headers towards a message's size.
const HEADER_ROOM: usize = 256;

/// The largest part. Parts are small so that other messages get their turn on a slow link.
const PART_BYTES: usize = 256 * 1024;

/// The largest value that is reassembled. The largest image, encoded in JSON, fits.
const LARGEST: usize = 64 * 1024 * 1024;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A value that has been encoded for sending.
pub struct Payload(Vec<u8>);

impl Payload {
    pub fn of(value: &impl Serialize) -> Self {
        Self(serde_json::to_vec(value).expect("the fleet's messages are plain data"))
    }

    /// Whether the payload is sent in parts. Two split payloads must not be sent to one subject at
    /// once.
    pub fn is_split(&self, client: &Client) -> bool {
        self.0.len() > part_bytes(client)
    }

    pub async fn send(
        &self,
        client: &Client,
        subject: &str,
        reply: Option<&str>,
    ) -> Result<(), PublishError> {
        let parts = self.0.chunks(part_bytes(client));
        let count = parts.len();
        for (index, part) in parts.enumerate() {
            let mut headers = HeaderMap::new();
            headers.insert(PROTOCOL_HEADER, PROTOCOL);
            headers.insert(VERSION_HEADER, VERSION);
            if count > 1 {
                headers.insert(PART_HEADER, format!("{}/{count}", index + 1));
            }
            let (subject, part) = (subject.to_owned(), part.to_vec().into());
            match reply.map(str::to_owned) {
                Some(to) => client.publish_with_reply_and_headers(subject, to, headers, part).await,
                None => client.publish_with_headers(subject, headers, part).await,
            }?;
        }
        Ok(())
    }
}

fn part_bytes(client: &Client) -> usize {
    client.max_payload().saturating_sub(HEADER_ROOM).clamp(1, PART_BYTES)
}

/// The sender's version of Agent Monitor.
pub fn version_of(message: &Message) -> Option<String> {
    let version = header(message, VERSION_HEADER)?.chars();
    Some(version.filter(char::is_ascii_graphic).take(32).collect())
}

fn header<'a>(message: &'a Message, name: &str) -> Option<&'a str> {
    Some(message.headers.as_ref()?.get(name)?.as_str())
}

/// Gathers the parts that one sender puts on one subject.
#[derive(Default)]
pub struct Reassembler {
    parts: usize,
    bytes: Vec<u8>,
}

impl Reassembler {
    /// Returns the value that `message` completes, if any. A value with a missing part is dropped.
    /// The error is a phrase to put after the sender's name.
    pub fn take<T: DeserializeOwned>(&mut self, message: &Message) -> Result<Option<T>, String> {
        let version = || version_of(message).unwrap_or_else(|| "of unknown version".to_owned());
        let runs = || format!("runs Agent Monitor {}", version());
        let number = |protocol: &str| protocol.parse::<u32>().ok();
        match header(message, PROTOCOL_HEADER).and_then(number).cmp(&number(PROTOCOL)) {
            Ordering::Equal => {}
            Ordering::Less => {
                return Err(format!(
                    "{} with an older fleet protocol, and needs an upgrade",
                    runs()
                ));
            }
            Ordering::Greater => {
                return Err(format!(
                    "{} with a newer fleet protocol, so this machine needs an upgrade",
                    runs()
                ));
            }
        }
        let parse = |bytes: &[u8]| {
            serde_json::from_slice(bytes).map_err(|_| {
                let advice = format!("this machine runs {VERSION}, so upgrade the older one");
                format!("{}, and sent a message that can't be read; {advice}", runs())
            })
        };
        let Some((index, count)) =
            header(message, PART_HEADER).and_then(|part| part.split_once('/'))
        else {
            return parse(&message.payload);
        };
        let mut gathered = std::mem::take(self);
        if index == "1" {
            gathered = Self::default();
        }
        if index.parse() != Ok(gathered.parts + 1) {
            return Ok(None);
        }
        if gathered.bytes.len() + message.payload.len() > LARGEST {
            return Err(format!("sent a message of over {} MiB", LARGEST >> 20));
        }
        gathered.parts += 1;
        gathered.bytes.extend_from_slice(&message.payload);
        if index == count {
            return parse(&gathered.bytes);
        }
        *self = gathered;
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(
        reassembler: &mut Reassembler,
        part: Option<&str>,
        payload: &'static str,
    ) -> Option<Vec<u8>> {
        let mut headers = HeaderMap::new();
        headers.insert(PROTOCOL_HEADER, PROTOCOL);
        part.inspect(|part| headers.insert(PART_HEADER, *part));
        let message = Message {
            subject: "s".into(),
            reply: None,
            payload: payload.into(),
            headers: Some(headers),
            status: None,
            description: None,
            length: 0,
        };
        reassembler.take(&message).unwrap()
    }

    #[test]
    fn a_whole_message_may_come_between_parts() {
        let mut reassembler = Reassembler::default();
        assert_eq!(take(&mut reassembler, Some("1/2"), "[1,"), None);
        assert_eq!(take(&mut reassembler, None, "[9]"), Some(vec![9]));
        assert_eq!(take(&mut reassembler, Some("2/2"), "2]"), Some(vec![1, 2]));
    }

    #[test]
    fn a_value_with_a_part_missing_is_dropped_and_the_next_is_not() {
        let mut reassembler = Reassembler::default();
        assert_eq!(take(&mut reassembler, Some("1/3"), "[1,"), None);
        assert_eq!(take(&mut reassembler, Some("3/3"), "3]"), None);
        assert_eq!(take(&mut reassembler, Some("1/2"), "[4,"), None);
        assert_eq!(take(&mut reassembler, Some("2/2"), "5]"), Some(vec![4, 5]));
    }
}
