//! A Claude Code team: its members on the lead's card, and a page with all their splits.

mod page;

use leptos::prelude::*;
use model::{Pane, PaneId, Status};

pub use self::page::TeamPage;
use crate::{
    parts::{bar, icon, status_word},
    prompt::{Place, PromptPanel},
    route::Route,
    state::{Entry, State},
};

/// Where a pane's card leads: to its team, if it is the lead of one with splits.
pub fn link(pane: &Pane) -> String {
    match &pane.team {
        Some(team) if team.lead == pane.id && team.in_process.is_empty() => {
            Route::Team(pane.id.clone()).path()
        }
        _ => pane.id.page(),
    }
}

/// The lead's pane, and then its teammates'.
fn members(lead: PaneId) -> Memo<Vec<Entry>> {
    let board = State::get().board;
    Memo::new(move |_| {
        board.tally.track();
        let follows = |entry: &&Entry| entry.pane.read_untracked().lead() == Some(&lead);
        let mut members = Vec::from_iter(board.find(&lead));
        members.extend(board.entries.read_untracked().iter().filter(follows).cloned());
        members
    })
}

/// Each member with its status, and the tasks. It is empty unless `pane` leads a team.
#[component]
pub fn Crew(pane: RwSignal<Pane>) -> impl IntoView {
    let leads = Memo::new(move |_| pane.with(|pane| pane.team.is_some() && pane.lead().is_none()));
    let crew = move || {
        let members = members(pane.read_untracked().id.clone());
        let row = |entry: &Entry| {
            let pane = entry.pane.read();
            pane.team.as_ref().map(|team| member(&team.member, &team.color, Some(pane.status)))
        };
        // One that has a dialog of its own, such as at its start, is answered there.
        let prompt = |entry: Entry| {
            view! { <PromptPanel pane=RwSignal::from(entry.pane) place=Place::Card /> }
        };
        view! {
            <ul class="crew" aria-label="Team">
                {move || members.read().iter().map(row).collect_view()}
                {move || in_process(&pane.read())}
            </ul>
            {move || tasks(&pane.read())}
            <For each=move || members.get().into_iter().skip(1) key=|it| it.uid.clone() children=prompt />
        }
        .into_any()
    };
    crate::parts::anew(move || leads.get().then(String::new), crew)
}

fn in_process(lead: &Pane) -> Vec<AnyView> {
    let mates = lead.team.iter().flat_map(|team| &team.in_process);
    mates.map(|mate| member(&mate.name, &mate.color, mate.status)).collect()
}

fn tasks(lead: &Pane) -> Option<AnyView> {
    let (done, all) = lead.team.as_ref()?.tasks?;
    Some(bar("Tasks".into(), format!("{done} of {all}"), Some((done, all))))
}

fn member(name: &str, color: &str, status: Option<Status>) -> AnyView {
    let word =
        |status| view! { <span class="status">{icon("status")} {status_word(status)}</span> };
    view! {
        <li data-status=status.map(Status::as_str)>
            <bdi class="member" data-color=color.to_owned()>{name.to_owned()}</bdi>
            {status.map(word)}
        </li>
    }
    .into_any()
}
