//! The pages that start and tidy sessions. They are plain forms, and cost the wasm nothing.

mod new;
mod tidy;

use std::sync::Arc;

use app::icon;
use axum::{
    Router,
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use leptos::prelude::*;
use model::Refusal;

use crate::{Config, Shared, reply::Refused};

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/new", get(new::show).post(new::start))
        .route("/tidy", get(tidy::show).post(tidy::kill))
}

/// What stands around a page's content.
struct Sheet {
    title: &'static str,
    /// Where its back arrow leads.
    back: String,
    refusals: Vec<Refusal>,
}

impl Sheet {
    fn around(self, config: &Config, content: AnyView) -> Response {
        let status =
            self.refusals.first().map_or(StatusCode::OK, |it| Refused(it.clone()).status());
        let alert = |it: Refusal| view! { <p class="refusal" role="alert">{it.error}</p> };
        let body = view! {
            <header class="settings-header">
                <a class="tool" href=self.back aria-label="Back">{icon("back")}</a>
                <h1>{self.title}</h1>
            </header>
            <main class="settings sessions">{self.refusals.into_iter().map(alert).collect_view()} {content}</main>
        };
        let document = app::plain_page(config.assets.build, "pwa.js", body.into_any());
        (status, [(header::CONTENT_SECURITY_POLICY, app::PLAIN_POLICY)], Html(document))
            .into_response()
    }
}

fn section(title: String, rows: Vec<AnyView>) -> Option<AnyView> {
    let label = title.clone();
    let any = !rows.is_empty();
    any.then(|| {
        view! { <section aria-label=label><h2>{title}</h2><div class="rows">{rows}</div></section> }
            .into_any()
    })
}
