//! Mounts the Leptos app: its pages and its server functions.

use std::sync::Arc;

use app::{App, Services, shell};
use axum::{
    Router,
    body::to_bytes,
    middleware::map_response,
    response::{IntoResponse, Response},
};
use leptos::{
    config::get_config_from_str, prelude::provide_context, server_fn::error::SERVER_FN_ERROR_HEADER,
};
use leptos_axum::{LeptosRoutes, generate_route_list};
use model::{Code, limits};

use crate::{Config, Shared, reply::Refused};

pub fn routes(config: &Config) -> Router<Arc<Shared>> {
    let mut options =
        get_config_from_str(include_str!("../../Leptos.toml")).expect("Leptos.toml is valid");
    options.site_pkg_dir = config.assets.folder().into();
    let services = Services {
        monitor: config.monitor.clone(),
        access: config.access.clone(),
        build: config.assets.build.to_owned(),
    };
    let page = {
        let options = options.clone();
        move || shell(options.clone())
    };
    Router::new()
        .leptos_routes_with_context(
            &options,
            generate_route_list(App),
            move || provide_context(services.clone()),
            page,
        )
        .layer(map_response(blame_the_form))
        .with_state(options)
}

/// Leptos answers a form that it can't read as if the server had failed.
async fn blame_the_form(response: Response) -> Response {
    if !response.headers().contains_key(SERVER_FN_ERROR_HEADER) {
        return response;
    }
    let said = to_bytes(response.into_body(), limits::JSON_BYTES).await.unwrap_or_default();
    let said = String::from_utf8_lossy(&said);
    let cause = said.split_once('|').map_or(&*said, |(_kind, cause)| cause);
    Refused(Code::BadRequest.because(format!("the form can't be read: {cause}"))).into_response()
}
