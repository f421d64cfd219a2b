//! A prompt as buttons, on a row and on the pane's page.

mod answers;
mod choices;
mod form;
mod words;

use leptos::{html::Div, prelude::*};
use model::{Pane, Prompt};

use self::answers::Answers;
pub use self::form::Placement;
use super::Keyed;
use crate::{
    api::Target,
    browser::{
        focus,
        shortcuts::{Shortcut, use_shortcut},
    },
    display::Icon,
    reactive::{live, memo},
    state::use_app_state,
};

/// A detail with more lines than this says how many it has, and can be given more room.
const DETAIL_LINES: usize = 6;

/// Shows the pane's prompt, whenever the pane has a prompt.
#[component]
pub fn PromptPanel(pane: RwSignal<Pane>, placement: Placement) -> impl IntoView {
    // A prompt keeps its id while its options are ticked at the desk, or come into view. So the
    // options are part of the key.
    let key = move || {
        let pane = pane.read();
        let prompt = pane.prompt.as_ref()?;
        let mut key = prompt.id.clone();
        for choice in &prompt.options {
            key.extend([if choice.checked { "\n+" } else { "\n-" }, &choice.label]);
        }
        Some(key)
    };
    let panel = move || {
        let prompt = pane.read_untracked().prompt.clone()?;
        Some(view! { <Panel pane prompt placement /> })
    };
    view! { <Keyed key=Signal::derive(key)>{panel()}</Keyed> }.into_any()
}

/// Shows one prompt for as long as it is open. The forms answer that prompt, and never a later
/// prompt.
#[component]
fn Panel(pane: RwSignal<Pane>, prompt: Prompt, placement: Placement) -> impl IntoView {
    let (panel, target) = (NodeRef::<Div>::new(), Target::of(&pane.read_untracked()));
    let has_reply_box = placement == Placement::Page && pane.read_untracked().accepts_text;
    if placement == Placement::Page {
        use_shortcut(Shortcut::ANSWERS, move || {
            _ = panel.get_untracked().map(|panel| panel.focus())
        });
    }
    // A row's field that kept the focus would keep the list from sorting itself.
    let on_answered = Callback::new(move |()| {
        let has_focus = panel.get_untracked().is_some_and(|panel| focus::is_typing_in(&panel));
        if placement == Placement::Row && has_focus {
            focus::leave_field();
        }
    });
    let about = memo(move || {
        let pane = pane.read();
        let Prompt { question, description, detail, truncated, .. } = pane.prompt.as_ref()?;
        Some((question.clone(), description.clone(), detail.clone(), *truncated))
    });
    let asker = move || {
        let name = pane.read().team.as_ref().map(|team| team.asker.clone())?;
        (!name.is_empty()).then(|| view! { <p class="asker">{name + " asks"}</p> })
    };
    let question = move || {
        let (text, description, detail, truncated) = about.get()?;
        Some(view! { <Question text description detail truncated placement /> })
    };
    let others = memo(move || pane.read().prompt.as_ref().map(|prompt| prompt.collisions.clone()));
    let collisions = move || {
        let warning = |other| view! { <CollisionWarning other /> };
        others.get().into_iter().flatten().map(warning).collect_view()
    };
    let may_act = use_app_state().may_act_on(&pane.read_untracked());
    let is_agent = pane.read_untracked().agent.is_some();
    view! {
        <div node_ref=panel class="prompt" role="group" aria-label="Prompt" tabindex="-1">
            {live(asker)}
            {live(collisions)}
            {live(question)}
            {may_act.then(|| view! { <Answers prompt target is_agent has_reply_box on_answered /> })}
        </div>
    }
    .into_any()
}

/// Names another agent that is at work on the same file, and leads to its page.
#[component]
fn CollisionWarning(other: model::Collision) -> impl IntoView {
    view! {
        <a class="collision" href=other.pane_id.page()>
            <Icon name="warning" />
            <span>{other.warning()} " " <small>{other.task}</small></span>
        </a>
    }
    .into_any()
}

/// The question, and the command, diff or plan that it is about.
#[component]
fn Question(
    text: String,
    description: Option<String>,
    detail: Option<String>,
    truncated: bool,
    placement: Placement,
) -> impl IntoView {
    let detail = detail.filter(|detail| !detail.trim().is_empty());
    let lines = detail.as_deref().map_or(0, |detail| detail.lines().count());
    let caution =
        truncated.then_some("The screen cut this short: there is more than is shown here.");
    // Open, it gives the detail the whole screen. It starts open on the pane's page.
    let length = (lines > DETAIL_LINES).then(|| {
        view! {
            <details class="length" open=placement == Placement::Page>
                <summary>{format!("{lines} lines")}</summary>
            </details>
        }
    });
    let line = |line: &str| view! { <span class=diff_class(line)>{format!("{line}\n")}</span> };
    let detail = detail.map(|detail| {
        view! { <pre class="detail" tabindex="0">{detail.lines().map(line).collect_view()}</pre> }
    });
    view! {
        <p class="question">{text}</p>
        {description.map(|words| view! { <p class="purpose">{words}</p> })}
        {caution.map(|text| view! { <p class="caution"><Icon name="warning" /> {text}</p> })}
        {detail}
        {length}
    }
    .into_any()
}

/// The class of a line in an agent's diff, which starts with its number.
fn diff_class(line: &str) -> &'static str {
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
        let classes = [" 12 +let a", "3 -let b", "4  let c", "- a step", "  -rf"].map(diff_class);
        assert_eq!(classes, ["added", "removed", "same", "same", "same"]);
    }
}
