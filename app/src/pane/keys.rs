//! The keys that a phone's keyboard lacks.

use leptos::prelude::*;
use model::NamedKey;

use super::{
    live_keys::LiveKeys,
    reply::{self, keep_focus},
    tabs::{Tab, Tabs},
};
use crate::{
    browser::{closest, find},
    parts::{Aim, Deed, DeedForm, icon},
};

/// A key, its cap, and its name where the cap is only a sign.
type Cap = (NamedKey, &'static str, Option<&'static str>);

const ALWAYS_THERE: [Cap; 6] = [
    (NamedKey::Escape, "Esc", None),
    (NamedKey::CtrlC, "Ctrl-C", None),
    (NamedKey::CtrlD, "Ctrl-D", None),
    (NamedKey::Up, "↑", Some("Up")),
    (NamedKey::Down, "↓", Some("Down")),
    (NamedKey::Enter, "Enter", None),
];

const A_TAP_AWAY: [Cap; 12] = [
    (NamedKey::Tab, "Tab", None),
    (NamedKey::BackTab, "⇧Tab", Some("Shift-Tab")),
    (NamedKey::Space, "Space", None),
    (NamedKey::Left, "←", Some("Left")),
    (NamedKey::Right, "→", Some("Right")),
    (NamedKey::Backspace, "⌫", Some("Backspace")),
    (NamedKey::CtrlU, "Ctrl-U", None),
    (NamedKey::Home, "Home", None),
    (NamedKey::End, "End", None),
    (NamedKey::PageUp, "PgUp", None),
    (NamedKey::PageDown, "PgDn", None),
    (NamedKey::Delete, "Del", None),
];

#[component]
pub fn KeyBar(aim: Signal<Aim>, keys: LiveKeys, tabs: Tabs) -> impl IntoView {
    let caps = |caps: &[Cap]| {
        let button = |(key, cap, name): &Cap| {
            view! { <button class="key" name="key" value=key.name() aria-label=*name>{*cap}</button> }
        };
        caps.iter().map(button).collect_view()
    };
    // While keys are live, these take their turn behind what has been typed.
    let on_click = move |event: leptos::ev::MouseEvent| {
        let key = closest(&event, "[name=key]").and_then(|key| key.get_attribute("value"));
        if let Some(key) = key.filter(|_| keys.on.get_untracked()) {
            event.prevent_default();
            keys.press(&key, [false; 3]);
        }
    };
    let go_live = move |_| {
        tabs.choose(Tab::Terminal);
        keys.on.set(true);
        find(".keys details").map(|more| more.remove_attribute("open"));
        // iOS opens its keyboard only for a focus within the tap, so this can't wait for the render.
        find(".live-keys").inspect(|row| row.set_hidden(false));
        find(".live-keys input").map(|field| field.focus());
    };
    view! {
        <div class="key-bar" on:mousedown=keep_focus on:click=on_click>
            <DeedForm deed=Deed::Key aim class="keys">
                {caps(&ALWAYS_THERE)}
                <details>
                    <summary class="key" aria-label="More keys">{icon("more")}</summary>
                </details>
                <div class="more-keys">
                    {caps(&A_TAP_AWAY)}
                    <button class="key wide" type="button" on:click=|_| reply::insert("\n", false)>
                        "New line in reply"
                    </button>
                    <button class="key wide" form="reply" name="enter" value="false">
                        "Send without Enter"
                    </button>
                    <button class="key wide" type="button" on:click=go_live>"Live keys"</button>
                </div>
            </DeedForm>
        </div>
    }
    .into_any()
}
