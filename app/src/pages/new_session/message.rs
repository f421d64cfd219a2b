//! The text box for a task's first message.

use leptos::{html::Textarea, prelude::*};

use crate::{
    api::{field, sessions::StartSession},
    browser::storage,
    components::{as_textarea_markup, no_autocorrect},
    reactive::effect,
    state::use_app_state,
};

/// The first message is stored like a pane's draft, under this key in place of a uid. The message
/// then outlasts a reload, browsing for another folder, and signing in again.
pub const DRAFT_KEY: &str = "new-session";

#[component]
pub fn FirstMessage(#[prop(into)] placeholder: Signal<String>) -> impl IntoView {
    let refused = use_app_state().flash.read_value().draft.clone();
    let markup = refused.map(|draft| as_textarea_markup(&draft.text)).unwrap_or_default();
    let area = NodeRef::<Textarea>::new();
    let is_unanswered = RwSignal::new(false);
    let save = move || {
        let text = area.get_untracked().map(|area| area.value()).unwrap_or_default();
        storage::save_draft(DRAFT_KEY, "", &text);
        is_unanswered.set(storage::keep_unanswered_request(DRAFT_KEY, &text));
    };
    effect(move || {
        // Text that was typed before hydration is newer than any stored draft.
        if let Some(area) = area.get().filter(|area| area.value().is_empty()) {
            storage::draft(DRAFT_KEY).inspect(|draft| area.set_value(&draft.text));
        }
        save();
        // Only a page that the server has rendered heeds `autofocus`.
        if document()
            .active_element()
            .is_none_or(|focused| focused.closest("form").ok().flatten().is_none())
        {
            _ = area.get_untracked().map(|area| area.focus());
        }
    });
    view! {
        <textarea
            node_ref=area
            name=field!(StartSession.text)
            aria-label="First message"
            placeholder=placeholder
            rows="5"
            autofocus
            // For the launcher `shell`, the message is a command, which must not be corrected.
            autocapitalize="none"
            {..no_autocorrect()}
            inner_html=markup
            on:input=move |_| save()
        ></textarea>
        <p class="refusal" role="status" hidden=move || !is_unanswered.get()>
            "A session may have been started with this message already. Look at the dashboard first."
        </p>
    }
    .into_any()
}

/// Shows the message of a plain form that was refused, where the form itself can't be shown again.
#[component]
pub fn RefusedMessage() -> impl IntoView {
    let is_refused = use_app_state().flash.read_value().draft.is_some();
    is_refused
        .then(|| view! { <div class="task-box"><FirstMessage placeholder="" /></div> })
        .into_any()
}
