use axum::{
    extract::Request,
    http::{HeaderName, HeaderValue, StatusCode, header},
    response::Response,
};

/// The headers that every response gets, unless its handler has set them. The app's pages have
/// their own policy.
const DEFAULTS: [(HeaderName, &str); 7] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; img-src 'self'; manifest-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    // Terminal output is never written to disk, in the browser either.
    // Without `no-transform`, Cloudflare rewrites whatever in it looks like an email address.
    (header::CACHE_CONTROL, "no-store, no-transform"),
    // By this header the service worker tells our own 503 from that of a proxy with nothing behind
    // it.
    (HeaderName::from_static("x-agent-monitor"), "1"),
    // With `no-referrer`, a plain form would post with `Origin: null`.
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub async fn harden(mut response: Response) -> Response {
    for (name, value) in DEFAULTS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Cloudflare puts its own page in place of a 502, so what a browser must read is sent as a 503.
pub async fn avoid_bad_gateway(mut response: Response) -> Response {
    if response.status() == StatusCode::BAD_GATEWAY {
        *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
    }
    response
}

/// A snapshot can be megabytes, and a script on this machine reads those faster than it
/// decompresses them.
pub async fn skip_local_compression(mut request: Request) -> Request {
    let headers = request.headers();
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()?.split(':').next());
    let is_local =
        matches!(host, Some("127.0.0.1" | "localhost")) && !headers.contains_key("x-forwarded-for");
    if is_local && request.uri().path() == "/api/snapshot" {
        request.headers_mut().remove(header::ACCEPT_ENCODING);
    }
    request
}
