//! Moves between pages without loading them, and keeps the address in step.

use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::MouseEvent;

use super::{call::fields, closest, listen};
use crate::{
    route::Route,
    state::{Scrollback, State},
};

pub fn start(state: State) {
    listen(&window(), "popstate", move |_| {
        show(state, Route::at(&window().location().pathname().unwrap_or_default()));
    });
    listen(&window(), "click", move |event| {
        let click: &MouseEvent = event.unchecked_ref();
        let modified = click.meta_key() || click.ctrl_key() || click.shift_key() || click.alt_key();
        let href = closest(&event, "a").and_then(|link| link.get_attribute("href"));
        if let Some(route) = href.and_then(|href| Route::at(&href)).filter(|_| !modified) {
            event.prevent_default();
            go(state, route);
        }
    });
    // This also takes the id of a refused form out of the address.
    Effect::new(move || {
        if let (Some(route), Ok(history)) = (state.route.get(), window().history()) {
            _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&address(state, &route)));
        }
    });
}

/// Opens a page.
pub fn go(state: State, route: Route) {
    if state.route.read_untracked().as_ref() != Some(&route) {
        if let Ok(history) = window().history() {
            _ = history.push_state_with_url(&JsValue::NULL, "", Some(&route.path()));
        }
        show(state, Some(route));
    }
}

fn show(state: State, route: Option<Route>) {
    if *state.route.read_untracked() != route {
        state.notice.set(None);
        state.scrollback.set(Scrollback::default());
        state.following.set(true);
        state.route.set(route);
    }
}

/// The dashboard's address has its filter, so that a reload or a bookmark keeps that.
fn address(state: State, route: &Route) -> String {
    let filter = state.filter.read();
    let mut pairs =
        vec![("status", filter.status.map_or("", |it| it.as_str())), ("q", &filter.search)];
    pairs.push(("machine", filter.machine.as_deref().unwrap_or_default()));
    pairs.retain(|(_, value)| !value.is_empty());
    match route {
        Route::Dashboard if !pairs.is_empty() => {
            format!("/?{}", String::from(fields(&pairs).to_string()))
        }
        _ => route.path(),
    }
}
