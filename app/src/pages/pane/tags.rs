//! The forms in a pane's menu that change its name and its tags. A pane's first tag is its name.

use leptos::prelude::*;
use model::Pane;

use crate::{
    api::{
        Target, field,
        panes::{TagPane, TagSession},
    },
    browser::popover,
    components::{FormAction, Keyed, ServerForm, no_autocorrect},
    display::Icon,
    reactive::memo,
};

#[component]
pub fn Rename(pane: RwSignal<Pane>) -> impl IntoView {
    let target = Signal::derive(move || Target::of(&pane.read()));
    let name = memo(move || pane.read().own_tags().first().cloned().unwrap_or_default());
    let others = move || pane.read().own_tags().get(1..).unwrap_or_default().join(", ");
    view! {
        <details>
            <summary class="item"><Icon name="pencil" /> "Rename"</summary>
            <ServerForm action={closing::<TagPane>()} target class="tags">
                <input type="hidden" name=field!(TagPane.tags) value=others />
                <TextField label="Name" hint="Empty for the usual name" name=field!(TagPane.name) text=name />
            </ServerForm>
        </details>
    }
    .into_any()
}

#[component]
pub fn Tags(pane: RwSignal<Pane>) -> impl IntoView {
    let target = Signal::derive(move || Target::of(&pane.read()));
    let own = memo(move || pane.read().own_tags().join(", "));
    let of_session = memo(move || pane.read().session_tags.join(", "));
    let hint = "Separated by commas";
    view! {
        <details>
            <summary class="item"><Icon name="hash" /> "Tags"</summary>
            <ServerForm action={closing::<TagPane>()} target class="tags">
                <TextField label="Pane tags" hint name=field!(TagPane.tags) text=own />
            </ServerForm>
            <ServerForm action={closing::<TagSession>()} target class="tags">
                <input type="hidden" name=field!(TagSession.session) value=move || pane.read().session.clone() />
                <TextField label="Session tags" hint name=field!(TagSession.tags) text=of_session />
            </ServerForm>
        </details>
    }
    .into_any()
}

/// The menu would cover the pane's new name.
fn closing<F: crate::components::FormFunction>() -> FormAction {
    FormAction::on_success::<F>(|_| popover::close_all())
}

/// A field and Save. What is typed in the field stays until `text` itself changes.
#[component]
fn TextField(
    label: &'static str,
    hint: &'static str,
    name: &'static str,
    text: Memo<String>,
) -> impl IntoView {
    view! {
        <Keyed key=Signal::derive(move || Some(text.get()))>
            <label>
                <span>{label}</span>
                <input class="field" name=name value=text.get_untracked() placeholder=hint autocapitalize="none" {..no_autocorrect()} />
            </label>
        </Keyed>
        <button class="button">"Save"</button>
    }
    .into_any()
}
