//! One pane in the list.

use leptos::{html::H3, prelude::*};
use model::{Pane, age};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::{
    components::{
        Metadata, PaneName, Placement, PromptPanel, Scheduled, ShortReceipt, StatusLine,
        TeamSummary, condensed, program, status_word,
    },
    display::Icon,
    state::{Entry, use_app_state},
    urls::team_page,
};

#[component]
pub fn Card(entry: Entry) -> impl IntoView {
    let (pane, activity) = (RwSignal::from(entry.pane), entry.activity);
    let preview = Memo::new(move |_| {
        let activity = activity.read();
        let lines = activity.preview.iter().filter(|line| !line.trim().is_empty());
        lines.map(|line| condensed(line)).collect::<Vec<_>>().join("\n")
    });
    // The preview is hidden when it adds nothing: beside an agent's receipt or prompt, or beside a
    // prompt that quotes the last lines. Any other program keeps its preview box while it runs, so
    // that new output moves nothing.
    let hides_preview = Memo::new(move |_| {
        let pane = pane.read();
        match pane.agent {
            Some(_) => {
                pane.last_turn.is_some() && pane.conversation.is_some()
                    || pane.prompt.is_some()
                    || preview.read().is_empty()
            }
            None => pane.prompt.as_ref().is_some_and(|prompt| prompt.detail.is_some()),
        }
    });
    let leads_team =
        Memo::new(move |_| pane.with(|pane| pane.team.is_some() && pane.lead().is_none()));
    view! {
        <article class="card" data-status=move || pane.read().team_status().as_str()>
            <header>
                <Title pane />
                <bdi class="tag program">{move || program(&pane.read())}</bdi>
            </header>
            <StatusLine pane for_team=true />
            <Metadata pane />
            <Show when=move || leads_team.get()><TeamSummary lead=pane /></Show>
            <ShortReceipt pane />
            <div class="preview" hidden=move || hides_preview.get()>
                <pre>{move || preview.get()}</pre>
            </div>
            <PromptPanel pane placement=Placement::Card />
            <Scheduled pane />
        </article>
    }
    .into_any()
}

/// A pane where nothing is happening: its last line, and how long ago that was.
#[component]
pub fn QuietRow(entry: Entry) -> impl IntoView {
    let now = use_app_state().board.now;
    let (pane, activity) = (RwSignal::from(entry.pane), RwSignal::from(entry.activity));
    let last_line = move || {
        let pane = pane.read();
        if let Some(turn) = &pane.last_turn {
            let (place, summary) = (pane.place(), turn.summary());
            let done = [&summary, &turn.answer].into_iter().find(|text| !text.is_empty());
            return Some(done.map_or_else(|| place.to_owned(), |done| format!("{place} · {done}")));
        }
        let activity = activity.read();
        activity.preview.iter().rfind(|line| !line.trim().is_empty()).map(|line| condensed(line))
    };
    view! {
        <article class="row" data-status=move || pane.read().team_status().as_str()>
            <Icon name="status" />
            <span class="unseen">{move || status_word(pane.read().team_status())}</span>
            <Title pane />
            <bdi class="last-line">{last_line}</bdi>
            {move || pane.read().muted.then(|| view! { <span class="tag">"Muted"</span> })}
            <span class="age">{move || age(now.get(), activity.read().at)}</span>
        </article>
    }
    .into_any()
}

/// The pane's name, as a link that the style sheet stretches over the whole card or row.
#[component]
fn Title(pane: RwSignal<Pane>) -> impl IntoView {
    let (open_pane, heading) = (use_app_state().open_pane, NodeRef::<H3>::new());
    let is_open = Memo::new(move |_| open_pane.read().as_ref() == Some(&pane.read_untracked().id));
    // The list scrolls to the open pane, which the keyboard may have moved to.
    Effect::new(move || {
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
