//! The bar at the foot of the screen, or of the list on a wide screen.

use leptos::prelude::*;
use leptos_router::hooks::use_location;

use crate::{display::Icon, state::use_app_state};

#[component]
pub fn Navigation() -> impl IntoView {
    let (state, path) = (use_app_state(), use_location().pathname);
    let link = move |href: &'static str, name: &'static str, label: &'static str| {
        let current = move || (*path.read() == href).then_some("page");
        view! { <a href=href aria-current=current><Icon name /> {label}</a> }.into_any()
    };
    view! {
        <nav class="navigation" aria-label="Pages">
            {link("/", "list", "Panes")}
            {state.may_act.then(|| link("/new", "plus", "New task"))}
            {link("/settings", "settings", "Settings")}
        </nav>
    }
    .into_any()
}
