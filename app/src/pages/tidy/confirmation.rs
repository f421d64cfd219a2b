//! What killing the ticked sessions will end.

use leptos::prelude::*;
use leptos_router::{NavigateOptions, hooks::use_navigate};
use model::{Pane, session_label};

use super::tags::tags;
use crate::{
    api::{
        field,
        sessions::{KillSessions, SessionSummary},
    },
    components::{FormAction, Section, ServerForm, StatusBadge, program},
};

#[component]
pub fn Confirmation(
    sessions: Vec<SessionSummary>,
    /// The address of the list, with these sessions ticked.
    list_page: String,
) -> impl IntoView {
    let (navigate, on_page, list) = (use_navigate(), StoredValue::new(()), list_page.clone());
    let kill = FormAction::on_result::<KillSessions>(move |_, result| match result {
        _ if on_page.is_disposed() => {}
        Ok(()) => navigate("/", Default::default()),
        // The person may try again, under the same request id.
        Err(error) if error.is_no_answer() => {}
        Err(_) => navigate(&list, NavigateOptions { replace: true, ..Default::default() }),
    });
    let label = match sessions.len() {
        1 => "Kill 1 session".to_owned(),
        count => format!("Kill {count} sessions"),
    };
    // A pane ends only with the last session that has it.
    let keeper = |pane: &Pane| {
        let is_killed = |name: &String| {
            sessions.iter().any(|killed| {
                killed.session == *name && killed.panes.iter().any(|own| own.id == pane.id)
            })
        };
        pane.sessions().find(|name| !is_killed(name)).map(|name| session_label(name).to_owned())
    };
    let pane_row = |pane: &Pane| {
        let (program, status, tags) =
            (program(pane), pane.status, tags(std::slice::from_ref(pane)));
        let (title, note) = match pane.task.clone().filter(|_| pane.agent.is_some()) {
            Some(task) => (task, format!("{program} · {} · {}{tags}", pane.reason, pane.path)),
            None => (program, format!("{} · {}{tags}", pane.reason, pane.path)),
        };
        let kept =
            keeper(pane).map(|name| view! { <small>{format!("Keeps running in {name}")}</small> });
        view! {
            <div class="setting">
                <span><bdi class="title">{title}</bdi> " " <small>{note}</small> {kept}</span>
                <StatusBadge status />
            </div>
        }
    };
    let section = |session: &SessionSummary| {
        let (key, title) = (session.key.clone(), session.place.clone());
        let rows = session.panes.iter().map(pane_row).collect_view();
        view! {
            <input type="hidden" name=field!(KillSessions.keys) value=key />
            <Section title>{rows}</Section>
        }
    };
    let sections = sessions.iter().map(section).collect_view();
    let warning = match sessions
        .iter()
        .flat_map(|session| &session.panes)
        .any(|pane| keeper(pane).is_some())
    {
        true => {
            "A pane that another session has too keeps running. The others end, which can't be undone."
        }
        false => "This ends the following, and can't be undone.",
    };
    view! {
        <ServerForm action=kill>
            <p>{warning}</p>
            {sections}
            <div class="form-actions">
                <a class="button" href=list_page>"Cancel"</a>
                <button class="button destroy">{label}</button>
            </div>
        </ServerForm>
    }
    .into_any()
}
