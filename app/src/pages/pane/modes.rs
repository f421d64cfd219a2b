//! The list of an agent's modes.

use leptos::prelude::*;

use super::OpenPane;
use crate::{
    api::{field, input::SwitchMode},
    browser::popover,
    components::{FormAction, ServerForm, reply::use_seen_target},
    display::Icon,
    reactive::{live, memo},
};

#[component]
pub fn Modes() -> impl IntoView {
    let OpenPane { pane, .. } = expect_context();
    let modes = memo(move || {
        let pane = pane.read();
        pane.current_mode().map(|_| pane.modes().to_vec()).unwrap_or_default()
    });
    let button = move |mode: String| {
        let (label, value) = (mode.clone(), mode.clone());
        let is_current = move || (pane.read().current_mode() == Some(&mode)).to_string();
        view! {
            <button class="item" name=field!(SwitchMode.mode) value=value aria-pressed=is_current>
                <Icon name="done" /> {label}
            </button>
        }
    };
    let buttons = move || match modes.get() {
        // Only the key is known: the profile lists no modes, or the screen names none.
        modes if modes.is_empty() => view! { <button class="item">"Next mode"</button> }.into_any(),
        modes => modes.into_iter().map(button).collect_view().into_any(),
    };
    let action = FormAction::on_success::<SwitchMode>(|()| popover::close_all());
    view! {
        <h2>"Mode"</h2>
        <ServerForm action target=use_seen_target(pane) class="modes">{live(buttons)}</ServerForm>
    }
    .into_any()
}
