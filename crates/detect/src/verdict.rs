use std::{sync::Arc, time::Duration};

use model::{Prompt, Status};

use crate::{Dialog, Keys, Profile, page::clip};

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
    pub agent: Option<Arc<Profile>>,
    /// Set for an agent, and for any other program that has an input box.
    pub keys: Option<Keys>,
    /// The mode that an agent names by its input box, such as `Plan`.
    pub mode: Option<String>,
    /// Its id is unique among the prompts of this [`crate::Tracker`].
    pub prompt: Option<Prompt>,
    /// How the prompt stands on this very screen. Missing while the screen is half drawn.
    pub dialog: Option<Dialog>,
    /// Whether a finished turn ended by asking something in prose.
    pub question: bool,
    /// False for an agent's dialog, and for an agent whose input box can't be found.
    pub accepts_text: bool,
    /// Text that stands unsent in the input line.
    pub draft: Option<String>,
    /// Whether `draft` may be part of a shell's prompt, or there may be one although none was found.
    pub is_draft_unsure: bool,
    /// Whether the screen leaves open that text was typed while a command runs, for its shell to read.
    pub may_be_typed_ahead: bool,
    /// How many characters of a shell's draft follow the cursor on its row.
    pub after_cursor: usize,
    /// The last few lines worth reading.
    pub preview: Vec<String>,
    /// Set if the verdict may change after this long, although the screen does not.
    pub recheck_in: Option<Duration>,
    /// Whether the next capture should have the lines above the screen too.
    pub wants_history: bool,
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
            keys: None,
            mode: None,
            prompt: None,
            dialog: None,
            question: false,
            accepts_text: true,
            draft: None,
            is_draft_unsure: false,
            may_be_typed_ahead: false,
            after_cursor: 0,
            preview: Vec::new(),
            recheck_in: None,
            wants_history: false,
        }
    }

    /// The verdict on a pane that shows `dialog`.
    pub(crate) fn asking(dialog: Dialog, rule: &str) -> Self {
        let verdict = Self::new(Status::Waiting, &dialog.reason(), rule);
        Self {
            accepts_text: dialog.is_line() && !dialog.asks_for_reason,
            dialog: Some(dialog),
            ..verdict
        }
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
    /// An answer that may still be streaming: the screen shows neither that it has ended nor that
    /// the agent is working. Holds a hash of the transcript.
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
