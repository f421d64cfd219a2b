//! Parses one line of a transcript, in an amount of memory that is in proportion to the line.
//!
//! As a tree, a tool's result of many small objects takes a hundred times its size. No page shows
//! that much of a result, so each value gets an allowance, and whatever exceeds the allowance is
//! skipped.

use std::fmt;

use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::{Map, Value};

/// The bytes that a line's tree may take, besides the text of its strings.
const ALLOWANCE: usize = 16 * 1024 * 1024;

/// About what one more item of an array costs, and one more field of an object.
const ITEM_BYTES: usize = 64;
const FIELD_BYTES: usize = 640;

/// The line as a `T`, or the default `T` if the line is not JSON of that shape.
pub fn parse<T: DeserializeOwned + Default>(line: &[u8]) -> T {
    let read = |line: &[u8]| {
        let mut left = ALLOWANCE;
        Bounded(&mut left).deserialize(&mut serde_json::Deserializer::from_slice(line))
    };
    let value = read(line).or_else(|_| read(&with_valid_text(line)));
    value.and_then(serde_json::from_value).unwrap_or_default()
}

/// Puts the replacement character in place of bytes that are not UTF-8, and of half a surrogate
/// pair. JavaScript writes such a half where it has cut a string inside an emoji.
fn with_valid_text(line: &[u8]) -> Vec<u8> {
    let mut bytes = String::from_utf8_lossy(line).into_owned().into_bytes();
    let unit = |bytes: &[u8], at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < bytes.len() {
        at += match (unit(&bytes, at), unit(&bytes, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                bytes[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ if bytes[at] == b'\\' => 2,
            _ => 1,
        };
    }
    bytes
}

/// Builds a value, and takes the value's cost from the allowance.
struct Bounded<'a>(&'a mut usize);

impl Bounded<'_> {
    /// Reads one item or field. That part gets only three quarters of the allowance that is left,
    /// so that later parts are read too.
    fn part<T>(&mut self, cost: usize, read: impl FnOnce(Bounded) -> T) -> T {
        *self.0 = self.0.saturating_sub(cost);
        let share = *self.0 / 4 * 3;
        let mut left = share;
        let part = read(Bounded(&mut left));
        *self.0 -= share - left;
        part
    }
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut from: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while *self.0 > 0 {
            match self.part(ITEM_BYTES, |part| from.next_element_seed(part))? {
                Some(item) => items.push(item),
                None => return Ok(items.into()),
            }
        }
        let mut skipped = 0;
        while from.next_element::<IgnoredAny>()?.is_some() {
            skipped += 1;
        }
        items.extend((skipped > 0).then(|| format!("… {skipped} more left out …").into()));
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut from: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = from.next_key::<String>()? {
            if *self.0 == 0 {
                from.next_value::<IgnoredAny>()?;
                fields.entry("…").or_insert_with(|| "more left out".into());
            } else {
                fields.insert(key, self.part(FIELD_BYTES, |part| from.next_value_seed(part))?);
            }
        }
        Ok(fields.into())
    }
}
