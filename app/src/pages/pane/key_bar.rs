//! The keys that a phone's keyboard lacks.

use leptos::{ev::MouseEvent, html::Details, prelude::*};
use model::NamedKey;

use super::live_keys::LiveKeys;
use crate::{
    api::{
        Target, field,
        input::{PressKey, SendReply},
    },
    components::{FormAction, ServerForm, keep_focus, reply::ReplyField},
    display::Icon,
    state::OutputView,
};

/// A key, what its button shows, and its name for a screen reader where that is only a sign.
type KeyCap = (NamedKey, &'static str, Option<&'static str>);

const MAIN_KEYS: [KeyCap; 6] = [
    (NamedKey::Escape, "Esc", None),
    (NamedKey::CtrlC, "Ctrl-C", None),
    (NamedKey::CtrlD, "Ctrl-D", None),
    (NamedKey::Up, "↑", Some("Up")),
    (NamedKey::Down, "↓", Some("Down")),
    (NamedKey::Enter, "Enter", None),
];

const MORE_KEYS: [KeyCap; 12] = [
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
pub fn KeyBar(
    target: Signal<Target>,
    live_keys: LiveKeys,
    /// The id of the reply box's form, which one of the keys submits.
    #[prop(into)]
    reply_form: String,
) -> impl IntoView {
    let (reply, more) = (expect_context::<ReplyField>(), NodeRef::<Details>::new());
    let button = move |&(key, cap, name): &KeyCap| {
        // While live keys are on, a tap on a key joins the same queue, behind what has been typed.
        let on_click = move |event: MouseEvent| {
            if live_keys.on.get_untracked() {
                event.prevent_default();
                live_keys.press(key.into());
            }
        };
        view! {
            <button class="key" name=field!(PressKey.key) value=key.name() aria-label=name on:click=on_click>
                {cap}
            </button>
        }
    };
    // What a key does shows at the end of the output.
    let following = expect_context::<OutputView>().following;
    let action = FormAction::on_success::<PressKey>(move |()| _ = following.try_set(true));
    let new_line = move |_| {
        reply.insert("\n");
        reply.focus();
    };
    let go_live = move |_| {
        more.get_untracked().inspect(|more| more.set_open(false));
        live_keys.turn_on();
    };
    view! {
        <div class="key-bar" on:mousedown=keep_focus>
            <ServerForm action target class="keys" repeatable=true>
                {MAIN_KEYS.iter().map(button).collect_view()}
                <details node_ref=more>
                    <summary class="key" aria-label="More keys"><Icon name="more" /></summary>
                </details>
                <div class="more-keys">
                    {MORE_KEYS.iter().map(button).collect_view()}
                    <button class="key wide" type="button" on:click=new_line>"New line in reply"</button>
                    <button class="key wide" form=reply_form name=field!(SendReply.enter) value="false">
                        "Send without Enter"
                    </button>
                    <button class="key wide" type="button" on:click=go_live>"Live keys"</button>
                </div>
            </ServerForm>
        </div>
    }
    .into_any()
}
