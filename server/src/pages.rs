//! Mounts the Leptos app: its pages and its server functions.

use std::sync::Arc;

use app::{
    ApiError, App,
    server::{Services, flash, is_plain_form, preload, shell},
};
use axum::{
    Extension, Json, Router,
    body::to_bytes,
    extract::Request,
    http::{Uri, header, request::Parts},
    middleware::{Next, from_fn, from_fn_with_state, map_response},
    response::{IntoResponse, Redirect, Response},
};
use leptos::{
    config::get_config_from_str, prelude::provide_context, server_fn::error::SERVER_FN_ERROR_HEADER,
};
use leptos_axum::{LeptosRoutes, generate_route_list};
use model::{Caller, Code};

use crate::{
    reply::Refused,
    shared::{Config, Shared},
};

pub fn routes(config: &Config) -> Router<Arc<Shared>> {
    let mut options =
        get_config_from_str(include_str!("../../Leptos.toml")).expect("Leptos.toml is valid");
    options.site_pkg_dir = config.assets.folder().into();
    let services = Services {
        monitor: config.monitor.clone(),
        access: config.access.clone(),
        notifier: config.notifier.clone(),
        addresses: config.addresses.clone(),
        build: config.assets.build.to_owned(),
    };
    let pages = generate_route_list(App);
    let (context, document) = (services.clone(), options.clone());
    Router::new()
        .leptos_routes_with_context(
            &options,
            pages,
            move || provide_context(context.clone()),
            move || shell(document.clone()),
        )
        .layer(from_fn_with_state(services, preload))
        .layer(from_fn(finish_call))
        .layer(map_response(crate::headers::avoid_bad_gateway))
        .with_state(options)
}

/// Leptos answers every error of a server function with a 500, and puts a plain form's error in the
/// address. This middleware gives a script the refusal's own status, and a plain form a page that
/// shows it.
async fn finish_call(caller: Extension<Caller>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let form_page = is_plain_form(&parts).then(|| referring_page(&parts));
    let response = next.run(Request::from_parts(parts, body)).await;
    if response.headers().contains_key(SERVER_FN_ERROR_HEADER) {
        let body = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
        let error = serde_json::from_slice(&body).unwrap_or_else(|_| ApiError::no_answer());
        return match form_page {
            Some(page) => Redirect::to(&flash::error_page(&page, caller.0, error)).into_response(),
            // The draft goes back to the page, which keeps text that the pane may not have taken.
            None if error.code == Code::Unconfirmed && error.draft.is_some() => {
                (Refused(error.code.because("")).status(), Json(error)).into_response()
            }
            None => Refused(error.code.because(error.message)).into_response(),
        };
    }
    // A function that names the next page does so by its path. Leptos's own default is a whole URL.
    let location = response.headers().get(header::LOCATION);
    match form_page
        .filter(|_| !location.is_some_and(|location| location.as_bytes().starts_with(b"/")))
    {
        Some(page) => Redirect::to(&page).into_response(),
        None => response,
    }
}

/// The path and query of the page that a form was on.
pub fn referring_page(request: &Parts) -> String {
    let referrer = request.headers.get(header::REFERER);
    let address = referrer.and_then(|value| Uri::try_from(value.as_bytes()).ok());
    let page = address.as_ref().and_then(Uri::path_and_query).map_or("", |page| page.as_str());
    // A second slash would make the path the address of another host.
    format!("/{}", page.trim_start_matches(['/', '\\']))
}
