//! What an agent's last turn did, for its card.

use leptos::prelude::*;
use model::{Pane, Status, Turn};

/// A card's summary of the last turn: the request, unless that is the card's name; the start of the
/// answer; and the receipt in one line.
#[component]
pub fn ShortReceipt(pane: RwSignal<Pane>) -> impl IntoView {
    let lines = Memo::new(move |_| {
        let pane = pane.read();
        let turn = pane.last_turn.as_ref().filter(|_| pane.prompt.is_none())?;
        let request = Some(&turn.request).filter(|request| *request != pane.name()).cloned();
        // The answer of a failed turn is in the status line already.
        let answer = Some(&turn.answer).filter(|_| pane.status != Status::Failed).cloned();
        Some((request, answer, turn.summary(), has_trouble(turn)))
    });
    let line = |class: &'static str, text: Option<String>| {
        text.filter(|text| !text.is_empty())
            .map(|text| view! { <p class=class dir="auto">{text}</p> })
    };
    let content = move || {
        let (request, answer, summary, has_trouble) = lines.get()?;
        let class = if has_trouble { "summary trouble" } else { "summary" };
        Some([line("request", request), line("opening", answer), line(class, Some(summary))])
    };
    view! { <div class="short-receipt">{content}</div> }.into_any()
}

fn has_trouble(turn: &Turn) -> bool {
    turn.failed_calls > 0 || turn.tests.iter().any(|run| run.passed == Some(false))
}
