//! What an agent's turns did, and what it used.

use leptos::prelude::*;
use model::{EditedFile, Pane, Status, TestRun, Turn, Usage};

use super::{Icon, labels::duration};

/// The rest of a turn's files are in Changes.
const LISTED_FILES: usize = 12;

/// For a card: what was asked, unless that is the card's name, the answer's opening, and the
/// receipt's short form.
#[component]
pub fn ShortReceipt(pane: RwSignal<Pane>) -> impl IntoView {
    let lines = Memo::new(move |_| {
        let pane = pane.read();
        let turn = pane.last_turn.as_ref().filter(|_| pane.prompt.is_none())?;
        let request = Some(&turn.request).filter(|request| *request != pane.name()).cloned();
        // A failure is the status line's reason.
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

/// For the end of a conversation, which has the request and the answer just above.
#[component]
pub fn Receipt(pane: RwSignal<Pane>) -> impl IntoView {
    let turn = Memo::new(move |_| {
        let pane = pane.read();
        let is_over = !matches!(pane.status, Status::Running | Status::Waiting);
        pane.last_turn.clone().filter(|turn| is_over && !turn.summary().is_empty())
    });
    let receipt = move || {
        let turn = turn.get()?;
        let content = details(&turn, &pane.read_untracked().path);
        Some(view! { <section class="receipt" aria-label="Last turn">{content}</section> })
    };
    let usage = move || pane.read().usage.as_ref().map(describe_usage);
    view! { {receipt} <p class="usage">{usage}</p> }.into_any()
}

/// The same for a turn that another has followed, as HTML among the messages.
#[cfg(feature = "ssr")]
pub fn earlier_receipt(turn: &Turn, folder: &str) -> String {
    let content = details(turn, folder);
    view! { <div class="receipt" role="group" aria-label="Earlier turn">{content}</div> }.to_html()
}

/// Its files are named from `folder`.
fn details(turn: &Turn, folder: &str) -> impl IntoView + use<> {
    let folder = format!("{folder}/");
    let file = |EditedFile { path, added, removed }: &EditedFile| {
        row(
            Status::Idle,
            path.strip_prefix(&folder).unwrap_or(path),
            format!("+{added} −{removed}"),
        )
    };
    let test = |run: &TestRun| match run.passed {
        Some(true) => row(Status::Done, &run.command, "passed".into()),
        Some(false) => row(Status::Failed, &run.command, "failed".into()),
        None => row(Status::Idle, &run.command, "result unknown".into()),
    };
    let mut rows: Vec<_> = turn.files.iter().take(LISTED_FILES).map(file).collect();
    let unlisted = turn.files.len().saturating_sub(LISTED_FILES);
    rows.extend(
        (unlisted > 0).then(|| row(Status::Idle, &format!("and {unlisted} more"), String::new())),
    );
    rows.extend(turn.tests.iter().map(test));
    let failures = turn.failures.iter().filter(|call| call.kind != "test");
    rows.extend(failures.map(|call| row(Status::Failed, &call.text, "failed".into())));
    view! {
        <p><b>{turn.summary()}</b> <span class="age">{duration(turn)}</span></p>
        <ul>{rows}</ul>
    }
}

fn row(status: Status, what: &str, result: String) -> AnyView {
    let what = what.to_owned();
    view! { <li data-status=status.as_str()><Icon name="status" /> <bdi>{what}</bdi> <span>{result}</span></li> }
        .into_any()
}

/// Such as `gpt-6 · 48k tokens of context · 81% left`.
pub fn describe_usage(usage: &Usage) -> String {
    let tokens = |count: u64| match count {
        ..1000 => format!("{count} tokens of context"),
        _ => format!("{}k tokens of context", (count + 500) / 1000),
    };
    let used = usage.limit.as_ref().and_then(|limit| limit.used_percent);
    let parts = [
        usage.model.clone(),
        usage.context_tokens.map(tokens),
        usage.context_left.map(|left| format!("{left}% left")),
        used.map(|used| format!("{used}% of the usage limit used")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
