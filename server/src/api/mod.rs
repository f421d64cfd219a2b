//! The REST API. Each handler describes itself, and the OpenAPI document is made from that.

mod actions;
mod agents;
pub mod bodies;
mod explain;
mod extract;
mod fleet;
mod notifications;
mod panes;
mod quota;
mod review;
mod scripts;
mod server;
mod sessions;
mod undo;
mod writing;

use std::sync::Arc;

use axum::{Json, Router, routing::get};
use model::Refusal;
use utoipa::{
    OpenApi,
    openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::shared::Shared;

#[derive(OpenApi)]
#[openapi(
    info(title = "Agent Monitor", description = "Watch and answer tmux panes."),
    security(("token" = [])),
    paths(notifications::answer),
    components(schemas(Refusal))
)]
struct Document;

/// The one route that takes neither the token nor a cookie.
pub(crate) fn button_route() -> Router<Arc<Shared>> {
    let answer = axum::routing::post(notifications::answer);
    Router::new()
        .route(::notifications::ANSWER_PATH, answer)
        .layer(axum::middleware::from_fn(crate::body::limit))
}

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::from(described_routes()).route("/api/openapi.json", get(document))
}

/// Builds the OpenAPI document for each request. If the handler kept the document, every layer
/// would copy its megabyte.
async fn document() -> Json<utoipa::openapi::OpenApi> {
    let mut document = described_routes().into_openapi();
    let bearer = SecurityScheme::Http(HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build());
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    Json(document)
}

fn described_routes() -> OpenApiRouter<Arc<Shared>> {
    OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(panes::snapshot))
        .routes(routes!(panes::history))
        .routes(routes!(explain::explain))
        .routes(routes!(actions::send))
        .routes(routes!(actions::key))
        .routes(routes!(actions::keys))
        .routes(routes!(actions::answer))
        .routes(routes!(writing::schedule))
        .routes(routes!(writing::cancel))
        .routes(routes!(writing::scheduled))
        .routes(routes!(writing::completions))
        .routes(routes!(scripts::pane))
        .routes(routes!(scripts::tag_pane))
        .routes(routes!(scripts::tag_session))
        .routes(routes!(scripts::progress))
        .routes(routes!(scripts::notify))
        .routes(routes!(actions::kill_pane))
        .routes(routes!(actions::kill_session))
        .routes(routes!(agents::conversation))
        .routes(routes!(agents::conversation_image))
        .routes(routes!(agents::subagent))
        .routes(routes!(review::changes))
        .routes(routes!(review::diff))
        .routes(routes!(review::file))
        .routes(routes!(review::folder))
        .routes(routes!(review::commit))
        .routes(routes!(review::push))
        .routes(routes!(undo::preview))
        .routes(routes!(undo::undo))
        .routes(routes!(undo::redo))
        .routes(routes!(agents::image))
        .routes(routes!(agents::interrupt))
        .routes(routes!(agents::switch_mode))
        .routes(routes!(agents::places))
        .routes(routes!(agents::new_session))
        .routes(routes!(sessions::past_conversations))
        .routes(routes!(sessions::restorable))
        .routes(routes!(sessions::restore))
        .routes(routes!(sessions::dismiss))
        .routes(routes!(sessions::worktrees))
        .routes(routes!(sessions::remove_worktree))
        .routes(routes!(notifications::report))
        .routes(routes!(notifications::test))
        .routes(routes!(notifications::mute))
        .routes(routes!(notifications::key))
        .routes(routes!(notifications::subscribe))
        .routes(routes!(notifications::unsubscribe))
        .routes(routes!(quota::quota))
        .routes(routes!(server::describe))
        .routes(routes!(server::guarded_folders))
        .routes(routes!(fleet::fleet_status))
}
