use std::time::Duration;

use model::{Agent, Prompt, Status};

use crate::{Dialog, page::clip};

/// A reason fits on a card and in a notification.
const REASON_CHARS: usize = 120;

/// How many lines a card previews.
pub(crate) const PREVIEW_LINES: usize = 4;

/// What a pane is doing, and how it can be spoken to.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub status: Status,
    pub reason: String,
    /// The id of the rule that decided.
    pub rule: String,
    pub agent: Option<Agent>,
    /// Its id names one showing among those of this [`crate::Tracker`].
    pub prompt: Option<Prompt>,
    /// How the prompt stands on this very screen. Missing while the screen is half drawn.
    pub dialog: Option<Dialog>,
    /// Whether a finished turn ended by asking something in prose.
    pub question: bool,
    /// False for an agent's dialog, and for an agent whose input box can't be found.
    pub accepts_text: bool,
    /// Text that stands unsent in the input line.
    pub draft: Option<String>,
    /// The last few lines worth reading.
    pub preview: Vec<String>,
    /// Set if the verdict may change after this long, although the screen does not.
    pub recheck_in: Option<Duration>,
}

impl Default for Verdict {
    fn default() -> Self {
        Self::new(Status::Idle, "", "")
    }
}

impl Verdict {
    pub(crate) fn new(status: Status, reason: &str, rule: &str) -> Self {
        Self {
            status,
            reason: clip(reason, REASON_CHARS),
            rule: rule.to_owned(),
            agent: None,
            prompt: None,
            dialog: None,
            question: false,
            accepts_text: true,
            draft: None,
            preview: Vec::new(),
            recheck_in: None,
        }
    }

    /// The verdict on a pane that shows `dialog`.
    pub(crate) fn asking(dialog: Dialog, rule: &str) -> Self {
        let verdict = Self::new(Status::Waiting, &dialog.reason(), rule);
        Self { accepts_text: dialog.is_line(), dialog: Some(dialog), ..verdict }
    }
}

/// A verdict on one screen, before it is weighed against the ones before.
pub(crate) struct Reading {
    pub verdict: Verdict,
    pub weight: Weight,
}

/// How far a reading can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Weight {
    Firm,
    /// A screen looks like this for a moment between two states, too.
    Passing,
    /// The screen hides how the last turn ended, so what was known before is better.
    Blind,
    /// An answer with no sign of an end or of work. Holds a hash of the transcript.
    Unfinished(u64),
}

impl From<Verdict> for Reading {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, weight: Weight::Firm }
    }
}

impl Reading {
    pub fn passing(verdict: Verdict) -> Self {
        Self { verdict, weight: Weight::Passing }
    }
}
