//! The log of who did what to which pane. The log is kept in memory, and never holds what was
//! typed.

use std::collections::{HashMap, VecDeque};

use model::{ActionKind, Caller, LoggedAction, PaneId, Refusal, Timestamp};
use parking_lot::Mutex;

/// How many entries are kept: about as many as a person would scroll through.
const KEPT: usize = 100;

const LIVE_TYPING: &str = "live typing";

/// How many panes' last input is remembered. The log is not told when a pane closes, so past this
/// number the oldest time is dropped.
const KEPT_INPUTS: usize = 1000;

#[derive(Default)]
pub struct Log {
    entries: Mutex<VecDeque<LoggedAction>>,
    inputs: Mutex<HashMap<PaneId, Timestamp>>,
}

impl Log {
    pub fn record(
        &self,
        caller: &Caller,
        kind: &ActionKind,
        target: &str,
        result: &Result<(), Refusal>,
    ) {
        if let (Some(pane), Ok(())) = (input_target(kind), result) {
            self.record_input(pane);
        }
        // Progress is not logged: a script may report it every second, which would push out every
        // other entry.
        if matches!(kind, ActionKind::Progress(..)) {
            return;
        }
        let refused = result.as_ref().err().map(|refusal| refusal.code);
        let entry = LoggedAction {
            at: Timestamp::now(),
            who: caller.name.clone(),
            what: name(kind),
            target: target.to_owned(),
            refused,
        };
        let mut entries = self.entries.lock();
        // A run of keystrokes is one entry: their number and timing would tell what they were.
        let continues =
            |last: &LoggedAction| LoggedAction { at: entry.at, ..last.clone() } == entry;
        if entry.what == LIVE_TYPING && entries.front().is_some_and(continues) {
            return;
        }
        tracing::info!(by = ?entry.who, on = ?entry.target, refused = refused.map(tracing::field::debug), "{}", entry.what);
        entries.push_front(entry);
        entries.truncate(KEPT);
    }

    pub fn recent(&self) -> Vec<LoggedAction> {
        self.entries.lock().iter().cloned().collect()
    }

    pub fn last_input(&self, pane: &PaneId) -> Option<Timestamp> {
        self.inputs.lock().get(pane).copied()
    }

    fn record_input(&self, pane: &PaneId) {
        let mut inputs = self.inputs.lock();
        inputs.insert(pane.clone(), Timestamp::now());
        if inputs.len() > KEPT_INPUTS {
            let oldest = inputs.values().min().copied();
            inputs.retain(|_, time| Some(*time) != oldest);
        }
    }
}

/// What the log calls an action.
pub fn name(kind: &ActionKind) -> String {
    match kind {
        ActionKind::Send(..) => "reply".to_owned(),
        ActionKind::Schedule(..) => "schedule reply".to_owned(),
        ActionKind::Unschedule(..) => "cancel scheduled reply".to_owned(),
        ActionKind::SendScheduled(..) => "scheduled reply".to_owned(),
        ActionKind::Key(_, key) => format!("key {}", key.name()),
        ActionKind::Keys(..) => LIVE_TYPING.to_owned(),
        ActionKind::Answer(..) => "answer".to_owned(),
        ActionKind::CancelPrompt(_) => "cancel prompt".to_owned(),
        ActionKind::Image(..) => "image".to_owned(),
        ActionKind::Commit(..) => "commit".to_owned(),
        ActionKind::Push(..) => "push".to_owned(),
        ActionKind::Undo(_, direction, _) => direction.as_str().to_owned(),
        ActionKind::Interrupt(_) => "interrupt".to_owned(),
        ActionKind::SwitchMode(..) => "switch mode".to_owned(),
        ActionKind::NewSession(..) => "new session".to_owned(),
        ActionKind::Restore(_) => "restore".to_owned(),
        ActionKind::ForceRestore(_) => "restore anyway".to_owned(),
        ActionKind::Dismiss(_) => "dismiss".to_owned(),
        ActionKind::RemoveWorktree(_) => "remove worktree".to_owned(),
        ActionKind::TagPane(..) => "tag pane".to_owned(),
        ActionKind::TagSession(..) => "tag session".to_owned(),
        ActionKind::Notify(..) => "notify".to_owned(),
        ActionKind::Progress(..) => "progress".to_owned(),
        ActionKind::KillPane(_) => "kill pane".to_owned(),
        ActionKind::KillSession(_) => "kill session".to_owned(),
    }
}

/// The pane that an action types in, if it types at all.
fn input_target(kind: &ActionKind) -> Option<&PaneId> {
    match kind {
        ActionKind::Send(pane, _)
        | ActionKind::SendScheduled(pane, _)
        | ActionKind::Key(pane, _)
        | ActionKind::Keys(pane, _)
        | ActionKind::Answer(pane, _)
        | ActionKind::CancelPrompt(pane)
        | ActionKind::Image(pane, _)
        | ActionKind::Interrupt(pane)
        | ActionKind::SwitchMode(pane, _) => Some(pane),
        ActionKind::NewSession(..)
        | ActionKind::Restore(_)
        | ActionKind::ForceRestore(_)
        | ActionKind::Dismiss(_)
        | ActionKind::RemoveWorktree(_)
        | ActionKind::TagPane(..)
        | ActionKind::TagSession(..)
        | ActionKind::Notify(..)
        | ActionKind::Schedule(..)
        | ActionKind::Unschedule(..)
        | ActionKind::Commit(..)
        | ActionKind::Push(..)
        | ActionKind::Undo(..)
        | ActionKind::Progress(..)
        | ActionKind::KillPane(_)
        | ActionKind::KillSession(_) => None,
    }
}
