//! Timers that always fire.
//!
//! Leptos cancels its own timers along with whichever effect or component is running when they are
//! set. That suits a timer which only serves its effect. Use the functions here for a timer that
//! anything else relies on.

use std::time::Duration;

use futures_channel::oneshot;
use leptos::prelude::{untrack, window};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::js_sys::Function;

/// Runs `then` after `delay`. Its component may be gone by then, so `then` must use that
/// component's signals through the `try_…` methods.
pub fn after(delay: Duration, then: impl FnOnce() + 'static) {
    let (then, delay) = (callback(Box::new(then)), delay.as_millis() as i32);
    _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&then, delay);
}

/// Like [`after`], but runs `then` before the next frame is drawn.
pub fn before_paint(then: impl FnOnce() + 'static) {
    _ = window().request_animation_frame(&callback(Box::new(then)));
}

pub async fn sleep(time: Duration) {
    let (wake, woken) = oneshot::channel();
    after(time, move || _ = wake.send(()));
    _ = woken.await;
}

fn callback(then: Box<dyn FnOnce()>) -> Function {
    Closure::once_into_js(move || untrack(then)).unchecked_into()
}
