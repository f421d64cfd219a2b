use axum::{
    extract::Request,
    http::{HeaderName, HeaderValue, header},
    response::Response,
};

/// What every response gets, unless it has said otherwise. The app's pages have their own policy.
const DEFAULTS: [(HeaderName, &str); 6] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; img-src 'self'; manifest-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    // Terminal output is never written to disk, in the browser either.
    (header::CACHE_CONTROL, "no-store"),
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

/// A snapshot can be megabytes, which a script on this machine reads sooner than it unpacks them.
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
