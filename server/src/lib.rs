//! The HTTP side: credentials, pages, the REST API, the live socket and the embedded files.
//!
//! Everything is behind [`auth::guard`] but for what holds no data (`/healthz`, the sign-in at
//! `/pair`, and the files) and a notification's buttons, whose token is their credential.

mod api;
mod assets;
mod auth;
mod body;
mod connections;
mod headers;
mod listen;
mod live;
mod pages;
mod reply;

use std::sync::Arc;

use access::Access;
use axum::{
    Router,
    middleware::{from_fn, from_fn_with_state, map_request, map_response},
    routing::get,
};
use model::{Addresses, Code};
use monitor::Monitor;
use tokio::sync::Semaphore;
use tower_http::{CompressionLevel, compression::CompressionLayer};
use url::Url;

use crate::reply::{Done, Refused};
pub use crate::{
    api::bodies,
    assets::{Asset, Assets},
    listen::{Tls, serve, serve_locally},
};

/// What the routes work with.
pub struct Config {
    pub monitor: Monitor,
    pub access: Access,
    pub fleet: fleet::Fleet,
    pub notifier: notifications::Notifier,
    pub assets: Assets,
    /// Where browsers can reach the server.
    pub addresses: Addresses,
    pub public_url: Option<Url>,
    /// Whether the server itself speaks HTTPS.
    pub tls: bool,
    pub read_only: bool,
}

struct Shared {
    config: Config,
    live_slots: Arc<Semaphore>,
}

type State = axum::extract::State<Arc<Shared>>;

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
        .method_not_allowed_fallback(pages::wrong_method)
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
        .with_state(shared)
}
