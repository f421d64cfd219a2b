//! Where a request carries its credential.

use access::Credential;
use axum::http::{header, request::Parts};
use cookie::{Cookie, SameSite, time::Duration};

use super::{device_key, origin, request::header_text};
use crate::shared::Config;

/// The longest that browsers keep a cookie.
const COOKIE_LIFE: Duration = Duration::days(400);

/// The token if there is one, and otherwise the device's cookie.
pub fn offered(config: &Config, request: &Parts) -> Option<Credential> {
    let bearer = header_text(request, "authorization")
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim().to_owned());
    bearer
        .or_else(|| in_query(request))
        .map(Credential::Token)
        .or_else(|| in_cookie(config, request))
}

pub fn in_query(request: &Parts) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(request.uri.query()?.as_bytes());
    pairs.find(|(name, _)| name == "token").map(|(_, token)| token.into_owned())
}

pub fn in_cookie(config: &Config, request: &Parts) -> Option<Credential> {
    // Other programs on this host set cookies too, and theirs need not be ASCII.
    let headers = request
        .headers
        .get_all(header::COOKIE)
        .iter()
        .map(|value| String::from_utf8_lossy(value.as_bytes()));
    let name = cookie_name(config);
    let found =
        headers.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    found.map(|cookie| Credential::Device {
        secret: cookie.value().to_owned(),
        key: device_key::offered(request).map(str::to_owned),
    })
}

/// The `Set-Cookie` value that gives a browser its device's secret.
pub fn set_cookie(config: &Config, request: &Parts, secret: String) -> String {
    Cookie::build((cookie_name(config), secret))
        .path("/")
        .http_only(true)
        // Strict would sign people out when they open the app from a link or the Home Screen.
        .same_site(SameSite::Lax)
        .secure(origin::is_https(config, request))
        .max_age(COOKIE_LIFE)
        .to_string()
}

fn cookie_name(config: &Config) -> String {
    format!("agent_monitor_{}", config.access.instance())
}
