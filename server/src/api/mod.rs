//! The REST API. Each handler describes itself, and the OpenAPI document is made from that.

mod actions;
mod explain;
mod extract;
mod fleet;
mod notes;
mod notifications;
mod panes;
mod server;
mod work;

use std::sync::Arc;

use axum::{Json, Router, routing::get};
use model::Refusal;
use utoipa::{
    OpenApi,
    openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::Shared;

#[derive(OpenApi)]
#[openapi(
    info(title = "Agent Monitor", description = "Watch and answer tmux panes."),
    security(("token" = [])),
    paths(notifications::answer),
    components(schemas(Refusal))
)]
struct Document;

/// How any route may refuse.
#[derive(utoipa::IntoResponses)]
#[expect(dead_code, reason = "it only describes responses")]
enum Refusals {
    /// Refused, and nothing has changed.
    #[response(status = "4XX")]
    Request(Refusal),
    /// tmux failed. Nothing has changed, unless the code is `unconfirmed`.
    #[response(status = "5XX")]
    Server(Refusal),
}

/// The one route that takes neither the token nor a cookie.
pub(crate) fn button_route() -> Router<Arc<Shared>> {
    let answer = axum::routing::post(notifications::answer);
    Router::new()
        .route(notify::ANSWER_PATH, answer)
        .layer(axum::middleware::from_fn(crate::body::limit))
}

pub(crate) fn routes() -> Router<Arc<Shared>> {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(panes::snapshot))
        .routes(routes!(panes::history))
        .routes(routes!(explain::explain))
        .routes(routes!(actions::send))
        .routes(routes!(actions::key))
        .routes(routes!(actions::keys))
        .routes(routes!(actions::answer))
        .routes(routes!(notes::pane))
        .routes(routes!(notes::tag_pane))
        .routes(routes!(notes::tag_session))
        .routes(routes!(notes::progress))
        .routes(routes!(notes::notify))
        .routes(routes!(actions::kill_pane))
        .routes(routes!(actions::kill_session))
        .routes(routes!(work::conversation))
        .routes(routes!(work::changes))
        .routes(routes!(work::diff))
        .routes(routes!(work::image))
        .routes(routes!(work::interrupt))
        .routes(routes!(work::switch_mode))
        .routes(routes!(work::places))
        .routes(routes!(work::new_session))
        .routes(routes!(notifications::report))
        .routes(routes!(notifications::test))
        .routes(routes!(notifications::mute))
        .routes(routes!(notifications::key))
        .routes(routes!(notifications::subscribe))
        .routes(routes!(notifications::unsubscribe))
        .routes(routes!(server::describe))
        .routes(routes!(fleet::fleet_status))
        .split_for_parts();
    let bearer = SecurityScheme::Http(HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build());
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    router.route("/api/openapi.json", get(async move || Json(document)))
}
