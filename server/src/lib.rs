//! The HTTP side: credentials, pages, the REST API, the live socket and the embedded files.
//!
//! Every route is behind [`auth::guard`], with two exceptions: the routes that hold no data
//! (`/healthz`, the sign-in at `/pair`, and the files), and a notification's buttons, whose token
//! is their credential.

mod api;
mod assets;
mod auth;
mod body;
mod connections;
mod headers;
mod listen;
mod live;
mod log;
mod pages;
mod reply;
mod shared;

use std::sync::Arc;

use axum::{
    Router,
    middleware::{from_fn, from_fn_with_state, map_request, map_response},
    routing::get,
};
use model::Code;
use tokio::sync::Semaphore;
use tower_http::{CompressionLevel, compression::CompressionLayer};

pub use crate::{
    api::bodies,
    assets::{Asset, Assets},
    listen::{Tls, serve, serve_locally},
    shared::Config,
};
use crate::{
    reply::{Done, Refused},
    shared::Shared,
};

/// Every route.
pub fn router(config: Config) -> Router {
    let live_slots = Arc::new(Semaphore::new(model::limits::LIVE_CONNECTIONS));
    let shared = Arc::new(Shared { config, live_slots });
    let guarded = api::routes()
        .route("/api/live", get(live::connect))
        .merge(pages::routes(&shared.config))
        .fallback(async || {
            Refused(Code::NotFound.because("there is no such route; /api/openapi.json lists them"))
        })
        .method_not_allowed_fallback(async || {
            Refused(
                Code::BadRequest.because("this route takes another method; see /api/openapi.json"),
            )
        })
        .layer(from_fn(body::limit))
        .layer(from_fn_with_state(shared.clone(), auth::guard))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .layer(map_request(headers::skip_local_compression));
    Router::new()
        .route("/healthz", get(async || Done::empty()))
        .merge(auth::routes())
        .merge(api::button_route())
        .merge(assets::routes(&shared.config.assets))
        .merge(guarded)
        .layer(map_response(headers::harden))
        .layer(from_fn(log::request))
        .with_state(shared)
}
