//! One pane in the list.

use leptos::prelude::*;

use crate::{
    pane::line::condensed,
    parts::{Metadata, PaneName, StatusLine, age, icon, program, status_word},
    prompt::{Place, PromptPanel},
    state::{Entry, State},
    team::{self, Crew},
};

/// Marks the link to the open pane, for screen readers and the style sheet.
fn current(entry: &Entry) -> impl Fn() -> Option<&'static str> + use<> {
    let (state, id) = (State::get(), entry.id.clone());
    move || (state.open_pane().as_ref() == Some(&id)).then_some("page")
}

#[component]
pub fn Card(entry: Entry) -> impl IntoView {
    let current = current(&entry);
    let (pane, activity) = (RwSignal::from(entry.pane), entry.activity);
    let preview = move || {
        let activity = activity.read();
        let lines = activity.preview.iter().filter(|line| !line.trim().is_empty());
        lines.map(|line| condensed(line)).collect::<Vec<_>>().join("\n")
    };
    // An agent's prompt says all that its last lines would, and so does any that quotes them.
    let told = move || {
        let pane = pane.read();
        pane.prompt.as_ref().is_some_and(|prompt| pane.agent.is_some() || prompt.detail.is_some())
    };
    view! {
        <article class="card" data-status=move || pane.read().standing().as_str()>
            <header>
                <h3><a href=move || team::link(&pane.read()) aria-current=current><PaneName pane /></a></h3>
                <bdi class="tag program">{move || program(&pane.read())}</bdi>
            </header>
            <StatusLine pane listed=true />
            <Metadata pane whole=false />
            <Crew pane />
            <div class="preview" hidden=told>
                <pre>{preview}</pre>
            </div>
            <PromptPanel pane place=Place::Card />
        </article>
    }
    .into_any()
}

/// A pane where nothing is happening: its last line, and how long ago that was.
#[component]
pub fn QuietRow(entry: Entry) -> impl IntoView {
    let (current, now) = (current(&entry), State::get().board.now);
    let (pane, activity) = (RwSignal::from(entry.pane), RwSignal::from(entry.activity));
    let last_line = move || {
        let activity = activity.read();
        activity.preview.iter().rfind(|line| !line.trim().is_empty()).map(|line| condensed(line))
    };
    view! {
        <article class="row" data-status=move || pane.read().standing().as_str()>
            {icon("status")}
            <span class="unseen">{move || status_word(pane.read().standing())}</span>
            <h3><a href=move || team::link(&pane.read()) aria-current=current><PaneName pane /></a></h3>
            <bdi class="last-line">{last_line}</bdi>
            <span class="age">{move || age(now.get(), activity.read().at)}</span>
        </article>
    }
    .into_any()
}
