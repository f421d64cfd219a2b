//! The second half of a browser's credential.
//!
//! A browser sends its cookie to every port of a host, but keeps storage apart by origin. So the
//! page's script, `frontend/device-key.js`, keeps a random key there and adds it to each request. A
//! navigation has no key, and is answered with a page that only repeats the navigation with the
//! key.

use axum::http::{Method, Uri, request::Parts};

use super::request::header_text;

const PARAMETER: &str = "deviceKey";
const HEADER: &str = "x-device-key";

/// A page can't give a socket a header, but it can list subprotocols: this name, and then the key.
pub const KEY_PROTOCOL: &str = "device-key";

#[derive(Clone)]
struct InAddress(String);

/// Moves the key out of the request's address, which pages and routes read as their own.
pub fn extract(request: &mut Parts) {
    let Some(query) = request.uri.query() else { return };
    let value = |pair: &str| Some(pair.strip_prefix(PARAMETER)?.strip_prefix('=')?.to_owned());
    let Some(key) = query.split('&').find_map(value) else { return };
    let rest: Vec<&str> = query.split('&').filter(|pair| value(pair).is_none()).collect();
    let mark = if rest.is_empty() { "" } else { "?" };
    let mut parts = request.uri.clone().into_parts();
    parts.path_and_query = format!("{}{mark}{}", request.uri.path(), rest.join("&")).parse().ok();
    if let Ok(uri) = Uri::from_parts(parts) {
        request.uri = uri;
        request.extensions.insert(InAddress(key));
    }
}

/// A browser with no script or no storage gives an empty key, which counts as no key.
pub fn offered(request: &Parts) -> Option<&str> {
    let in_address = request.extensions.get().map(|InAddress(key)| key.as_str());
    in_header(request).or(in_address).filter(|key| !key.is_empty())
}

fn in_header(request: &Parts) -> Option<&str> {
    let protocols =
        header_text(request, "sec-websocket-protocol").and_then(|list| list.split_once(','));
    let of_socket =
        protocols.filter(|(first, _)| *first == KEY_PROTOCOL).map(|(_, key)| key.trim());
    header_text(request, HEADER).or(of_socket)
}

/// The key, if no link on another site can have chosen it. The origin must have been checked.
pub fn from_own_page(request: &Parts) -> Option<&str> {
    offered(request).filter(|_| in_header(request).is_some() || !request.method.is_safe())
}

/// Whether this is a browser's navigation that has not been asked for its key yet.
pub fn is_unasked(request: &Parts) -> bool {
    let is_navigation =
        header_text(request, "accept").is_some_and(|accepted| accepted.starts_with("text/html,"));
    request.method == Method::GET
        && is_navigation
        && request.extensions.get::<InAddress>().is_none()
}
