//! The one grey line below a pane's name: its status and the reason, and then where and what it is.

use leptos::prelude::*;
use model::{EventKind, Pane, Status, Timestamp, Turn, age};

use super::{
    labels::{is_named_by_transcript, program, status_word},
    notes::RECENT,
};
use crate::{
    display::low_context,
    reactive::{live, memo},
    state::use_app_state,
};

/// Where a status line stands, which decides how much it says.
#[derive(Clone, Copy, PartialEq)]
pub enum Under {
    /// In the list, where a lead has the status of its whole team.
    Row,
    Header,
    /// On a team's page, which says once what all members share.
    Teammate,
}

/// A part of the line: its class, and its words.
type Fact = (&'static str, String);

#[component]
pub fn StatusLine(pane: RwSignal<Pane>, under: Under) -> impl IntoView {
    let now = use_app_state().board.now;
    let facts = memo(move || facts(&pane.read(), under, now.get()));
    let fact = |(class, text): Fact| view! { <bdi class=class>{text}</bdi> " " };
    view! { <p class="status-line">{live(move || facts.get().into_iter().map(fact).collect_view())}</p> }
        .into_any()
}

fn facts(pane: &Pane, under: Under, now: Timestamp) -> Vec<Fact> {
    let status = if under == Under::Row { pane.team_status() } else { pane.status };
    let mut facts = Vec::new();
    let mut add =
        |class, text: &str| facts.extend((!text.is_empty()).then(|| (class, text.into())));
    add("status", status_word(status));
    let reason = reason(pane, status);
    // Such a reason continues the status's word.
    let continues = reason.starts_with("in ") || reason.starts_with("at ");
    add(if continues { "reason" } else { "reason apart" }, &reason);
    add("chip warning", if pane.question { "Question" } else { "" });
    if under == Under::Teammate {
        return facts;
    }
    if pane.agent.is_some() && pane.name() != pane.place() {
        add(if is_named_by_transcript(pane) { "chip session" } else { "chip" }, pane.place());
    }
    add("chip program", &program(pane));
    add("chip warning", &low_context(pane).unwrap_or_default());
    if let Some(git) = &pane.git {
        add("chip branch", &git.branch);
        // The last turn's receipt already lists what has changed.
        add("chip", if git.dirty && pane.last_turn.is_none() { "changed" } else { "" });
    }
    // The pane's own page has the whole list.
    add("chip", pane.step.as_deref().filter(|_| under == Under::Row).unwrap_or_default());
    // The first tag is the name of any pane but a teammate.
    for tag in pane.tags.iter().skip(usize::from(pane.lead().is_none())) {
        add("chip", &format!("#{tag}"));
    }
    for port in pane.ports.iter().filter(|port| !pane.agent_ports.contains(port)) {
        add("chip", &format!(":{port}"));
    }
    add("chip", if pane.muted { "Muted" } else { "" });
    let shows_any_event = under == Under::Header && pane.agent.is_none();
    let event = pane.events.iter().rfind(|event| shows_any_event || event.kind == EventKind::Bell);
    if let Some(event) = event.filter(|event| now.since(event.time) < RECENT) {
        let class = if event.kind == EventKind::Bell { "chip warning" } else { "chip" };
        add(class, &format!("{} · {}", event.text, age(now, event.time)));
    }
    facts
}

/// Why the pane has its status, unless the status or what is below the line says so already.
fn reason(pane: &Pane, status: Status) -> String {
    let is_asked = pane.prompt.as_ref().is_some_and(|prompt| !prompt.question.is_empty());
    match pane.reason.as_str() {
        _ if pane.status != status => "in a teammate's pane".to_owned(),
        _ if is_asked => String::new(),
        "working" => String::new(),
        "finished" => {
            let time = pane.last_turn.as_ref().and_then(Turn::duration);
            time.map(|time| format!("in {time}")).unwrap_or_default()
        }
        reason => reason.strip_prefix("finished; ").unwrap_or(reason).to_owned(),
    }
}
