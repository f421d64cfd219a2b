//! The form that starts a task, and the past conversations below it.

use leptos::{
    ev::KeyboardEvent,
    html::{Button, Select},
    prelude::*,
    task::spawn_local,
};
use leptos_router::hooks::use_navigate;
use wasm_bindgen::JsCast;
use web_sys::{FormData, HtmlInputElement, HtmlSelectElement};

use super::{
    advanced::Advanced,
    agent::{AgentList, AgentOptions, PermissionsNote},
    choices::Choices,
    folders::{FolderList, folder_name},
    message::{DRAFT_KEY, FirstMessage},
    picked::Picked,
    place::{PlaceList, PlaceNote},
};
use crate::{
    api::{
        field,
        sessions::{ANOTHER_FOLDER, StartSession, TaskForm, chosen_launcher, read_task_form},
        with_timeout,
    },
    browser::storage,
    components::{FormAction, Keyed, Section, ServerForm, is_composing},
    display::Icon,
    pages::resume::ConversationRow,
    reactive::{effect, memo},
    state::use_app_state,
    urls::with_query,
};

#[component]
pub fn NewTask(picked: Picked, form: TaskForm) -> impl IntoView {
    let (navigate, on_page) = (use_navigate(), StoredValue::new(()));
    let start = FormAction::on_success::<StartSession>(move |page| {
        storage::save_draft(DRAFT_KEY, "", "");
        if !on_page.is_disposed() {
            navigate(&page, Default::default());
        }
    });
    let (machine, choices) = (form.machine.clone(), Choices::new(picked, form));
    let (folders, agents) = (NodeRef::<Select>::new(), NodeRef::<Select>::new());
    let (button, loading) = (NodeRef::<Button>::new(), RwSignal::new(None));
    let follow_folder = folder_follower(choices, loading);
    let follow = Callback::new(move |()| {
        agents.get_untracked().inspect(|list| follow_fields(choices, list));
        folders.get_untracked().map(&follow_folder);
    });
    // A field may have been changed before the wasm had loaded.
    effect(move || untrack(|| follow.run(())));
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !is_composing(&event)
        {
            event.prevent_default();
            button.get_untracked().inspect(|button| button.click());
        }
    };
    let folder = memo(move || Some(choices.form.read().places.folder.clone()));
    let is_loading = move || loading.read().is_some();
    let placeholder = move || match choices.launcher() {
        Some(launcher) if launcher.command.is_empty() => "A command to run, if you like".to_owned(),
        launcher => {
            let agent = launcher.and_then(|launcher| launcher.agent_name);
            format!("What should {} do?", agent.as_deref().unwrap_or("the agent"))
        }
    };
    view! {
        <div on:change=move |_| follow.run(()) on:keydown=on_key>
            <ServerForm action=start class="new-task" draft_key=DRAFT_KEY enabled=Signal::derive(move || !is_loading())>
                <input type="hidden" name=field!(StartSession.machine) value=machine />
                <input type="hidden" name=field!(StartSession.shown_path) value=folder />
                <input type="hidden" name=field!(StartSession.shown_launcher) value=choices.launcher />
                <div class="task-box">
                    <FirstMessage placeholder=Signal::derive(placeholder) />
                    <div class="task-choices">
                        <FolderList choices list=folders />
                        <AgentList choices list=agents />
                        <Keyed key=folder><PlaceList choices /></Keyed>
                        <Keyed key=Signal::derive(move || Some(choices.launcher.get()))><AgentOptions choices /></Keyed>
                    </div>
                    <p class="task-notes" aria-live="polite"><PlaceNote choices /> " " <PermissionsNote choices /></p>
                    <button node_ref=button class="button main" disabled=is_loading>"Start"</button>
                </div>
                <Advanced choices folder />
            </ServerForm>
        </div>
        <Keyed key=folder><OrResume form=choices.form.get_untracked() /></Keyed>
    }
    .into_any()
}

/// Brings `choices` up to date with the form that has the list of `agents`.
fn follow_fields(choices: Choices, agents: &HtmlSelectElement) {
    let Some(form) = agents.form() else { return };
    let Ok(fields) = FormData::new_with_form(&form) else { return };
    let text = |name| fields.get(name).as_string();
    for (signal, name) in [
        (choices.mode, field!(StartSession.mode)),
        (choices.model, field!(StartSession.model)),
        (choices.place, field!(StartSession.worktree)),
        (choices.base, field!(StartSession.base)),
    ] {
        signal.set(text(name).unwrap_or_default());
    }
    let shown = choices.launcher.get_untracked();
    let launcher = chosen_launcher(&shown, agents.value(), text(field!(StartSession.command)));
    if launcher != shown {
        agents.set_value(&launcher);
        if let Ok(Some(command)) = form.query_selector("[type=radio]:checked") {
            let command: HtmlInputElement = command.unchecked_into();
            command.set_checked(command.value() == launcher);
        }
        choices.set_launcher(launcher);
    }
}

/// Returns a function that loads the folder which a list shows. `loading` has that folder meanwhile.
fn folder_follower(
    choices: Choices,
    loading: RwSignal<Option<String>>,
) -> impl Fn(HtmlSelectElement) + Send + Sync + 'static {
    let (navigate, notice) = (use_navigate(), use_app_state().notice);
    move |list| {
        let TaskForm { machine, places, .. } = choices.form.get_untracked();
        let wanted = list.value();
        loading.set(Some(wanted.clone()).filter(|wanted| *wanted != places.folder));
        if wanted == ANOTHER_FOLDER {
            navigate(&untrack(|| choices.browse_link()), Default::default());
        } else if wanted != places.folder {
            spawn_local(async move {
                let read = with_timeout(read_task_form(machine, Some(wanted.clone()), false)).await;
                if loading.try_get_untracked() != Some(Some(wanted)) {
                    return;
                }
                loading.set(None);
                match read.map_err(|error| error.message) {
                    Err(problem) | Ok(TaskForm { problem: Some(problem), .. }) => {
                        list.set_value(&places.folder);
                        notice.set(Some(problem));
                    }
                    Ok(form) => {
                        choices.picked.update_value(|picked| {
                            (picked.place, picked.worktree, picked.base) = (None, None, None);
                        });
                        choices.set_folder(form);
                    }
                }
            });
        }
    }
}

#[component]
fn OrResume(form: TaskForm) -> impl IntoView {
    let TaskForm { machine, places, past, .. } = form;
    let on = machine.as_deref().unwrap_or_default();
    let all = with_query("/resume", &[("machine", on), ("path", &places.folder)]);
    let label = format!("All conversations in {}", folder_name(&places.folder));
    let row = |conversation| {
        view! { <ConversationRow conversation machine=machine.clone() path=places.folder.clone() /> }
    };
    let rows = past.into_iter().map(row).collect_view();
    view! {
        <Section title="Or resume">
            {rows}
            <a class="setting link" href=all><Icon name="search" /> <span>{label}</span></a>
        </Section>
    }
    .into_any()
}
