//! JSON for what the server sends to a page. The browser parses it, since a parser in the wasm is
//! compiled anew for each type.

use leptos::{
    server::codee::{Decoder, Encoder},
    server_fn::{
        Bytes, ContentType, Decodes, Encodes, Format, FormatType,
        codec::{JsonEncoding, Post},
    },
};
use serde::{Serialize, de::DeserializeOwned};

/// The `output` of a server function that a pane's page calls.
pub type Json = Post<JsonCodec>;

pub struct JsonCodec;

const UNREADABLE: &str = "this is not the JSON that was expected";

#[cfg(target_arch = "wasm32")]
pub fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_wasm_bindgen::from_value(web_sys::js_sys::JSON::parse(text).ok()?).ok()
}

#[cfg(not(target_arch = "wasm32"))]
pub fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_str(text).ok()
}

impl<T: Serialize> Encoder<T> for JsonCodec {
    type Error = serde_json::Error;
    type Encoded = String;

    fn encode(value: &T) -> Result<String, Self::Error> {
        serde_json::to_string(value)
    }
}

impl<T: DeserializeOwned> Decoder<T> for JsonCodec {
    type Error = &'static str;
    type Encoded = str;

    fn decode(text: &str) -> Result<T, Self::Error> {
        parse(text).ok_or(UNREADABLE)
    }
}

impl ContentType for JsonCodec {
    const CONTENT_TYPE: &'static str = JsonEncoding::CONTENT_TYPE;
}

impl FormatType for JsonCodec {
    const FORMAT_TYPE: Format = Format::Text;
}

impl<T: Serialize> Encodes<T> for JsonCodec {
    type Error = serde_json::Error;

    fn encode(value: &T) -> Result<Bytes, Self::Error> {
        JsonEncoding::encode(value)
    }
}

impl<T: DeserializeOwned> Decodes<T> for JsonCodec {
    type Error = &'static str;

    fn decode(bytes: Bytes) -> Result<T, Self::Error> {
        str::from_utf8(&bytes).ok().and_then(parse).ok_or(UNREADABLE)
    }
}
