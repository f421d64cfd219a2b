//! Puts together what a transcript and a screen say of an agent's work.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use detect::AgentState;
use model::{Line, Pane, Status, UsageLimit, letters};
use transcript::{Follower, Summary};
use watch::{PaneSnapshot, Work};

use crate::limit;

/// An agent empties its input box within this time after a request was sent.
const BOX_LAG: Duration = Duration::from_secs(2);

/// How the note about a rewind starts.
pub const REWOUND: &str = "Rewound: the agent has dropped";

pub fn describe(snapshot: &PaneSnapshot, follower: Option<&Follower>) -> Work {
    let (pane, no_transcript) = (&snapshot.pane, Summary::default());
    let summary = follower.map_or(&no_transcript, Follower::summary);
    let absolute = |path: &str| absolute(pane, path);
    let is_at_work = pane.status.is_at_work();

    let mut turn = summary.turn().cloned();
    if let Some(turn) = &mut turn {
        turn.files.iter_mut().for_each(|file| file.path = absolute(&file.path));
        // Not every agent marks the end of a turn.
        turn.ended_at = turn.ended_at.or(summary.active_at.filter(|_| !is_at_work));
    }
    let mut usage = summary.usage.clone();
    usage.context_left =
        detect::hints::context_left(&snapshot.evidence.screen).or(usage.context_left);
    let reached = match &summary.error {
        // A menu may open at a limit, and the agent may wait for the reset by itself.
        Some(error) if pane.status != Status::Running || pane.paused => {
            let limit = limit::reached(error, summary.active_at.unwrap_or(pane.since));
            limit.map(|limit| UsageLimit {
                resets_at: summary.limit_resets_at.or(limit.resets_at),
                ..limit
            })
        }
        _ if pane.paused => limit::reached(&pane.reason, pane.since),
        _ if pane.status == Status::Failed => {
            limit::reached(&format!("{} {}", pane.reason, pane.preview.join(" ")), pane.since)
        }
        _ => None,
    };
    usage.limit =
        reached.map(|found| limit::with_exact_end(found, &usage, pane.since)).or(usage.limit);
    Work {
        job: pane.job.clone(),
        conversation: None,
        path: follower.map(|follower| follower.transcript().path().to_owned()),
        pending_edits: summary.pending_edits().filter(|_| is_at_work).map(absolute).collect(),
        recent_edits: summary.recent_edits.iter().map(|(path, at)| (absolute(path), *at)).collect(),
        asks_permission: summary.asks_permission,
        mode: summary.mode.clone(),
        directory: None,
        quota: None,
        dropped_note: dropped_note(snapshot, summary).filter(|_| !is_at_work),
        is_request_returned: is_request_returned(snapshot, summary),
        inside: watch::Inside::default(),
        title: summary.title(),
        activity: summary.activity(),
        turn,
        usage,
    }
}

/// Makes absolute a path that the agent in `pane` wrote.
pub fn absolute(pane: &Pane, path: &str) -> String {
    let whole: PathBuf = Path::new(&pane.path).join(path).components().collect();
    whole.to_string_lossy().into_owned()
}

/// The note to show if the agent has dropped a turn. The agent then puts the request back in the
/// input box, and writes nothing to the transcript until the next request. The history key also
/// puts a request in the box, but leaves the answer on the screen.
fn dropped_note(snapshot: &PaneSnapshot, summary: &Summary) -> Option<String> {
    let is_at_rest = snapshot.pane.status == Status::Idle || snapshot.pane.draft.is_some();
    if summary.is_unanswered() && is_at_rest {
        return Some("Stopped before any answer".to_owned());
    }
    let draft = snapshot.pane.draft.as_deref()?;
    let request = summary.recent_requests.iter().find(|request| is_same_message(draft, request))?;
    (!shows_answer(snapshot, summary)).then(|| format!("{REWOUND} “{request}” and all after it"))
}

/// Whether the end of the last answer is on the screen.
pub fn shows_answer(snapshot: &PaneSnapshot, summary: &Summary) -> bool {
    letters(&Line::join(&snapshot.evidence.screen.rows)).contains(&summary.answer_ending)
}

/// Whether the agent has put an unanswered request back in its input box, as it does when it is
/// stopped early. The transcript has no mark of that.
fn is_request_returned(snapshot: &PaneSnapshot, summary: &Summary) -> bool {
    let (Some(turn), Some(draft)) = (summary.turn(), &snapshot.pane.draft) else { return false };
    // The request stays in the box for a moment after it was sent, until the pane starts to run.
    let Pane { status, since, updated_at, .. } = snapshot.pane;
    let is_later = turn.started_at.is_some_and(|sent| {
        updated_at.since(sent) > BOX_LAG
            || updated_at > sent && (status == Status::Running || since > sent)
    });
    // A long request or an image comes back as a placeholder, such as `[Pasted text #1 +30 lines]`.
    let is_placeholder = draft.contains('[')
        && draft.contains(" #")
        && snapshot.evidence.reports.status_file == Some(AgentState::Resting);
    summary.is_unanswered() && is_later && (is_placeholder || is_same_message(draft, &turn.request))
}

/// Whether `draft` is the message that starts with `request`.
fn is_same_message(draft: &str, request: &str) -> bool {
    match request.ends_with('…') {
        true => letters(draft).starts_with(&letters(request)),
        false => letters(draft) == letters(request),
    }
}
