//! What an agent has done, according to its transcript and to the snapshots of its work tree.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Status, Timestamp, counted, is_default};

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnOutcome {
    Done,
    Failed,
    /// A person stopped the turn, or the pane has gone from working to idle.
    Interrupted,
}

impl TurnOutcome {
    /// The outcome that a status stands for, or `None` while a turn is under way.
    pub fn of(status: Status) -> Option<Self> {
        match status {
            Status::Done => Some(Self::Done),
            Status::Failed => Some(Self::Failed),
            Status::Idle => Some(Self::Interrupted),
            Status::Running | Status::Waiting => None,
        }
    }
}

/// What a transcript says about its last turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TurnState {
    /// The agent has marked the start of the turn, and will mark its end too.
    Started,
    /// The last entry is a request, a tool call or its result. Not every agent marks an interruption.
    Unfinished,
    /// The last entry is an answer, and nothing marks that answer as the last.
    Answered,
    /// The agent has reached a usage limit, and will continue by itself. Holds the time in the
    /// agent's own words, which may be empty.
    Paused(String),
    Done,
    /// Holds the start of the error.
    Failed(String),
    Interrupted,
}

impl TurnState {
    pub fn has_ended(&self) -> bool {
        matches!(self, Self::Done | Self::Failed(_) | Self::Interrupted)
    }
}

impl fmt::Display for TurnState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Started => "the turn has started",
            Self::Unfinished => "the turn has no answer",
            Self::Answered => "the turn has an answer",
            Self::Paused(_) => "the turn is paused",
            Self::Done => "the turn finished",
            Self::Failed(_) => "the turn failed",
            Self::Interrupted => "the turn was interrupted",
        })
    }
}

/// The summary of one turn: a request, and what the agent did about that request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Turn {
    /// The start of the request's text.
    pub request: String,
    /// The start of the agent's last words, or of the error that ended the turn.
    pub answer: String,
    pub started_at: Option<Timestamp>,
    /// When the turn ended. Null while the turn is under way.
    pub ended_at: Option<Timestamp>,
    /// The turn's id, if it has snapshots.
    #[cfg(not(target_arch = "wasm32"))]
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// The first 500 files that the turn changed.
    pub files: Vec<EditedFile>,
    /// Any further files: how many there are, and how many lines they added and removed.
    #[serde(skip_serializing_if = "is_default")]
    pub unlisted: [u32; 3],
    pub accuracy: Accuracy,
    #[serde(skip_serializing_if = "is_default")]
    pub undone: Option<Undone>,
    /// Sentences that say what `files` lacks, or why it may be wrong.
    #[cfg(not(target_arch = "wasm32"))]
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// The last run of each test command.
    pub tests: Vec<TestRun>,
    /// How many tool calls failed, and did not succeed later in the turn.
    pub failed_calls: u32,
    /// The first few of the failed calls.
    pub failures: Vec<FailedCall>,
    /// Whether the turn made a commit.
    pub committed: bool,
}

/// How well a turn's changes are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Accuracy {
    /// From snapshots at the turn's start and end.
    Exact,
    /// From snapshots that may have been late, or that hold someone else's changes too.
    Inexact,
    /// From the transcript, which knows only what the agent's edit tools did.
    #[default]
    Partial,
}

/// How much of a turn has been undone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Undone {
    Partly,
    Wholly,
}

/// An edited file, with the numbers of lines that were added and removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EditedFile {
    /// The file's absolute path.
    pub path: String,
    pub added: u32,
    pub removed: u32,
    /// A transcript calls every change `modified`.
    #[cfg(not(target_arch = "wasm32"))]
    #[serde(default)]
    pub change: crate::Change,
    /// The file's earlier absolute path, if the file was renamed.
    #[cfg(not(target_arch = "wasm32"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Option<String>,
}

/// A command that runs tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TestRun {
    pub command: String,
    /// Whether the tests passed. Null if the command's exit status is not known, as when its output
    /// was piped into another command.
    pub passed: Option<bool>,
    /// Whether a file has changed since the run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outdated: bool,
    /// When the run ended, on the clock of the pane's machine.
    #[serde(skip)]
    pub ended_at: Option<Timestamp>,
}

/// A tool call that failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FailedCall {
    /// The kind of call: `edit`, `command`, `test` or `call`.
    pub kind: String,
    /// A short description of the call, such as `Edit cart.js`.
    pub text: String,
}

