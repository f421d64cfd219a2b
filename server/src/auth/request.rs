//! What the checks read from a request.

use axum::http::{Method, request::Parts};

/// The page to come back to, once the browser that made this request is let in.
pub fn wanted_page(request: &Parts) -> String {
    match request.uri.path_and_query().filter(|_| request.method == Method::GET) {
        Some(page) => page.to_string(),
        None => crate::pages::referring_page(request),
    }
}

/// A header's value, if it is text.
pub fn header_text<'a>(request: &'a Parts, name: &str) -> Option<&'a str> {
    request.headers.get(name)?.to_str().ok()
}
