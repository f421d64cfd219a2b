//! Calls a server function just as a plain form would, and reads its JSON.

use leptos::prelude::window;
use model::{Code, Refusal};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, RequestInit, Response, UrlSearchParams};

/// The server answers any action within 10 s. Past that, a request must not arrive at all.
pub const TIMEOUT_MS: u32 = 12_000;

/// Posts `fields` to the server function called `name`.
pub async fn call<T: DeserializeOwned>(name: &str, fields: &UrlSearchParams) -> Result<T, Refusal> {
    let (status, body) =
        post(&format!("/fn/{name}"), fields, TIMEOUT_MS).await.map_err(|_| unanswered())?;
    match status {
        200 => serde_json::from_str(&body).unwrap_or_else(|_| Err(unanswered())),
        401 => Err(Code::Unauthorized.because("This device is signed out. Reload to sign in.")),
        413 => Err(Code::TooLarge.because("That is too much text to send at once.")),
        // The checks in front of a server function refuse in JSON. A proxy does not.
        _ => Err(serde_json::from_str(&body).unwrap_or_else(|_| unanswered())),
    }
}

/// Posts `body` to a route under `/api/`, for what no form can carry.
pub async fn api(route: &str, body: &JsValue, timeout_ms: u32) -> Result<(), Refusal> {
    match post(&format!("/api/{route}"), body, timeout_ms).await.map_err(|_| unanswered())? {
        (200, _) => Ok(()),
        (_, body) => Err(serde_json::from_str(&body).unwrap_or_else(|_| unanswered())),
    }
}

/// The outcome of a request that may or may not have arrived.
pub fn unanswered() -> Refusal {
    Code::Unconfirmed.because("No answer from the server. Look at the pane before you try again.")
}

/// A form's worth of fields.
pub fn fields(pairs: &[(&str, &str)]) -> UrlSearchParams {
    let fields = UrlSearchParams::new().expect("an empty list of parameters is valid");
    pairs.iter().for_each(|(name, value)| fields.append(name, value));
    fields
}

async fn post(url: &str, body: &JsValue, timeout_ms: u32) -> Result<(u16, String), JsValue> {
    let request = RequestInit::new();
    request.set_method("POST");
    request.set_body(body);
    request.set_signal(Some(&AbortSignal::timeout_with_u32(timeout_ms)));
    let sent = window().fetch_with_str_and_init(url, &request);
    let response: Response = JsFuture::from(sent).await?.unchecked_into();
    let body = JsFuture::from(response.text()?).await?;
    Ok((response.status(), body.as_string().unwrap_or_default()))
}