/// The model that an agent uses, and how much of its context and usage limit is left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Usage {
    pub model: Option<String>,
    /// The size of the conversation at the model's last answer.
    pub context_tokens: Option<u64>,
    /// The percentage of the context that is left, if the agent says.
    pub context_left: Option<u8>,
    pub limit: Option<UsageLimit>,
    /// The agent's name, and its data folder unless that is the usual one. Panes of one machine with
    /// the same `account` share their `quota`.
    #[serde(skip_serializing_if = "is_default")]
    pub account: String,
    /// The account's windows that have not reset yet.
    #[serde(skip_serializing_if = "is_default")]
    pub quota: Vec<crate::QuotaWindow>,
}

/// A limit on how much an account may use in a period of time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UsageLimit {
    /// Whether the last turn ended because the limit was reached.
    pub reached: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub used_percent: Option<u8>,
    pub resets_at: Option<Timestamp>,
}

impl Turn {
    /// The turn in one line, such as `3 files, +40 −12 · tests passed · 1 edit failed`. The line is
    /// empty if the agent only talked.
    pub fn summary(&self) -> String {
        let undone = self.undone.map(|undone| match undone {
            Undone::Partly => "partly undone".into(),
            Undone::Wholly => "undone".into(),
        });
        let parts =
            [self.edits(), undone, self.test_result().map(Into::into), self.other_failures()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// The turn's edits in a few words, such as `3 files, +40 −12`.
    pub fn edits(&self) -> Option<String> {
        let [files, added, removed] = self.totals();
        let doubt = match self.accuracy {
            Accuracy::Inexact if files == 0 => return Some("changes not known exactly".into()),
            Accuracy::Inexact => " (not exact)",
            Accuracy::Partial if self.ended_at.is_some() => " (partial)",
            Accuracy::Partial | Accuracy::Exact => "",
        };
        (files > 0)
            .then(|| format!("{}, +{added} −{removed}{doubt}", counted(files as usize, "file")))
    }

    /// How long the turn took, such as `48s` or `2m 10s`.
    pub fn duration(&self) -> Option<String> {
        Some(match self.ended_at?.since(self.started_at?).as_secs().max(1) {
            seconds @ ..60 => format!("{seconds}s"),
            seconds @ ..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
            seconds => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
        })
    }

    /// Whether the turn did anything but talk.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn has_receipt(&self) -> bool {
        !self.summary().is_empty() || !self.notes.is_empty()
    }

    /// How many files the turn changed, and how many lines it added and removed.
    pub fn totals(&self) -> [u32; 3] {
        self.files.iter().fold(self.unlisted, |[files, added, removed], file| {
            [files + 1, added + file.added, removed + file.removed]
        })
    }

    fn test_result(&self) -> Option<&'static str> {
        let any = |passed| self.tests.iter().any(|run| run.passed == passed);
        match (any(Some(false)), any(None), any(Some(true))) {
            (true, ..) => Some("tests failed"),
            _ if self.tests.iter().any(|run| run.outdated) => Some("tests not run since"),
            (_, true, _) => Some("tests ran"),
            (_, _, passed) => passed.then_some("tests passed"),
        }
    }

    /// Marks the passed tests that ended before the work tree last changed.
    pub fn outdate_tests(&mut self, changed_at: Timestamp) {
        for run in self.tests.iter_mut().filter(|run| run.passed == Some(true)) {
            run.outdated = run.ended_at.is_some_and(|end| end < changed_at);
        }
    }

    /// The failures that `tests failed` does not cover.
    fn other_failures(&self) -> Option<String> {
        let others: Vec<&str> = self
            .failures
            .iter()
            .map(|call| call.kind.as_str())
            .filter(|kind| *kind != "test")
            .collect();
        let unlisted = (self.failed_calls as usize).saturating_sub(self.failures.len());
        let is_one_kind = unlisted == 0 && others.iter().all(|kind| *kind == others[0]);
        let kind = others.first().filter(|_| is_one_kind).unwrap_or(&"call");
        let count = others.len() + unlisted;
        (count > 0).then(|| format!("{} failed", counted(count, kind)))
    }

    /// Every piece of text that came from the transcript.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let commands = self.tests.iter_mut().map(|run| &mut run.command);
        let failures = self.failures.iter_mut().map(|call| &mut call.text);
        [&mut self.request, &mut self.answer].into_iter().chain(commands).chain(failures)
    }
}
