//! The second step: what to run, and what to tell it first.

use leptos::{html::Textarea, prelude::*};
use leptos_router::hooks::use_navigate;
use model::{Launcher, Places};

use super::{picked::Picked, place::PlacePicker};
use crate::{
    api::{field, sessions::StartSession},
    browser::storage,
    components::{FormAction, Section, ServerForm, as_textarea_markup, no_autocorrect},
    display::Icon,
    state::use_app_state,
    urls::with_query,
};

/// The first message is stored like a pane's draft, under this key in place of a uid. The message
/// then outlasts a reload, a step Back to another folder, and signing in again.
const DRAFT_KEY: &str = "new-session";

#[component]
pub fn LaunchForm(picked: Picked, places: Places) -> impl IntoView {
    let (navigate, on_page) = (use_navigate(), StoredValue::new(()));
    let start = FormAction::on_success::<StartSession>(move |page| {
        storage::save_draft(DRAFT_KEY, "", "");
        if !on_page.is_disposed() {
            navigate(&page, Default::default());
        }
    });
    let option = |(index, Launcher { name, command, asks, skips_permissions })| {
        let checked = picked.launcher.as_ref().map_or(index == 0, |chosen| *chosen == name);
        let command = if command.is_empty() { "Only your shell".to_owned() } else { command };
        let mode = match (asks, skips_permissions) {
            (_, true) => Some(view! { <em class="risky">"Skips permissions"</em> }),
            (true, _) => Some(view! { <em class="safe">"Asks first"</em> }),
            _ => None,
        };
        view! {
            <label class="setting">
                <input type="radio" name=field!(StartSession.launcher) value=name.clone() checked=checked />
                <span><b>{name}</b> " " {mode} " " <small><code>{command}</code></small></span>
            </label>
        }
    };
    let launchers = places.launchers.into_iter().enumerate().map(option).collect_view();
    let title = match &picked.machine {
        Some(machine) => format!("Run in {} on {machine}", places.folder),
        None => format!("Run in {}", places.folder),
    };
    let machine = picked.machine.as_deref().unwrap_or_default();
    let past = with_query("/resume", &[("machine", machine), ("path", &places.folder)]);
    view! {
        <a class="button" href=past><Icon name="clock" /> "Resume a conversation"</a>
        <ServerForm action=start draft_key=DRAFT_KEY>
            <input type="hidden" name=field!(StartSession.machine) value=picked.machine />
            <input type="hidden" name=field!(StartSession.path) value=places.folder />
            <Section title>{launchers}</Section>
            <PlacePicker repository=places.repository agents=places.agents branch=picked.worktree />
            <label>
                <h2>"Name, if you like"</h2>
                <input class="field" name=field!(StartSession.name) value=picked.name autocapitalize="none" {..no_autocorrect()} />
            </label>
            <FirstMessage />
            <button class="button main">"Start"</button>
        </ServerForm>
    }
    .into_any()
}

#[component]
fn FirstMessage() -> impl IntoView {
    let refused = use_app_state().flash.read_value().draft.clone();
    let markup = refused.map(|draft| as_textarea_markup(&draft.text)).unwrap_or_default();
    let area = NodeRef::<Textarea>::new();
    let is_unanswered = RwSignal::new(false);
    let save = move || {
        let text = area.get_untracked().map(|area| area.value()).unwrap_or_default();
        storage::save_draft(DRAFT_KEY, "", &text);
        is_unanswered.set(storage::keep_unanswered_request(DRAFT_KEY, &text));
    };
    Effect::new(move || {
        // Text that was typed before hydration is newer than any stored draft.
        if let Some(area) = area.get().filter(|area| area.value().is_empty()) {
            storage::draft(DRAFT_KEY).inspect(|draft| area.set_value(&draft.text));
        }
        save();
    });
    view! {
        <label>
            <h2>"First message, if you like"</h2>
            <textarea
                node_ref=area
                class="field"
                name=field!(StartSession.text)
                rows="4"
                // For the launcher `shell`, the message is a command, which must not be corrected.
                autocapitalize="none"
                {..no_autocorrect()}
                inner_html=markup
                on:input=move |_| save()
            ></textarea>
            <small>"It is sent once the agent is ready. You answer any trust dialog yourself."</small>
        </label>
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
    is_refused.then(|| view! { <FirstMessage /> }).into_any()
}
