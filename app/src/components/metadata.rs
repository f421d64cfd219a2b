//! A pane's tags, repository, ports, progress and last notification.

use std::time::Duration;

use leptos::prelude::*;
use model::{EventKind, Notice, Pane, Timestamp, age};

use super::labels::is_named_by_transcript;
use crate::{
    display::{Icon, low_context},
    state::use_app_state,
    urls::team_page,
};

/// After this long, a notification or a bell is only in the pane's menu.
const RECENT: Duration = Duration::from_secs(60 * 60);

#[component]
pub fn Metadata(
    pane: RwSignal<Pane>,
    /// Whether to show the last event too, and a link to the pane's team.
    #[prop(optional)]
    detailed: bool,
) -> impl IntoView {
    let now = use_app_state().board.now;
    let is_recent = move |time: Timestamp| now.get().since(time) < RECENT;
    let chips = move || {
        let pane = pane.read();
        // The first tag is the name of any pane but a teammate.
        let tags = pane.tags.iter().skip(usize::from(pane.lead().is_none()));
        let mut chips: Vec<_> = tags.map(|tag| chip("hash", tag)).collect();
        if pane.agent.is_some() && pane.name() != pane.place() {
            let (class, place) =
                (is_named_by_transcript(&pane).then_some("session"), pane.place().to_owned());
            let place = view! { <span class="chip"><Icon name="folder" /> <bdi class=class>{place}</bdi></span> };
            chips.insert(0, place.into_any());
        }
        if let Some(git) = &pane.git {
            chips.push(chip("branch", &git.branch));
            // The last turn's receipt already lists what has changed.
            let is_worth_saying = git.dirty && pane.last_turn.is_none();
            chips.extend(is_worth_saying.then(|| chip("pencil", "changed")));
        }
        // The pane's own page has the whole list.
        chips.extend(pane.step.iter().filter(|_| !detailed).map(|step| chip("list", step)));
        let ports = pane.ports.iter().filter(|port| !pane.agent_ports.contains(port));
        chips.extend(ports.map(|port| chip("port", &format!(":{port}"))));
        chips.extend(low_context(&pane).map(|words| chip("warning", &words)));
        let last = pane
            .events
            .iter()
            .rfind(|event| detailed && pane.agent.is_none() || event.kind == EventKind::Bell);
        chips.extend(last.filter(|event| is_recent(event.time)).map(|event| {
            let name = if event.kind == EventKind::Bell { "bell" } else { "clock" };
            chip(name, &format!("{} · {}", event.text, age(now.get(), event.time)))
        }));
        chips
    };
    let team = move || {
        let lead = pane.read().team.as_ref().filter(|_| detailed)?.lead.clone();
        Some(view! { <a class="chip" href=team_page(&lead)><Icon name="team" /> "Team"</a> })
    };
    let progress = move || {
        let progress = pane.read().progress.clone()?;
        let share = progress.percent.map(|percent| format!("{percent}%")).unwrap_or_default();
        let amount = progress.percent.map(|percent| (percent.into(), 100));
        Some(view! { <ProgressBar label=progress.label share amount /> })
    };
    let notification = move || {
        let notification = pane.read().notice.clone().filter(|notice| is_recent(notice.time))?;
        Some(view! { <LastNotification notification /> })
    };
    view! {
        <div class="metadata">
            <p class="chips">{team} {chips}</p>
            {progress}
            {notification}
        </div>
    }
    .into_any()
}

fn chip(name: &'static str, text: &str) -> AnyView {
    view! { <span class="chip"><Icon name /> <bdi>{text.to_owned()}</bdi></span> }.into_any()
}

#[component]
pub fn ProgressBar(
    label: String,
    /// The amount in words.
    share: String,
    /// How much is done, and of how much. Without an amount, the bar only shows that work goes on.
    amount: Option<(u16, u16)>,
) -> impl IntoView {
    let (done, all) = amount.map(|(done, all)| (done.to_string(), all.to_string())).unzip();
    view! {
        <label class="bar">
            <bdi>{label}</bdi>
            <progress value=done max=all></progress>
            <span>{share}</span>
        </label>
    }
    .into_any()
}

/// The last notification that a pane's program sent.
#[component]
pub fn LastNotification(notification: Notice) -> impl IntoView {
    let (Notice { title, subtitle, body, time, .. }, now) =
        (notification, use_app_state().board.now);
    view! {
        <div class="news">
            <Icon name="bell" />
            <p><b>{title}</b> " " <span>{subtitle}</span> <span class="body">{body}</span></p>
            <span class="age">{move || age(now.get(), time)}</span>
        </div>
    }
    .into_any()
}
