//! Who did what to which pane. It is kept in memory, and never has what was typed.

use std::{
    collections::VecDeque,
    sync::{Mutex, PoisonError},
};

use model::{Caller, Deed, LoggedAction, Refusal, Timestamp};

/// About what a person would scroll through.
const KEPT: usize = 100;

const LIVE_TYPING: &str = "live typing";

#[derive(Default)]
pub struct Log(Mutex<VecDeque<LoggedAction>>);

impl Log {
    pub fn record(&self, caller: &Caller, deed: &Deed, target: &str, result: &Result<(), Refusal>) {
        let what = match deed {
            Deed::Send(..) => "reply".to_owned(),
            Deed::Key(_, key) => format!("key {}", key.name()),
            Deed::Keys(..) => LIVE_TYPING.to_owned(),
            Deed::Answer(..) => "answer".to_owned(),
            Deed::Image(..) => "image".to_owned(),
            Deed::Interrupt(_) => "interrupt".to_owned(),
            Deed::SwitchMode(_) => "switch mode".to_owned(),
            Deed::NewSession(_) => "new session".to_owned(),
            Deed::TagPane(..) => "tag pane".to_owned(),
            Deed::TagSession(..) => "tag session".to_owned(),
            Deed::Notify(..) => "notify".to_owned(),
            // A script may report it every second, which would push out all else.
            Deed::Progress(..) => return,
            Deed::KillPane(_) => "kill pane".to_owned(),
            Deed::KillSession(_) => "kill session".to_owned(),
        };
        let refused = result.as_ref().err().map(|refusal| refusal.code);
        let entry = LoggedAction {
            at: Timestamp::now(),
            who: caller.name.clone(),
            what,
            target: target.to_owned(),
            refused,
        };
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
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
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}
