//! One pane in the list.

use leptos::{html::H3, prelude::*};
use model::{Pane, Status, Turn, age};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::{
    components::{
        Notes, PaneName, Placement, PromptPanel, Scheduled, StatusLine, TeamSummary, Under,
        condensed,
    },
    display::Icon,
    reactive::{When, effect, live, memo},
    state::{Entry, use_app_state},
    urls::team_page,
};

#[component]
pub fn Row(entry: Entry) -> impl IntoView {
    let now = use_app_state().board.now;
    let (pane, activity) = (RwSignal::from(entry.pane), RwSignal::from(entry.activity));
    let preview = memo(move || {
        let activity = activity.read();
        let lines = activity.preview.iter().filter(|line| !line.trim().is_empty());
        lines.map(|line| condensed(line)).collect::<Vec<_>>().join("\n")
    });
    // The preview is hidden when it adds nothing: beside an agent's words or prompt, or beside a
    // prompt that quotes the last lines. A running program keeps its preview, so that its first
    // output moves nothing.
    let hides_preview = memo(move || {
        let pane = pane.read();
        match (&pane.agent, &pane.prompt) {
            (Some(_), Some(_)) => true,
            (None, Some(prompt)) if prompt.detail.is_some() => true,
            (Some(_), None) if pane.last_turn.is_some() && pane.conversation.is_some() => true,
            _ => pane.status != Status::Running && preview.read().is_empty(),
        }
    });
    let lines = memo(move || last_turn_lines(&pane.read()));
    let line =
        |(class, text): (&'static str, String)| view! { <p class=class dir="auto">{text}</p> };
    let since = move || match pane.read().team_status() {
        Status::Idle => activity.read().at,
        _ => pane.read().since,
    };
    // Most rows of a long list have none of these parts, and so cost little to draw.
    let has_more = Memo::new(move |had: Option<&bool>| {
        let Pane { prompt, team, progress, notice, agent, scheduled, .. } = &*pane.read();
        let parts = [prompt.is_some(), team.is_some(), progress.is_some(), notice.is_some()];
        had == Some(&true) || agent.is_some() || !scheduled.is_empty() || parts.contains(&true)
    });
    view! {
        <article class="row" data-status=move || pane.read().team_status().as_str()>
            <header>
                <Icon name="status" />
                <Title pane />
                <b class="unread" hidden=move || !pane.read().unread><span class="unseen">{live(move || pane.read().unread.then_some("Unread"))}</span></b>
                <span class="age">{live(move || age(now.get(), since()))}</span>
            </header>
            <StatusLine pane under=Under::Row />
            {live(move || lines.get().into_iter().map(line).collect_view())}
            <div class="preview" hidden=move || hides_preview.get()>
                <pre>{live(move || preview.get())}</pre>
            </div>
            <When is=has_more><More pane /></When>
        </article>
    }
    .into_any()
}

#[component]
fn More(pane: RwSignal<Pane>) -> impl IntoView {
    let leads_team = move || pane.with(|pane| pane.team.is_some() && pane.lead().is_none());
    view! {
        <Notes pane />
        <When is=leads_team><TeamSummary lead=pane /></When>
        <PromptPanel pane placement=Placement::Row />
        <Scheduled pane />
    }
    .into_any()
}

/// What an agent is doing or has said, and its last turn's receipt: each line's class and words.
fn last_turn_lines(pane: &Pane) -> Vec<(&'static str, String)> {
    let Some(turn) = pane.last_turn.as_ref().filter(|_| pane.prompt.is_none()) else {
        return Vec::new();
    };
    let words = match pane.status {
        // The error that ended the turn is in the status line already.
        Status::Failed => None,
        Status::Running => pane.activity.as_ref().or(Some(&turn.answer)),
        _ => Some(&turn.answer),
    };
    let words = match words.filter(|words| !words.is_empty()) {
        Some(words) => ("words", words.clone()),
        None if turn.request == pane.name() => ("words", String::new()),
        None => ("words request", turn.request.clone()),
    };
    let summary = (if has_trouble(turn) { "summary trouble" } else { "summary" }, turn.summary());
    [words, summary].into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

fn has_trouble(turn: &Turn) -> bool {
    turn.failed_calls > 0 || turn.tests.iter().any(|run| run.passed == Some(false))
}

/// The pane's name, as a link that the style sheet stretches over the whole row.
#[component]
fn Title(pane: RwSignal<Pane>) -> impl IntoView {
    let (open_pane, heading) = (use_app_state().open_pane, NodeRef::<H3>::new());
    let is_open = memo(move || open_pane.read().as_ref() == Some(&pane.read_untracked().id));
    // The list scrolls to the open pane, which the keyboard may have moved to.
    effect(move || {
        if is_open.get() {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            heading.get().inspect(|heading| {
                heading.scroll_into_view_with_scroll_into_view_options(&options)
            });
        }
    });
    // A lead whose teammates have panes of their own opens the team's page.
    let href = move || match &*pane.read() {
        Pane { id, team: Some(team), .. } if team.lead == *id && team.in_process.is_empty() => {
            team_page(id)
        }
        pane => pane.id.page(),
    };
    view! {
        <h3 node_ref=heading>
            <a href=href aria-current=move || is_open.get().then_some("page")><PaneName pane /></a>
        </h3>
    }
    .into_any()
}
