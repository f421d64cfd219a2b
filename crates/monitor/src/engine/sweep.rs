//! When to list all panes. That finds new ones, and the changes that no signal reports: writes
//! to `/dev/tty`, the kernel's echo, resizes and renames.

use std::time::Duration;

use tokio::time::Instant;

/// Keeps a password prompt, or any change when polling, under 1.5 s from being seen.
const INTERVAL: Duration = Duration::from_millis(900);

/// How long tmux needs to finish with our own client, before its stillness means anything.
const SETTLE: Duration = Duration::from_millis(10);

/// After a change, more is likely, and sweeps are not skipped.
const LIVELY: Duration = Duration::from_secs(3);

/// A program can give way to another without tmux waking, so a sweep is never put off for longer
/// than this; and as long again for each full hundred panes, which make listing dear.
const LONGEST_SKIP: Duration = Duration::from_secs(5);

pub struct Sweep {
    due: Instant,
    stage: Stage,
    lively_until: Instant,
    skip_until: Instant,
}

enum Stage {
    Plain,
    /// Waiting for the server with this pid to go back to sleep.
    Settling(u32),
    /// Skipping sweeps for as long as the server's pulse reads the same.
    Still(u32, String),
}

impl Sweep {
    pub fn new(now: Instant) -> Self {
        Self { due: now, stage: Stage::Plain, lively_until: now, skip_until: now }
    }

    /// When to call [`Self::wanted`] next.
    pub fn due(&self) -> Instant {
        self.due
    }

    /// Whether to list panes now.
    pub fn wanted(&mut self, now: Instant) -> bool {
        if now < self.due {
            return false;
        }
        self.due = now + INTERVAL;
        match &self.stage {
            Stage::Plain => true,
            &Stage::Settling(pid) => {
                self.stage = pulse(pid).map_or(Stage::Plain, |pulse| Stage::Still(pid, pulse));
                false
            }
            Stage::Still(pid, then) => now >= self.skip_until || pulse(*pid).as_ref() != Some(then),
        }
    }

    /// Notes that something has changed in tmux.
    pub fn stir(&mut self, now: Instant) {
        self.lively_until = now + LIVELY;
    }

    /// Notes a sweep. `server` is tmux's pid, if `/proc` may be asked about it.
    pub fn done(&mut self, now: Instant, server: Option<u32>, panes: usize) {
        self.skip_until = now + LONGEST_SKIP * (1 + panes as u32 / 100);
        (self.stage, self.due) = match server.filter(|_| now >= self.lively_until) {
            Some(pid) => (Stage::Settling(pid), now + SETTLE),
            None => (Stage::Plain, now + INTERVAL),
        };
    }
}

/// The process's time on a CPU. It moves whenever tmux wakes, for output or for a command.
fn pulse(pid: u32) -> Option<String> {
    // A kernel that does not keep these figures shows zeros.
    std::fs::read_to_string(format!("/proc/{pid}/schedstat"))
        .ok()
        .filter(|text| !text.starts_with("0 "))
}
