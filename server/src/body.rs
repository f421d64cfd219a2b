//! Reads a request's body, within limits, before any handler sees it.

use std::time::Duration;

use axum::{
    body::{Body, BodyDataStream, HttpBody},
    extract::Request,
    middleware::Next,
    response::Response,
};
use futures_util::StreamExt;
use model::{Code, limits};
use tokio::time::timeout;

use crate::reply::Refused;

/// An action that takes longer than this to arrive may no longer fit what the person sees.
const ARRIVAL_TIME: Duration = Duration::from_secs(10);

/// Long enough for a photo over a poor mobile link.
const IMAGE_ARRIVAL_TIME: Duration = Duration::from_secs(120);

pub async fn limit(request: Request, next: Next) -> Result<Response, Refused> {
    let (parts, body) = request.into_parts();
    let slow = |_| Code::BadRequest.because("the request took too long to arrive; try again");
    let (time, limit) = match parts.uri.path() {
        "/api/pane/image" => (IMAGE_ARRIVAL_TIME, limits::IMAGE_BYTES),
        _ => (ARRIVAL_TIME, limits::JSON_BYTES),
    };
    let bytes = timeout(time, read(body, limit)).await.map_err(slow)??;
    Ok(next.run(Request::from_parts(parts, bytes.into())).await)
}

async fn read(body: Body, limit: usize) -> Result<Vec<u8>, Refused> {
    let declared = body.size_hint().lower();
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while declared <= limit as u64 && bytes.len() <= limit {
        let Some(chunk) = chunks.next().await else { return Ok(bytes) };
        bytes.extend(
            chunk.map_err(|error| {
                Code::BadRequest.because(format!("the body broke off: {error}"))
            })?,
        );
    }
    tokio::spawn(timeout(ARRIVAL_TIME, discard(chunks)));
    Err(Code::TooLarge.because(format!("the body is over {} MiB", limit >> 20)).into())
}

/// Reads and discards the rest of a body. Otherwise a client that is still sending would see a
/// reset connection, and not our refusal.
async fn discard(mut chunks: BodyDataStream) {
    while let Some(Ok(_)) = chunks.next().await {}
}
