use std::{sync::Arc, time::Duration};

use model::{Prompt, Status};

use crate::{
    Dialog, Keys, Profile,
    page::clip,
    rules::{Region, Rule},
};

/// The longest reason that fits in a dashboard row and in a notification.
const REASON_CHARS: usize = 120;

/// How many lines a dashboard row previews.
pub(crate) const PREVIEW_LINES: usize = 4;

/// What a pane is doing, and which input the pane takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub status: Status,
    pub reason: String,
    /// The id of the rule that decided, to show to a person. A user's rule can have any id, so no
    /// code may act on this text.
    pub rule: String,
    pub source: Source,
    /// Whether a running agent has reached a usage limit, and will continue by itself.
    pub is_paused: bool,
    /// Whether the status is only a guess, because no rule recognized the agent's screen and no
    /// report decided. The agent may be starting, or may have changed its looks.
    pub is_unrecognized: bool,
    pub agent: Option<Arc<Profile>>,
    /// Set for an agent, and for any other program that has an input box.
    pub keys: Option<Keys>,
    /// The mode that an agent names by its input box, such as `Plan`.
    pub mode: Option<String>,
    /// The open prompt. Its id is unique among the prompts of one [`crate::Tracker`].
    pub prompt: Option<Prompt>,
    /// How the prompt stands on this very screen. Missing while the screen is half drawn.
    pub dialog: Option<Dialog>,
    /// Whether a finished turn ended by asking something in prose.
    pub question: bool,
    /// False for an agent's dialog, and for an agent whose input box can't be found.
    pub accepts_text: bool,
    /// Text that stands unsent in the input line.
    pub draft: Option<String>,
    /// Whether `draft` may be part of a shell's prompt, or there may be a draft although none was
    /// found.
    pub is_draft_unsure: bool,
    /// Whether text may have been typed while a command runs, which the shell would read
    /// afterwards.
    pub may_be_typed_ahead: bool,
    /// How many characters of a shell's draft follow the cursor on its row.
    pub after_cursor: usize,
    /// The last few lines worth reading.
    pub preview: Vec<String>,
    /// Set if the verdict may change after this long even though the screen does not change.
    pub recheck_in: Option<Duration>,
    /// Whether the next capture should have the lines above the screen too.
    pub wants_history: bool,
}

/// What gave a verdict its status.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// A rule has matched the pane's title.
    Title,
    /// A rule has matched the screen, or the screen has a known sign such as a spinner.
    Rule,
    /// The screen's shape, how the screen has changed, or a report.
    Other,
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
            source: Source::Other,
            is_paused: false,
            is_unrecognized: false,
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

    /// The verdict that `rule` gives, if its pattern matches `text`.
    pub(crate) fn by_rule(rule: &Rule, text: &str) -> Option<Self> {
        let reason = rule.pattern.captures(text)?.expand(&rule.reason);
        let source = if rule.region == Region::Title { Source::Title } else { Source::Rule };
        Some(Self { source, ..Self::new(rule.status, &reason, &rule.id) })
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

    /// The guess at the `status` of an agent whose screen no rule recognizes.
    pub(crate) fn unrecognized(status: Status) -> Self {
        let verdict = Self::new(status, "shows no input box", "agent.unread");
        Self { is_unrecognized: true, accepts_text: false, ..verdict }
    }

    /// Replaces the status and its cause, and keeps all else that was read from the screen.
    pub(crate) fn overrule(&mut self, status: Status, reason: &str, rule: &str) {
        (self.status, self.source) = (status, Source::Other);
        (self.is_unrecognized, self.is_paused, self.question) = (false, false, false);
        (self.reason, self.rule) = (clip(reason, REASON_CHARS), rule.to_owned());
    }

    /// Asks for another look after `delay`, unless an earlier look has been asked for.
    pub(crate) fn recheck_within(&mut self, delay: Duration) {
        self.recheck_in = Some(self.recheck_in.map_or(delay, |asked| asked.min(delay)));
    }
}

/// A verdict on one screen, before it is weighed against the agent's reports and against earlier
/// screens.
pub(crate) struct Reading {
    pub verdict: Verdict,
    pub weight: Weight,
    pub basis: Basis,
}

/// What a reading rests on, for the cases that later steps treat in their own way.
#[derive(Debug, PartialEq)]
pub(crate) enum Basis {
    /// Any other reading.
    Other,
    /// A program asks for confirmation at the cursor, as with `[y/N]`.
    Confirmation,
    /// A program fills the screen, and nothing else is known about it.
    FullScreen,
    /// A program is running, and nothing else is known about it.
    Running,
    /// An agent shows its input box, with no answer above the box.
    NoTurn,
    /// An agent shows a page that is only to be read.
    Page,
    /// An agent's answer is guessed to be streaming. `if_ended` is the verdict once it has ended.
    Streaming { if_ended: Box<Verdict> },
    /// All that was recognized on an agent's screen is a last line that names some keys.
    KeyHint,
    /// An agent's screen was not recognized. `may_be_in_a_turn` is set if the screen still has a
    /// sign of a turn, such as a spinner.
    Unrecognized { may_be_in_a_turn: bool },
    /// An agent runs in an editor's terminal. Holds the names of both.
    InEditor { agent: String, editor: String },
}

/// How far a reading can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Weight {
    Firm,
    /// The screen may also look like this for a moment between two states.
    Passing,
    /// The screen hides how the last turn ended, so what was known before is better.
    Blind,
    /// An answer that may still be streaming: the screen shows neither that the answer has ended
    /// nor that the agent is working. The number is a hash of the turn's text.
    Unfinished(u64),
}

impl From<Verdict> for Reading {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, weight: Weight::Firm, basis: Basis::Other }
    }
}

impl Reading {
    pub fn passing(verdict: Verdict) -> Self {
        Self { weight: Weight::Passing, ..verdict.into() }
    }

    pub fn based_on(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }
}
