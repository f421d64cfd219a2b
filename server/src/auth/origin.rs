//! Keeps other sites, and other ports of this host, from acting with a browser's cookie.

use axum::http::{HeaderMap, request::Parts};
use model::{Code, Refusal};
use url::Url;

use super::request::header_text;
use crate::shared::Config;

pub fn check(config: &Config, request: &Parts) -> Result<(), Refusal> {
    let ours = match request.headers.get("origin") {
        Some(origin) => {
            let origin = origin.to_str().unwrap_or_default();
            is_ours(origin, host(request), is_https(config, request), config.public_url.as_ref())
        }
        // Scripts send neither header, and a browser sends at least one.
        None => {
            matches!(header_text(request, "sec-fetch-site"), None | Some("same-origin" | "none"))
        }
    };
    ours.then_some(()).ok_or_else(|| {
        Code::BadOrigin.because(
            "the request came from another site; if a proxy changes the Host header, \
             set public_url to the address in the browser",
        )
    })
}

/// The origin at which the browser has opened the app, from a POST that has passed [`check`].
pub fn origin_of(headers: &HeaderMap) -> Option<String> {
    let url = Url::parse(headers.get("origin")?.to_str().ok()?).ok()?;
    Some(url.origin().ascii_serialization())
}

/// The one of the server's own addresses that the request was sent to.
pub fn own_address(config: &Config, request: &Parts) -> Option<model::Address> {
    let is_asked = |address: &model::Address| {
        Url::parse(&address.url).is_ok_and(|url| url.authority() == host(request))
    };
    config.addresses.all().into_iter().find(is_asked)
}

/// Whether the browser's own connection is encrypted.
pub fn is_https(config: &Config, request: &Parts) -> bool {
    let is_public = |url: &Url| url.scheme() == "https" && url.authority() == host(request);
    config.tls
        || header_text(request, "x-forwarded-proto").is_some_and(|proto| proto.starts_with("https"))
        || config.public_url.as_ref().is_some_and(is_public)
}

/// HTTP/2 has no `Host` header.
fn host(request: &Parts) -> &str {
    let authority = request.uri.authority().map(|authority| authority.as_str());
    header_text(request, "host").or(authority).unwrap_or_default()
}

fn is_ours(origin: &str, host: &str, https: bool, public_url: Option<&Url>) -> bool {
    let Ok(origin) = Url::parse(origin).map(|url| url.origin()) else { return false };
    let is = |scheme: &str| {
        Url::parse(&format!("{scheme}://{host}")).is_ok_and(|url| url.origin() == origin)
    };
    // A proxy may terminate TLS without saying so, so an HTTPS origin is always accepted. An HTTP
    // origin is accepted only if there is no sign of TLS.
    is("https") || (!https && is("http")) || public_url.is_some_and(|url| url.origin() == origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_scheme_host_and_port_or_the_public_url_is_ours() {
        let public = Url::parse("https://mac.example.ts.net").unwrap();
        for (origin, host, https, expected) in [
            ("http://192.168.1.5:8797", "192.168.1.5:8797", false, true),
            ("http://[::1]:8797", "[::1]:8797", false, true),
            ("https://box.example", "box.example", true, true),
            ("https://mac.example.ts.net", "127.0.0.1:8797", false, true),
            ("http://192.168.1.5:3000", "192.168.1.5:8797", false, false),
            ("http://box.example", "box.example", true, false),
            ("https://box.example.evil.example", "box.example", true, false),
            ("null", "box.example", false, false),
            ("", "", false, false),
        ] {
            assert_eq!(is_ours(origin, host, https, Some(&public)), expected, "{origin} at {host}");
        }
    }
}
