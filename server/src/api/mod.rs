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
use utoipa_axum::{
    router::{OpenApiRouter, UtoipaMethodRouter},
    routes,
};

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
    let routers = ROUTES.iter().map(|route| Router::from(OpenApiRouter::new().routes(route())));
    routers.fold(Router::new(), Router::merge).route("/api/openapi.json", get(document))
}

/// Builds the OpenAPI document for each request. If the handler kept the document, every layer
/// would copy its megabyte.
async fn document() -> Json<utoipa::openapi::OpenApi> {
    let empty = OpenApiRouter::with_openapi(Document::openapi());
    let mut document = ROUTES.iter().fold(empty, |all, route| all.routes(route())).into_openapi();
    let bearer = SecurityScheme::Http(HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build());
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    Json(document)
}

/// Each route with its description. Together the descriptions take megabytes, so they are made one
/// at a time.
const ROUTES: &[fn() -> UtoipaMethodRouter<Arc<Shared>>] = &[
    || routes!(panes::snapshot),
    || routes!(panes::history),
    || routes!(explain::explain),
    || routes!(actions::send),
    || routes!(actions::key),
    || routes!(actions::keys),
    || routes!(actions::answer),
    || routes!(writing::schedule),
    || routes!(writing::cancel),
    || routes!(writing::scheduled),
    || routes!(writing::completions),
    || routes!(scripts::pane),
    || routes!(scripts::tag_pane),
    || routes!(scripts::tag_session),
    || routes!(scripts::progress),
    || routes!(scripts::notify),
    || routes!(actions::kill_pane),
    || routes!(actions::kill_session),
    || routes!(agents::conversation),
    || routes!(agents::conversation_image),
    || routes!(agents::subagent),
    || routes!(review::changes),
    || routes!(review::diff),
    || routes!(review::file),
    || routes!(review::folder),
    || routes!(review::commit),
    || routes!(review::push),
    || routes!(undo::preview),
    || routes!(undo::undo),
    || routes!(undo::redo),
    || routes!(agents::image),
    || routes!(agents::interrupt),
    || routes!(agents::switch_mode),
    || routes!(agents::places),
    || routes!(agents::new_session),
    || routes!(sessions::past_conversations),
    || routes!(sessions::restorable),
    || routes!(sessions::restore),
    || routes!(sessions::dismiss),
    || routes!(sessions::worktrees),
    || routes!(sessions::remove_worktree),
    || routes!(notifications::report),
    || routes!(notifications::test),
    || routes!(notifications::mute),
    || routes!(notifications::key),
    || routes!(notifications::subscribe),
    || routes!(notifications::unsubscribe),
    || routes!(quota::quota),
    || routes!(server::describe),
    || routes!(server::guarded_folders),
    || routes!(fleet::fleet_status),
];
