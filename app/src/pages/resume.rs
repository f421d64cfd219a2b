//! A folder's past conversations, each of which resumes in a tap.

use leptos::prelude::*;
use leptos_router::{components::Form, hooks::use_navigate};
use model::{PastConversation, PastConversations, age};

use crate::{
    api::{
        self, field,
        sessions::{StartSession, list_conversations},
    },
    components::{FormAction, Loaded, Section, ServerForm, SubPage},
    reactive::memo,
    state::use_app_state,
    urls::{use_query_string, with_query},
};

#[component]
pub fn ResumePage() -> impl IntoView {
    let query = use_query_string();
    let parameter = move |name| memo(move || query.read().get(name));
    let (machine, folder, search) = (parameter("machine"), parameter("path"), parameter("search"));
    let path = move || folder.get().unwrap_or_else(|| "~".to_owned());
    let resource = api::resource(
        move || (machine.get(), path(), search.get()),
        |(machine, path, search)| list_conversations(machine, path, search),
    );
    let back = move || {
        with_query("/new", &[("machine", &machine.get().unwrap_or_default()), ("path", &path())])
    };
    let content = move |PastConversations { conversations, more, .. }| {
        let hint = match (conversations.is_empty(), more, search.get().is_some()) {
            (_, true, _) => "There are older ones, which a narrower search may find.",
            (true, _, true) => "No conversation in this folder matches.",
            (true, _, false) => "No conversation was found in this folder.",
            (false, ..) => "It resumes in the mode that asks before it acts.",
        };
        let is_any = !conversations.is_empty();
        let row = |conversation| view! { <ConversationRow conversation machine=machine.get() path=path() /> };
        let rows = conversations.into_iter().map(row).collect_view();
        view! {
            {is_any.then(|| view! { <Section title=format!("In {}", path())>{rows}</Section> })}
            <p class="hint">{hint}</p>
        }
        .into_any()
    };
    view! {
        <SubPage title="Resume a conversation" back=Signal::derive(back) class="settings sessions">
            <Form action="/resume" replace=true attr:class="find" attr:role="search">
                <input type="hidden" name="machine" value=machine />
                <input type="hidden" name="path" value=path />
                <input class="field" type="search" name="search" value=search aria-label="Search conversations" placeholder="Title or first request" autocomplete="off" />
                <button class="button">"Search"</button>
            </Form>
            <Loaded resource view=content />
        </SubPage>
    }
    .into_any()
}

/// Resumes a conversation, or leads to the pane that has it open.
#[component]
pub(super) fn ConversationRow(
    conversation: PastConversation,
    machine: Option<String>,
    path: String,
) -> impl IntoView {
    let PastConversation { id, agent, agent_name, title, updated_at } = conversation;
    let (board, navigate, on_page) = (use_app_state().board, use_navigate(), StoredValue::new(()));
    let age = age(board.now.get_untracked(), updated_at);
    let about = move |note: String| {
        view! { <span><bdi class="title">{title}</bdi> " " <small>{note}</small></span> " " <span class="age">{age}</span> }
    };
    let open = board.entries.read_untracked().iter().find_map(|entry| {
        (entry.pane.read_untracked().conversation.as_ref() == Some(&id)).then(|| entry.id.page())
    });
    if let Some(page) = open {
        return view! { <a class="setting" href=page>{about(format!("{agent_name} · Open now"))}</a> }
            .into_any();
    }
    let action = FormAction::on_success::<StartSession>(move |page| {
        if !on_page.is_disposed() {
            navigate(&page, Default::default());
        }
    });
    view! {
        <ServerForm action>
            <input type="hidden" name=field!(StartSession.machine) value=machine />
            <input type="hidden" name=field!(StartSession.path) value=path />
            <input type="hidden" name=field!(StartSession.launcher) value=agent />
            <input type="hidden" name=field!(StartSession.resume) value=id />
            <button class="setting">{about(agent_name)}</button>
        </ServerForm>
    }
    .into_any()
}
