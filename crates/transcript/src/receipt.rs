//! Adds up one turn's calls.

use std::path::Path;

use model::{CallStatus, EditedFile, FailedCall, TestRun, Timestamp, Turn};

use crate::{
    command::{self, CommandLine},
    event::{Call, CallKind, ToolResult, counted},
    opening::opening,
};

/// A receipt is sent along with its pane, so the receipt's lists are bounded.
const FILES: usize = 500;
const TESTS: usize = 8;
const LISTED_FAILURES: usize = 8;
/// The most open calls and failures that are tracked.
const TRACKED: usize = 256;

#[derive(Default)]
pub struct Receipt {
    pub turn: Turn,
    /// The calls that have no result yet, by id, oldest first.
    pub open: Vec<(String, Call)>,
    /// The ids of the latest calls that have been counted. Some agents write a call twice.
    counted: Vec<String>,
    /// Each run of tests, after the id and the subject of its call.
    tests: Vec<(String, String, TestRun)>,
    /// Each failure, after the subject that a later call must have to put the failure right.
    failures: Vec<(String, FailedCall)>,
}

impl Receipt {
    pub fn begin(&mut self, id: String, call: Call) {
        if !self.counted.contains(&id) && self.open.len() < TRACKED {
            self.open.retain(|(other, _)| *other != id);
            self.open.push((id, call));
        }
    }

    /// Ends the call with this id, and returns the files that changed. If `call` is given, it
    /// replaces the call that was begun.
    pub fn end(
        &mut self,
        id: String,
        call: Option<Call>,
        result: ToolResult,
        time: Option<Timestamp>,
    ) -> Vec<String> {
        let begun =
            self.open.extract_if(.., |(other, _)| *other == id).last().map(|(_, call)| call);
        let Some(call) = call.or(begun).filter(|_| id.is_empty() || !self.counted.contains(&id))
        else {
            return Vec::new();
        };
        // A call that goes on in the background may report its end later.
        if result.status != Some(CallStatus::Background) {
            self.counted.truncate(TRACKED);
            self.counted.insert(0, id.clone());
        }
        let succeeded = match result.status {
            Some(CallStatus::Denied | CallStatus::Stopped) => return Vec::new(),
            Some(CallStatus::Background) => None,
            status => status.map(|status| status == CallStatus::Done),
        };
        let (mut kind, mut subjects) = ("call", vec![format!("{} {}", call.name, call.subject)]);
        let mut changed = Vec::new();
        match &call.kind {
            CallKind::Edit(files) => {
                (kind, subjects) = ("edit", files.iter().map(|file| file.path.clone()).collect());
                if succeeded == Some(true) {
                    let exact =
                        result.diff.zip(call.path()).map(|(diff, path)| counted(path, &diff));
                    exact
                        .as_ref()
                        .map_or(&files[..], std::slice::from_ref)
                        .iter()
                        .for_each(|file| add_edit(&mut self.turn.files, file));
                    changed.clone_from(&subjects);
                }
            }
            CallKind::Command { folder } => {
                self.turn.committed |= succeeded != Some(false) && command::commits(&call.input);
                let CommandLine { subject, tests } = CommandLine::parse(&call.input, folder);
                (kind, subjects) = ("command", vec![subject]);
                if let Some(tests) = tests {
                    let (passed, ran) = (tests.passed(succeeded), tests.ran(succeeded));
                    let earlier = self.tests.iter().filter(|_| ran).map(|(.., run)| &run.command);
                    subjects
                        .extend(earlier.filter_map(|command| tests.subject_if_included(command)));
                    let run = ran.then_some(TestRun {
                        command: tests.command,
                        passed,
                        outdated: false,
                        ended_at: time,
                    });
                    self.replace_runs(id, &subjects, run);
                    kind = if passed.is_some() { "test" } else { kind };
                }
            }
            CallKind::Poll | CallKind::Todo(_) => return Vec::new(),
            CallKind::Question(_) | CallKind::Read(_) | CallKind::Other => {}
        }
        if let Some(succeeded) = succeeded {
            self.failures
                .retain(|(failed, _)| !subjects.iter().any(|subject| is_same(subject, failed)));
            if !succeeded && self.failures.len() < TRACKED {
                let text = opening(&format!("{} {}", call.name, call.subject));
                let subject = subjects.into_iter().next().unwrap_or_default();
                self.failures.push((subject, FailedCall { kind: kind.into(), text }));
            }
            self.turn.failed_calls = self.failures.len() as u32;
            self.turn.failures =
                self.failures.iter().take(LISTED_FAILURES).map(|(_, call)| call.clone()).collect();
        }
        changed
    }

    /// Replaces earlier runs with `run`, because only the last run of a test counts. The first of
    /// `subjects` is the run's own subject, and the rest belong to the earlier runs that `run`
    /// includes.
    fn replace_runs(&mut self, id: String, subjects: &[String], run: Option<TestRun>) {
        self.tests.retain(|(other_id, other, _)| {
            *other_id != id && !subjects.iter().any(|subject| is_same(other, subject))
        });
        self.tests.extend(run.map(|run| (id, subjects[0].clone(), run)));
        self.tests.drain(..self.tests.len().saturating_sub(TESTS));
        self.turn.tests = self.tests.iter().map(|(.., run)| run.clone()).collect();
    }
}

/// Counts `edit` among a turn's `files`.
pub fn add_edit(files: &mut Vec<EditedFile>, edit: &EditedFile) {
    match files.iter().position(|file| file.path == edit.path) {
        Some(at) => {
            files[at].added += edit.added;
            files[at].removed += edit.removed;
        }
        None if files.len() < FILES => files.push(edit.clone()),
        None => {}
    }
}

/// Whether two subjects are the same. One line may give a path relative to the agent's folder, and
/// another line may give the absolute path.
fn is_same(subject: &str, other: &str) -> bool {
    let ends_with =
        |whole: &str, end: &str| whole.starts_with('/') && Path::new(whole).ends_with(end);
    subject == other || ends_with(subject, other) || ends_with(other, subject)
}
