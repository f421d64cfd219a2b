//! The wasm's entry point. The pages themselves are in `app`.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::wasm_bindgen;

/// Called by the page's own script, once the wasm has loaded.
#[wasm_bindgen]
pub fn hydrate() {
    // Without a hook, a panic reaches the console as "unreachable" and no more.
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
    app::hydrate();
}
