//! A pane's tags, repository, ports, progress and last notification.

use std::time::Duration;

use leptos::prelude::*;
use model::{EventKind, Notice, Pane, Timestamp};

use super::{age, icon};
use crate::{route::Route, state::State};

/// After this long, a notification or a bell is only in the pane's menu.
const NEWS: Duration = Duration::from_secs(60 * 60);

/// With `whole`, also the last event and the way to the pane's team.
#[component]
pub fn Metadata(pane: RwSignal<Pane>, whole: bool) -> impl IntoView {
    let now = State::get().board.now;
    let is_news = move |time: Timestamp| now.get().since(time) < NEWS;
    let chips = move || {
        let pane = pane.read();
        // The first tag is the name of any pane but a teammate.
        let tags = pane.tags.iter().skip(usize::from(pane.lead().is_none()));
        let mut chips: Vec<_> = tags.map(|tag| chip("hash", tag)).collect();
        if let Some(git) = &pane.git {
            chips.push(chip("branch", &git.branch));
            chips.extend(git.dirty.then(|| chip("pencil", "changed")));
        }
        chips.extend(pane.ports.iter().map(|port| chip("port", &format!(":{port}"))));
        let last = pane.events.iter().rfind(|event| whole || event.kind == EventKind::Bell);
        chips.extend(last.filter(|event| is_news(event.time)).map(|event| {
            let name = if event.kind == EventKind::Bell { "bell" } else { "clock" };
            chip(name, &format!("{} · {}", event.text, age(now.get(), event.time)))
        }));
        chips
    };
    let team = move || {
        let lead = pane.read().team.as_ref().filter(|_| whole)?.lead.clone();
        Some(view! { <a class="chip" href=Route::Team(lead).path()>{icon("team")} "Team"</a> })
    };
    let progress = move || {
        let progress = pane.read().progress.clone()?;
        let share = progress.percent.map(|percent| format!("{percent}%")).unwrap_or_default();
        Some(bar(progress.label, share, progress.percent.map(|percent| (percent.into(), 100))))
    };
    let news = move || {
        let news = pane.read().notice.clone().filter(|notice| is_news(notice.time))?;
        Some(notice(news, now.get()))
    };
    view! {
        <div class="metadata">
            <p class="chips">{team} {chips}</p>
            {progress}
            {news}
        </div>
    }
    .into_any()
}

fn chip(name: &'static str, text: &str) -> AnyView {
    view! { <span class="chip">{icon(name)} <bdi>{text.to_owned()}</bdi></span> }.into_any()
}

/// A progress bar. `amount` is how much is done, and of how much.
pub fn bar(label: String, share: String, amount: Option<(u16, u16)>) -> AnyView {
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

pub fn notice(Notice { title, subtitle, body, time, .. }: Notice, now: Timestamp) -> AnyView {
    view! {
        <div class="news">
            {icon("bell")}
            <p><b>{title}</b> " " <span>{subtitle}</span> <span class="body">{body}</span></p>
            <span class="age">{age(now, time)}</span>
        </div>
    }
    .into_any()
}
