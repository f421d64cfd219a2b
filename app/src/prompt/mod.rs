//! A prompt as buttons, on a card and on the pane's page.

mod answers;
mod guard;

use leptos::{html::Div, prelude::*};
use model::{Pane, Prompt};

pub use self::guard::MOMENT;
use self::{answers::Answers, guard::Guard};
use crate::{
    parts::{Aim, anew, icon},
    state::State,
};

/// A detail with more lines than this scrolls, and says how many it has.
const DETAIL_LINES: usize = 6;

/// Where a prompt is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Card,
    /// Above the reply box.
    Page,
}

/// The pane's prompt, whenever it has one.
#[component]
pub fn PromptPanel(pane: RwSignal<Pane>, place: Place) -> impl IntoView {
    // A showing keeps its id while its options are ticked at the desk, or come into view.
    let key = move || {
        let pane = pane.read();
        let prompt = pane.prompt.as_ref()?;
        let mut key = prompt.id.clone();
        for choice in &prompt.options {
            key.extend([if choice.checked { "\n+" } else { "\n-" }, &choice.label]);
        }
        Some(key)
    };
    anew(key, move || match pane.read().prompt.clone() {
        Some(prompt) => view! { <Showing pane prompt place /> }.into_any(),
        None => ().into_any(),
    })
}

/// One showing of one prompt. Its forms answer that showing and no other.
#[component]
fn Showing(pane: RwSignal<Pane>, prompt: Prompt, place: Place) -> impl IntoView {
    let state = State::get();
    let (guard, panel) = (Guard::new(), NodeRef::<Div>::new());
    if state.hydrated.get_untracked() {
        guard.raise();
    }
    if place == Place::Card {
        guard_moves(state, panel, guard);
    }
    let aim = Aim::at(&pane.read_untracked());
    let has_reply_box = place == Place::Page && pane.read_untracked().accepts_text;
    let about = Memo::new(move |_| {
        let pane = pane.read();
        pane.prompt.as_ref().map(|it| (it.question.clone(), it.detail.clone(), it.truncated))
    });
    let asker = move || {
        let name = pane.read().team.as_ref().map(|team| team.asker.clone())?;
        (!name.is_empty()).then(|| view! { <p class="asker">{name + " asks"}</p> })
    };
    view! {
        <div
            node_ref=panel
            class="prompt"
            role="group"
            aria-label="Prompt"
            tabindex="-1"
            on:pointerdown=move |_| guard.press()
            on:keydown=move |_| guard.press()
        >
            {asker}
            {move || about.get().map(|(text, detail, truncated)| question(text, detail, truncated))}
            {state.may_act.then(|| view! { <Answers prompt aim guard has_reply_box /> })}
        </div>
    }
    .into_any()
}

/// A card that another has pushed aside puts its buttons under a finger just as a new one does.
fn guard_moves(state: State, panel: NodeRef<Div>, guard: Guard) {
    let last = StoredValue::new(None);
    let measure = move || {
        let panel = panel.try_get_untracked()??;
        let list = panel.closest(".cards").ok()??.get_bounding_client_rect();
        let own = panel.get_bounding_client_rect();
        let place = ((own.left() - list.left()).round(), (own.top() - list.top()).round());
        if last.write_value().replace(place).is_some_and(|before| before != place) {
            guard.raise();
        }
        Some(())
    };
    Effect::new(move || {
        state.board.changed.track();
        state.route.track();
        request_animation_frame(move || _ = measure());
    });
}

fn question(text: String, detail: Option<String>, truncated: bool) -> AnyView {
    let detail = detail.filter(|detail| !detail.trim().is_empty());
    let lines = detail.as_deref().map_or(0, |detail| detail.lines().count());
    let caution = match (truncated, lines > DETAIL_LINES) {
        (true, _) => {
            Some("The screen cut this short: there is more than is shown here.".to_owned())
        }
        (_, true) => Some(format!("{lines} lines: scroll to read them all.")),
        _ => None,
    };
    let line = |line: &str| view! { <span class=change(line)>{format!("{line}\n")}</span> };
    let detail = detail.map(|detail| {
        view! { <pre class="detail" tabindex="0">{detail.lines().map(line).collect_view()}</pre> }
    });
    view! {
        <p class="question">{text}</p>
        {detail}
        {caution.map(|text| view! { <p class="caution">{icon("warning")} {text}</p> })}
    }
    .into_any()
}

/// The class of a line in an agent's diff, which starts with its number.
fn change(line: &str) -> &'static str {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    match after_number.strip_prefix(' ').and_then(|rest| rest.chars().next()) {
        Some('+') => "added",
        Some('-') => "removed",
        _ => "same",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbered_lines_are_read_as_a_diff() {
        let classes = [" 12 +let a", "3 -let b", "4  let c", "- a step", "  -rf"].map(change);
        assert_eq!(classes, ["added", "removed", "same", "same", "same"]);
    }
}
