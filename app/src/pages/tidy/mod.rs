//! Kills several sessions: a list to tick, and then one confirmation that shows what runs in them.
//!
//! Neither the list nor the confirmation follows the live socket. What is killed must be what the
//! person has read.

mod confirmation;
mod tags;
mod worktrees;

use leptos::prelude::*;
use leptos_router::components::Form;
use model::{Pane, age, distinct, session_label};

use self::{confirmation::Confirmation, tags::tags, worktrees::Worktrees};
use crate::{
    api::{
        self,
        sessions::{SessionSummary, list_sessions},
    },
    components::{Loaded, Section, StatusBadge, SubPage, program},
    reactive::{live, memo},
    state::use_app_state,
    urls::{use_query_string, with_query},
};

/// The query parameter that holds the key of each session to confirm.
const SELECTED: &str = "session";
/// The query parameter that holds the key of each session that is ticked when the list opens.
const TICKED: &str = "ticked";

#[component]
pub fn TidyPage() -> impl IntoView {
    let query = use_query_string();
    let selected = memo(move || query.read().get_all(SELECTED));
    // The browser's Back leads to an address without ticks, so the last ticks are remembered too.
    let ticked = Memo::new(move |before: Option<&Vec<String>>| {
        let now = [selected.get(), query.read().get_all(TICKED)].concat();
        if now.is_empty() { before.cloned().unwrap_or_default() } else { now }
    });
    let sessions = api::resource(move || selected.get(), list_sessions);
    let is_list = memo(move || selected.read().is_empty());
    let list_page = move || {
        let ticked = ticked.get();
        with_query("/tidy", &ticked.iter().map(|key| (TICKED, key.as_str())).collect::<Vec<_>>())
    };
    let title = move || if is_list.get() { "Tidy up sessions" } else { "Kill these sessions?" };
    let back = move || if is_list.get() { "/".to_owned() } else { list_page() };
    let content = move |sessions: Vec<SessionSummary>| match (is_list.get(), sessions.is_empty()) {
        (true, true) => view! { <p class="hint">"There are no sessions."</p> }.into_any(),
        (true, false) => view! { <SessionList sessions ticked=ticked.get() /> }.into_any(),
        (false, false) => view! { <Confirmation sessions list_page=list_page() /> }.into_any(),
        // The person has come Back to the confirmation.
        (false, true) => view! {
            <p role="status">"Those sessions have ended."</p>
            <a class="button" href="/tidy">"Show the other sessions"</a>
        }
        .into_any(),
    };
    view! {
        <SubPage title=Signal::derive(title) back=Signal::derive(back) class="settings sessions">
            <Loaded resource=sessions view=content />
            {live(move || is_list.get().then(|| view! { <Worktrees /> }))}
        </SubPage>
    }
    .into_any()
}

#[component]
fn SessionList(sessions: Vec<SessionSummary>, ticked: Vec<String>) -> impl IntoView {
    let now = use_app_state().board.now.get_untracked();
    let row = move |session: SessionSummary| {
        let programs = session.panes.iter().map(program).collect::<Vec<_>>().join(", ");
        let place = Some(session.place.clone()).filter(|place| *place != session.title);
        let quiet = Some(age(now, session.last_output())).filter(|age| age != "now");
        let facts = [place, Some(programs), quiet.map(|age| format!("quiet for {age}"))];
        let note =
            facts.into_iter().flatten().collect::<Vec<_>>().join(" · ") + &tags(&session.panes);
        let others = distinct(
            session
                .panes
                .iter()
                .flat_map(Pane::sessions)
                .filter(|name| **name != session.session)
                .map(|name| session_label(name)),
        );
        let shared = (!others.is_empty())
            .then(|| view! { <small>{format!("Shares panes with {}", others.join(", "))}</small> });
        let urgency = |pane: &&Pane| (!SessionSummary::is_busy(pane), pane.status);
        let status = session.panes.iter().min_by_key(urgency).map(|pane| pane.status);
        let checked = ticked
            .iter()
            .any(|key| SessionSummary::identity(key) == SessionSummary::identity(&session.key));
        view! {
            <label class="setting">
                <input type="checkbox" name=SELECTED value=session.key checked=checked />
                <span><bdi class="title">{session.title}</bdi> " " <small>{note}</small> {shared}</span>
                {status.map(|status| view! { <StatusBadge status /> })}
            </label>
        }
    };
    view! {
        <Form action="/tidy">
            <Section title="Longest quiet first">{sessions.into_iter().map(row).collect_view()}</Section>
            <div class="form-actions"><button class="button danger">"Kill selected…"</button></div>
        </Form>
    }
    .into_any()
}
