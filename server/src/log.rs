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
