//! How a pane is named and described.

use leptos::prelude::*;
use model::{Pane, Status, Timestamp};

use super::icon;
use crate::state::State;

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
    pane.agent.map_or_else(|| pane.command.clone(), |agent| agent.name().into())
}

/// The time since `then`, in its largest unit. Seconds would only make the page restless.
pub fn age(now: Timestamp, then: Timestamp) -> String {
    match now.since(then).as_secs() / 60 {
        0 => "now".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..2880 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

/// What a pane is called in place of its session: its name as a teammate, or its first tag.
fn nickname(pane: &Pane) -> Option<&String> {
    let teammate = pane.lead().and(pane.team.as_ref());
    teammate.map(|team| &team.member).or(pane.tags.first())
}

/// Session and window, as in tmux's status line, after the machine if there are several.
#[component]
pub fn PaneName(pane: RwSignal<Pane>) -> impl IntoView {
    let window = move || {
        let Pane { window_index, pane_index, window_name, .. } = &*pane.read();
        let session = pane.with(|it| nickname(it).map(|_| format!("{} ", it.session)));
        let session = session.unwrap_or_default();
        match pane_index.as_str() {
            "0" => format!("{session}{window_index}:{window_name}"),
            _ => format!("{session}{window_index}.{pane_index}:{window_name}"),
        }
    };
    let machines = State::get().board.machines;
    let machine = move || {
        let name = (!machines.read().is_empty()).then(|| pane.read().machine.clone())?;
        Some(view! { <bdi class="machine">{name}</bdi> " " })
    };
    view! {
        {machine}
        <bdi class="session">{move || pane.with(|it| nickname(it).unwrap_or(&it.session).clone())}</bdi>
        " "
        <bdi class="window">{window}</bdi>
    }
    .into_any()
}

/// The status by shape and word, with its reason and age.
#[component]
pub fn StatusLine(
    pane: RwSignal<Pane>,
    /// Whether a lead stands for its team.
    #[prop(optional)]
    listed: bool,
) -> impl IntoView {
    let now = State::get().board.now;
    let status = move || pane.with(|pane| if listed { pane.standing() } else { pane.status });
    let reason = move || match pane.read() {
        pane if pane.status == status() => pane.reason.clone(),
        _ => "in a teammate's pane".to_owned(),
    };
    view! {
        <p class="status-line">
            <b class="status">{icon("status")} {move || status_word(status())}</b>
            {move || pane.read().question.then(|| view! { <b class="tag question">"Question"</b> })}
            <bdi class="reason">{reason}</bdi>
            <span class="age">{move || age(now.get(), pane.read().since)}</span>
        </p>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_given_in_its_largest_unit() {
        let after = |seconds: u64| age(Timestamp(seconds * 1000), Timestamp(0));
        let ages = [59, 60, 3599, 3600, 47 * 3600, 48 * 3600].map(after);
        assert_eq!(ages, ["now", "1m", "59m", "1h", "47h", "2d"]);
        assert_eq!(age(Timestamp(0), Timestamp(90_000)), "now");
    }
}
