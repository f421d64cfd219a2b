//! What an agent has done, as its own transcript tells it.

use serde::{Deserialize, Serialize};

use crate::{Timestamp, counted, is_default};

/// The receipt of one turn: a request, and all that the agent did about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Turn {
    /// The start of what was asked.
    pub request: String,
    /// The start of the agent's last words, or of the error that ended the turn.
    pub answer: String,
    pub started_at: Option<Timestamp>,
    /// Null while the turn goes on.
    pub ended_at: Option<Timestamp>,
    /// The files that its edit tools changed. What a command changed is not known.
    pub files: Vec<EditedFile>,
    /// The last run of each test command.
    pub tests: Vec<TestRun>,
    /// How many calls failed, and did not succeed later in the turn.
    pub failed_calls: u32,
    /// The first few of those.
    pub failures: Vec<FailedCall>,
    /// Whether it ran `git commit`.
    pub committed: bool,
}

/// A file, with the lines that were added to it and removed from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EditedFile {
    /// Absolute.
    pub path: String,
    pub added: u32,
    pub removed: u32,
}

/// A command that runs tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TestRun {
    pub command: String,
    /// Null if its exit status is not known, as when its output was piped on.
    pub passed: Option<bool>,
}

/// A tool call that failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FailedCall {
    /// `edit`, `command`, `test` or `call`.
    pub kind: String,
    /// Such as `Edit cart.js`.
    pub text: String,
}

/// The model that an agent uses, and how much room it has left.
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
}

/// A limit on how much an account may use in some time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UsageLimit {
    /// Whether the last turn ended on it.
    pub reached: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub used_percent: Option<u8>,
    pub resets_at: Option<Timestamp>,
}

impl Turn {
    /// The receipt's short form, such as `3 files, +40 −12 · tests passed · 1 edit failed`. It is
    /// empty if the agent only talked.
    pub fn summary(&self) -> String {
        let parts = [self.edits(), self.test_result().map(str::to_owned), self.other_failures()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// Such as `3 files, +40 −12`.
    pub fn edits(&self) -> Option<String> {
        let sum = |lines: fn(&EditedFile) -> u32| self.files.iter().map(lines).sum::<u32>();
        let (added, removed) = (sum(|file| file.added), sum(|file| file.removed));
        let files = counted(self.files.len(), "file");
        (!self.files.is_empty()).then(|| format!("{files}, +{added} −{removed}"))
    }

    fn test_result(&self) -> Option<&'static str> {
        let any = |passed| self.tests.iter().any(|run| run.passed == passed);
        match (any(Some(false)), any(None), any(Some(true))) {
            (true, ..) => Some("tests failed"),
            (_, true, _) => Some("tests ran"),
            (_, _, passed) => passed.then_some("tests passed"),
        }
    }

    /// The failures that `tests failed` does not cover.
    fn other_failures(&self) -> Option<String> {
        let others: Vec<&str> =
            self.failures.iter().map(|it| it.kind.as_str()).filter(|it| *it != "test").collect();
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
