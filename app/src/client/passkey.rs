//! Asks the browser to make a passkey, or to sign a challenge with it. The server's JSON has bytes
//! in base64url, which Safari decodes by itself only from version 18.4.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use leptos::prelude::*;
use model::Code;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::js_sys::{JSON, Promise, Reflect, Uint8Array};

use crate::{
    api::{
        lock::{passkey_challenge, passkey_options},
        with_timeout,
    },
    browser::script::{call_method, get},
    wire::ApiError,
};

pub fn is_supported() -> bool {
    get(&window(), "PublicKeyCredential").is_function()
}

/// Makes a passkey, and returns the answer that registers it.
pub async fn create() -> Result<String, ApiError> {
    let options = parse(&with_timeout(passkey_options()).await?);
    decode(&get(&get(&options, "publicKey"), "user"), "id");
    ask("create", &options, &["attestationObject"]).await
}

/// Signs a new challenge. The server accepts the answer only once.
pub async fn sign() -> Result<String, ApiError> {
    let options = parse(&with_timeout(passkey_challenge()).await?);
    decode(&get(&get(&get(&options, "publicKey"), "allowCredentials"), "0"), "id");
    ask("get", &options, &["authenticatorData", "signature"]).await
}

fn parse(options: &str) -> JsValue {
    let options = JSON::parse(options).unwrap_or_default();
    decode(&get(&options, "publicKey"), "challenge");
    options
}

/// Replaces a field's base64url by its bytes.
fn decode(object: &JsValue, field: &str) {
    let bytes = get(object, field).as_string().and_then(|text| BASE64.decode(text).ok());
    _ = Reflect::set(object, &field.into(), &Uint8Array::from(&bytes.unwrap_or_default()[..]));
}

/// Calls a method of `navigator.credentials`, and writes these `fields` of its response as JSON.
async fn ask(method: &str, options: &JsValue, fields: &[&str]) -> Result<String, ApiError> {
    let refuse = |reason: String| ApiError::from(Code::BadRequest.because(reason));
    let asked = call_method(&get(&window().navigator(), "credentials"), method, options);
    let asked = asked.ok_or_else(|| refuse("this browser has no passkeys".into()))?;
    let credential = JsFuture::from(asked.unchecked_into::<Promise>()).await.map_err(|error| {
        refuse(match get(&error, "name") == "NotAllowedError" {
            true => "the passkey was not given; try again".into(),
            false => get(&error, "message").as_string().unwrap_or_default(),
        })
    })?;
    let encode =
        |object: &JsValue, field| BASE64.encode(Uint8Array::new(&get(object, field)).to_vec());
    let (id, response) = (encode(&credential, "rawId"), get(&credential, "response"));
    let fields = fields.iter().chain(&["clientDataJSON"]);
    let fields: Vec<_> =
        fields.map(|field| format!(r#""{field}":"{}""#, encode(&response, field))).collect();
    let fields = fields.join(",");
    Ok(format!(r#"{{"id":"{id}","rawId":"{id}","type":"public-key","response":{{{fields}}}}}"#))
}
