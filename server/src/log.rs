//! The debug log of HTTP requests.

use std::time::Instant;

use axum::{
    extract::{MatchedPath, Request},
    middleware::Next,
    response::Response,
};
use tracing::Instrument;

/// Runs a request in a span, and logs how it ended.
///
/// The span names the route's pattern and never the address, whose query may hold a token.
pub async fn request(request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("none", MatchedPath::as_str);
    let span = tracing::debug_span!("request", method = %request.method(), route);
    let started = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let (status, elapsed) = (response.status().as_u16(), started.elapsed());
    span.in_scope(|| tracing::debug!(status, ?elapsed, "answered"));
    response
}

#[cfg(test)]
mod tests {
    use std::{io, sync::Arc};

    use axum::{Router, body::Body, middleware::from_fn, routing::get};
    use tower::ServiceExt;

    use super::*;

    #[tokio::test]
    async fn the_log_has_the_route_and_status_but_not_the_address() {
        let (reader, writer) = io::pipe().unwrap();
        let log = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG);
        let guard = tracing::subscriber::set_default(log.with_writer(Arc::new(writer)).finish());
        let router = Router::new().route("/pane/{id}", get(async || ())).layer(from_fn(request));
        for address in ["/pane/secret?token=secret", "/secret"] {
            let request = Request::get(address).body(Body::empty()).unwrap();
            router.clone().oneshot(request).await.unwrap();
        }
        drop(guard);
        let log = io::read_to_string(reader).unwrap();
        for part in ["method=GET", "/pane/{id}", "status=200", "status=404", "elapsed="] {
            assert!(log.contains(part), "{log}");
        }
        assert!(!log.contains("secret"), "{log}");
    }
}
