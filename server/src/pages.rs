//! Mounts the Leptos app: its pages and its server functions.

use std::sync::Arc;

use app::{App, Services, shell};
use axum::Router;
use leptos::{config::get_config_from_str, prelude::provide_context};
use leptos_axum::{LeptosRoutes, generate_route_list};

use crate::{Config, Shared};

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
        .with_state(options)
}
