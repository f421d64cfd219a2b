//! How a page gets the style sheet.
//!
//! Nothing is drawn until that has come, which on a slow link takes two round trips. So a browser
//! that has not had this build's gets it in the page, and a cookie says that it has.

use axum::http::{HeaderValue, header, request::Parts};
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::ResponseOptions;

use super::Services;

/// `assets` is the folder of this build's.
pub fn link(assets: &str, media: &'static str) -> AnyView {
    let href = format!("/{assets}/agent-monitor.css");
    view! { <link rel="stylesheet" href=href media=media /> }.into_any()
}

pub fn for_page(assets: &str) -> AnyView {
    match first_time() {
        // A sheet for printing holds nothing up, and is in the cache for the next page.
        Some(css) => {
            view! { <style nonce=use_nonce() inner_html=css></style> {link(assets, "print")} }
                .into_any()
        }
        None => link(assets, "all"),
    }
}

/// The style sheet, unless this browser has had it.
fn first_time() -> Option<&'static str> {
    let Services { build, stylesheet, .. } = use_context()?;
    let mark = format!("agent_monitor_styles={build}");
    let has_mark = |parts: &Parts| {
        let mut cookies = parts.headers.get_all(header::COOKIE).iter();
        cookies.any(|all| String::from_utf8_lossy(all.as_bytes()).contains(&mark))
    };
    if with_context(has_mark)? {
        return None;
    }
    let cookie = format!("{mark}; Path=/; Max-Age=31536000; HttpOnly; SameSite=Lax");
    use_context::<ResponseOptions>()?
        .append_header(header::SET_COOKIE, HeaderValue::try_from(cookie).ok()?);
    Some(stylesheet)
}
