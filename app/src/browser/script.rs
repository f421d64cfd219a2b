//! Browser interfaces that are used too little to be worth their bindings.

use wasm_bindgen::{JsCast, JsValue};
use web_sys::js_sys::{Function, Reflect};

/// `object[name]`, or undefined.
pub fn get(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// `object[name](argument)`, if there is such a method.
pub fn invoke(object: &JsValue, name: &str, argument: &str) -> Option<JsValue> {
    get(object, name).dyn_ref::<Function>()?.call1(object, &argument.into()).ok()
}
