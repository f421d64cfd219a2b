//! How a pane is named and described.

use leptos::prelude::*;
use model::{Pane, Status};

use crate::{display::Icon, reactive::live, state::use_app_state};

pub fn status_word(status: Status) -> &'static str {
    match status {
        Status::Waiting => "Waiting",
        Status::Failed => "Failed",
        Status::Done => "Done",
        Status::Running => "Running",
        Status::Idle => "Idle",
    }
}

/// What people call the program in the pane.
pub fn program(pane: &Pane) -> String {
    pane.agent_name().unwrap_or(&pane.command).to_owned()
}

/// What a running agent is doing. The screen may be more current than the transcript, as when the
/// agent retries.
pub fn doing(pane: &Pane) -> String {
    pane.activity.as_ref().filter(|_| pane.reason == "working").unwrap_or(&pane.reason).clone()
}

/// An agent's task, or else the session and window as in tmux's status line. The machine comes
/// first if there are several.
#[component]
pub fn PaneName(pane: RwSignal<Pane>) -> impl IntoView {
    let board = use_app_state().board;
    let detail = move || {
        let pane = pane.read();
        let Pane { window_index, pane_index, window_name, session, .. } = &*pane;
        let session = if pane.name() == session { String::new() } else { format!("{session} ") };
        match pane_index.as_str() {
            // Only the pane's number tells two agents apart that have the same task in the same
            // place.
            _ if pane.agent.is_some() && board.has_namesake(&pane) => {
                format!("#{}", pane.id.number())
            }
            _ if pane.agent.is_some() => String::new(),
            "0" => format!("{session}{window_index}:{window_name}"),
            _ => format!("{session}{window_index}.{pane_index}:{window_name}"),
        }
    };
    let machine = move || {
        let name = (!board.machines.read().is_empty()).then(|| pane.read().machine.clone())?;
        Some(view! { <bdi class="machine">{name}</bdi> " " })
    };
    view! {
        {live(machine)}
        <bdi class=move || if pane.with(is_named_by_transcript) { "task" } else { "session" }>
            {live(move || pane.read().name().to_owned())}
        </bdi>
        " "
        <bdi class="window">{live(detail)}</bdi>
    }
    .into_any()
}

pub fn is_named_by_transcript(pane: &Pane) -> bool {
    pane.task.is_some() && pane.tags.is_empty() && pane.lead().is_none()
}

/// Shows a status as an icon, a colour and a word.
#[component]
pub fn StatusBadge(status: Status) -> impl IntoView {
    view! { <b class="status" data-status=status.as_str()><Icon name="status" /> {status_word(status)}</b> }
        .into_any()
}
