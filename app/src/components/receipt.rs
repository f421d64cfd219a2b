//! What an agent's turns did, and what it used.

use leptos::prelude::*;
use model::{Pane, Status, Turn};

use crate::display::{describe_usage, turn_details};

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

/// The last turn's receipt, at the end of a conversation. The request and the answer are just above
/// it, and so are left out.
#[component]
pub fn Receipt(pane: RwSignal<Pane>) -> impl IntoView {
    let turn = Memo::new(move |_| {
        let pane = pane.read();
        let is_over = !pane.status.is_at_work();
        pane.last_turn.clone().filter(|turn| is_over && !turn.summary().is_empty())
    });
    let receipt = move || {
        let turn = turn.get()?;
        let content = turn_details(&turn, &pane.read_untracked().path);
        Some(view! { <section class="receipt" aria-label="Last turn">{content}</section> })
    };
    let usage = move || pane.read().usage.as_ref().map(describe_usage);
    view! { {receipt} <p class="usage">{usage}</p> }.into_any()
}
