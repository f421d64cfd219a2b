//! A Claude Code team's members and tasks, for its row and its page.

use leptos::prelude::*;
use model::{Pane, PaneId, Status};

use super::{Placement, ProgressBar, PromptPanel, Scheduled, StatusBadge};
use crate::{
    reactive::{live, memo},
    state::{Entry, use_app_state},
};

/// The lead's pane, and then its teammates'.
pub fn use_team_members(lead: Signal<Option<PaneId>>) -> Memo<Vec<Entry>> {
    let board = use_app_state().board;
    memo(move || {
        board.recount.track();
        let Some(lead) = lead.get() else { return Vec::new() };
        let follows = |entry: &&Entry| entry.pane.read_untracked().lead() == Some(&lead);
        let mut members = Vec::from_iter(board.find(&lead));
        members.extend(board.entries.read_untracked().iter().filter(follows).cloned());
        members
    })
}

/// Each member with its status, and the tasks. A teammate that has a dialog of its own, such as at
/// its start, is answered here too, and its scheduled replies are listed.
#[component]
pub fn TeamSummary(lead: RwSignal<Pane>) -> impl IntoView {
    let members = use_team_members(Signal::stored(Some(lead.read_untracked().id.clone())));
    let row = |entry: &Entry| {
        let pane = entry.pane.read();
        let (team, status) = (pane.team.clone()?, Some(pane.status));
        Some(view! { <MemberRow name=team.member color=team.color status /> })
    };
    view! {
        <ul class="team-members" aria-label="Team">
            {live(move || members.read().iter().map(row).collect_view())}
            <InProcessMembers lead />
        </ul>
        <TaskProgress lead />
        <For each=move || members.get().into_iter().skip(1) key=|entry| entry.key let:entry>
            <PromptPanel pane=RwSignal::from(entry.pane.clone()) placement=Placement::Row />
            <Scheduled
                pane=RwSignal::from(entry.pane.clone())
                place=format!("To {}", entry.pane.read_untracked().name())
            />
        </For>
    }
    .into_any()
}

/// The teammates that run in the lead's own process, and so have no pane.
#[component]
pub fn InProcessMembers(lead: RwSignal<Pane>) -> impl IntoView {
    let rows = move || {
        let teammates = lead.read().team.clone().into_iter().flat_map(|team| team.in_process);
        teammates
            .map(|member| view! { <MemberRow name=member.name color=member.color status=member.status /> })
            .collect_view()
    };
    live(rows)
}

#[component]
pub fn TaskProgress(lead: RwSignal<Pane>) -> impl IntoView {
    let bar = move || {
        let (done, all) = lead.read().team.as_ref()?.tasks?;
        let (label, share) = ("Tasks".to_owned(), format!("{done} of {all}"));
        Some(view! { <ProgressBar label share amount=Some((done, all)) /> })
    };
    live(bar)
}

#[component]
fn MemberRow(name: String, color: String, status: Option<Status>) -> impl IntoView {
    view! {
        <li data-status=status.map(Status::as_str)>
            <bdi class="member" data-color=color>{name}</bdi>
            {status.map(|status| view! { <StatusBadge status /> })}
        </li>
    }
    .into_any()
}
