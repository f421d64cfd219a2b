//! A team's page: each member's split, live, where tmux has it, with its own prompt and reply box.

use leptos::prelude::*;
use model::{Line, Output, Pane, PaneId};

use super::{in_process, members, tasks};
use crate::{
    pane::{Dock, terminal::Terminal},
    parts::{PaneName, StatusLine, icon},
    state::{Entry, Scrollback, Split, State},
};

#[component]
pub fn TeamPage(lead: PaneId) -> impl IntoView {
    let members = members(lead);
    let of_lead = move |part: fn(&Pane) -> AnyView| {
        move || members.read().first().map(|lead| part(&lead.pane.read()))
    };
    let title = move || match members.read().first() {
        Some(lead) => view! { <PaneName pane=RwSignal::from(lead.pane.clone()) /> }.into_any(),
        None => "This team has ended".into_any(),
    };
    let class = move || if is_tiled(&members.read()) { "splits tiled" } else { "splits" };
    let split = |entry: Entry| view! { <Member entry /> };
    view! {
        <section class="pane team" aria-label="Team">
            <header class="pane-header">
                <a class="tool back" href="/" aria-label="All panes">{icon("back")}</a>
                <h2>{title}</h2>
                {of_lead(|lead| tasks(lead).into_any())}
            </header>
            <ul class="crew">{of_lead(|lead| in_process(lead).into_any())}</ul>
            <div class=class>
                <For each=move || members.get() key=|entry| entry.uid.clone() children=split />
            </div>
        </section>
    }
    .into_any()
}

/// A pane's cells with its border: left, top, right and bottom.
fn cells(pane: &Pane) -> Option<[u32; 4]> {
    let (left, top) = pane.team.as_ref()?.corner?;
    let [left, top, width, height] = [left, top, pane.width, pane.height].map(u32::from);
    Some([left, top, left + width + 1, top + height + 1])
}

/// Whether they all share a window, and none is zoomed over the others.
fn is_tiled(members: &[Entry]) -> bool {
    let all: Option<Vec<_>> = members.iter().map(|entry| cells(&entry.pane.read())).collect();
    let apart =
        |a: &[u32; 4], b: &[u32; 4]| a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1];
    all.is_some_and(|all| (0..all.len()).all(|at| all[..at].iter().all(|it| apart(it, &all[at]))))
}

#[component]
fn Member(entry: Entry) -> impl IntoView {
    let (state, id) = (State::get(), entry.id.clone());
    let lines =
        entry.activity.read_untracked().preview.iter().map(|line| Line::plain(line)).collect();
    let scrollback = RwSignal::new(Scrollback::new(Output { lines, ..Output::default() }));
    let following = RwSignal::new(true);
    // Under this split, these are the output that its terminal shows.
    provide_context(State { scrollback, following, ..state });
    Effect::new(move || {
        state.splits.write().push(Split { id: id.clone(), scrollback, following });
        on_cleanup(move || state.splits.write().retain(|split| split.scrollback != scrollback));
    });

    let (href, pane) = (entry.id.page(), RwSignal::from(entry.pane));
    let name = move || pane.read().team.as_ref().map_or("team-lead", |it| &it.member).to_owned();
    let color = move || pane.read().team.as_ref().map(|team| team.color.clone());
    let area = move || {
        let [left, top, right, bottom] = cells(&pane.read())?.map(|cell| cell + 1);
        Some(format!("--area:{top}/{left}/{bottom}/{right}"))
    };
    view! {
        <section class="teammate" aria-label=name style=area data-status=move || pane.read().status.as_str()>
            <a href=href>
                <bdi class="member" data-color=color>{name}</bdi>
                <StatusLine pane />
                {icon("back")}
            </a>
            <Terminal pane />
            <Dock pane />
        </section>
    }
    .into_any()
}
