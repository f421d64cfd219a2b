//! The pages.
#![cfg(feature = "ssr")]

use leptos::prelude::*;

/// What pages and server functions work with.
#[derive(Clone)]
pub struct Services {
    pub monitor: monitor::Monitor,
    pub access: access::Access,
    pub build: String,
}

pub fn shell(_options: LeptosOptions) -> impl IntoView {
    view! { <App /> }
}

#[component]
pub fn App() -> impl IntoView {
    "Agent Monitor"
}

pub fn sign_in_page(_build: &str, _error: Option<&str>) -> String {
    "<form method=post action=/pair><input name=code></form>".to_owned()
}
