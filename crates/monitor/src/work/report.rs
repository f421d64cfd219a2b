//! Puts together what a transcript and a screen say of an agent's work.

use std::path::{Path, PathBuf};

use model::{JobId, Line, Pane, Status, Timestamp, Turn, Usage};
use transcript::{Follower, Summary};

use super::limit;
use crate::{PaneSnapshot, Secrets, redact};

/// What one run of an agent has done.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    /// The pane's `job`. None of this is true of a later one.
    pub job: JobId,
    pub conversation: Option<String>,
    /// The transcript's file.
    pub path: Option<PathBuf>,
    /// The absolute paths of the edits that have no result yet, oldest first.
    pub pending_edits: Vec<String>,
    /// The absolute paths of the last files that it edited, each with its time.
    pub recent_edits: Vec<(String, Timestamp)>,
    /// Whether it asks before it acts, if its transcript says.
    pub asks_permission: Option<bool>,
    /// Its permission mode, if its transcript says.
    pub mode: Option<String>,
    /// Where it works, if its transcript says.
    pub directory: Option<String>,
    /// Says that the agent has dropped a turn which its transcript still has.
    pub dropped_note: Option<String>,
    title: Option<String>,
    turn: Option<Turn>,
    usage: Usage,
    activity: Option<String>,
}

impl Work {
    pub fn of(snapshot: &PaneSnapshot, follower: Option<&Follower>) -> Self {
        let (pane, no_transcript) = (&snapshot.pane, Summary::default());
        let summary = follower.map_or(&no_transcript, Follower::summary);
        let absolute = |path: &str| absolute(pane, path);
        let is_at_work = matches!(pane.status, Status::Running | Status::Waiting);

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
            reached.map(|it| limit::with_exact_end(it, &usage, pane.since)).or(usage.limit);
        Self {
            job: pane.job.clone(),
            conversation: None,
            path: follower.map(|it| it.transcript().path().to_owned()),
            pending_edits: summary.pending_edits().filter(|_| is_at_work).map(absolute).collect(),
            recent_edits: summary
                .recent_edits
                .iter()
                .map(|(path, at)| (absolute(path), *at))
                .collect(),
            asks_permission: summary.asks_permission,
            mode: summary.mode.clone(),
            directory: None,
            dropped_note: dropped_note(snapshot, summary).filter(|_| !is_at_work),
            title: summary.title(),
            activity: summary.activity(),
            turn,
            usage,
        }
    }

    pub fn mask(&mut self, secrets: &Secrets) {
        let of_turn = self.turn.iter_mut().flat_map(Turn::texts_mut);
        let others =
            [&mut self.title, &mut self.activity, &mut self.dropped_note].into_iter().flatten();
        of_turn.chain(others).for_each(|text| redact::text(text, secrets));
    }

    pub fn apply(&self, pane: &mut Pane) {
        pane.task = pane.tags.first().or(self.title.as_ref()).cloned();
        if let Some(directory) = &self.directory {
            pane.path.clone_from(directory);
        }
        pane.conversation.clone_from(&self.conversation);
        pane.last_turn.clone_from(&self.turn);
        pane.usage = Some(&self.usage).filter(|usage| **usage != Usage::default()).cloned();
        pane.activity = self.activity.clone().filter(|_| pane.status == Status::Running);
        // A turn may be over before its pane was ever seen running.
        if let (Status::Done | Status::Failed, Some(turn)) = (pane.status, &self.turn) {
            pane.since = pane.since.max(turn.ended_at.unwrap_or_default().min(pane.updated_at));
        }
    }
}

/// A path as the agent in `pane` wrote it, from the root.
pub fn absolute(pane: &Pane, path: &str) -> String {
    let whole: PathBuf = Path::new(&pane.path).join(path).components().collect();
    whole.to_string_lossy().into_owned()
}

/// An agent that drops a turn puts its request back in the input box, and writes nothing until the
/// next one. The history key puts it there too, but leaves the answer on the screen.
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
