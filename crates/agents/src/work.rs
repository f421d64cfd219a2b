//! Puts together what a transcript and a screen say of an agent's work.

use std::path::{Path, PathBuf};

use model::{Line, Pane, Status};
use transcript::{Follower, Summary};
use watch::{PaneSnapshot, Work};

use crate::limit;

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
        Some(error) if !is_at_work => {
            limit::reached(error, summary.active_at.unwrap_or(pane.since))
        }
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
        dropped_note: dropped_note(snapshot, summary).filter(|_| !is_at_work),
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
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let draft = letters(snapshot.pane.draft.as_deref()?);
    let request = summary.recent_requests.iter().find(|request| match request.ends_with('…') {
        true => draft.starts_with(&letters(request)),
        false => draft == letters(request),
    })?;
    let shows_answer =
        letters(&Line::join(&snapshot.evidence.screen.rows)).contains(&summary.answer_ending);
    (!shows_answer).then(|| format!("Rewound: the agent has dropped “{request}” and all after it"))
}
