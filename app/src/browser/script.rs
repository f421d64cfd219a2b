//! Reaches the browser interfaces that `web-sys` has no stable binding for, or that may be missing.

use model::Code;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::js_sys::{Function, Promise, Reflect};

use crate::wire::ApiError;

/// `object[name]`, or undefined.
pub fn get(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// `object[name](argument)`, if there is such a method.
pub fn call_method(object: &JsValue, name: &str, argument: &JsValue) -> Option<JsValue> {
    get(object, name).dyn_ref::<Function>()?.call1(object, argument).ok()
}

/// The value of a promise, or the browser's reason for giving none.
pub async fn settle<T: JsCast>(promise: Result<Promise, JsValue>) -> Result<T, ApiError> {
    let value = async { JsFuture::from(promise?).await }.await;
    value.map(JsCast::unchecked_into).map_err(|error| {
        Code::BadRequest.because(get(&error, "message").as_string().unwrap_or_default()).into()
    })
}
