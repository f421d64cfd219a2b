//! A turn's receipt: how long the turn took, and which files and tests it touched.

use leptos::prelude::*;
use model::{EditedFile, Status, TestRun, Turn};

use super::Icon;

/// A receipt lists this many files. The Changes tab has the rest.
const LISTED_FILES: usize = 12;

/// How long a turn took, such as `48s` or `2m 10s`.
pub fn duration(turn: &Turn) -> Option<String> {
    Some(match turn.ended_at?.since(turn.started_at?).as_secs().max(1) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
    })
}

/// The receipt of an earlier turn, as HTML to put among the messages.
#[cfg(feature = "ssr")]
pub fn earlier_receipt(turn: &Turn, folder: &str) -> String {
    let content = turn_details(turn, folder);
    view! { <div class="receipt" role="group" aria-label="Earlier turn">{content}</div> }.to_html()
}

/// A turn's summary, files, tests and failed calls. Paths are shown relative to `folder`.
pub fn turn_details(turn: &Turn, folder: &str) -> impl IntoView + use<> {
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
