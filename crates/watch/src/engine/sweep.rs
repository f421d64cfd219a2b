//! Decides when to sweep, which is to list all panes. A sweep finds new panes, and the changes that
//! inotify misses: writes to `/dev/tty`, the kernel's echo, resizes and renames.
//!
//! A sweep is skipped while nothing changes, as tmux's CPU time or the poller's listing shows.

use std::time::Duration;

use tokio::time::Instant;

/// With this interval, a password prompt, or any change when polling, is seen within 1.5 s.
pub const INTERVAL: Duration = Duration::from_millis(900);

/// How long tmux takes to finish with our own client. Only after that delay does an unchanged CPU
/// time mean that nothing has changed in tmux.
const SETTLE: Duration = Duration::from_millis(10);

/// For this long after a change no sweep is skipped, since more changes are likely.
const ACTIVE_PERIOD: Duration = Duration::from_secs(3);

/// The same while no one follows the panes. A change that is worth a notification comes with output.
const UNFOLLOWED_ACTIVE_PERIOD: Duration = Duration::from_secs(1);

/// A pane's program can change without tmux waking, so sweeps can't be skipped for ever. They are
/// skipped for as long as the panes have already been quiet, within these two bounds. That time is
/// added once more for every hundred panes, since listing more panes costs more. While no one
/// follows the panes, the longer bound applies at once.
const SHORTEST_SKIP: Duration = Duration::from_secs(5);
const LONGEST_SKIP: Duration = Duration::from_secs(20);

/// If the poller's next listing is this late, tmux may have stalled, so a sweep runs to find out.
const POLL_TIMEOUT: Duration = Duration::from_millis(1500);

pub struct Sweep {
    due: Instant,
    stage: Stage,
    active_until: Instant,
    active_period: Duration,
    skip_until: Instant,
    done_at: Option<Instant>,
}

enum Stage {
    Plain,
    /// Waiting for the tmux server with this pid to go back to sleep.
    Settling(u32),
    /// Skipping sweeps for as long as the server's CPU time stays the same.
    Still(u32, u64),
}

impl Sweep {
    pub fn new(now: Instant) -> Self {
        let (active_until, active_period, done_at) = (now, UNFOLLOWED_ACTIVE_PERIOD, None);
        Self {
            due: now,
            stage: Stage::Plain,
            active_until,
            active_period,
            skip_until: now,
            done_at,
        }
    }

    /// Whether the last sweep is too old for someone who has only now begun to read the panes.
    pub fn is_old(&self, now: Instant) -> bool {
        self.done_at.is_some_and(|done_at| now >= done_at + SHORTEST_SKIP)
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
                self.stage =
                    cpu_time(pid).map_or(Stage::Plain, |cpu_time| Stage::Still(pid, cpu_time));
                false
            }
            Stage::Still(pid, then) => now >= self.skip_until || cpu_time(*pid) != Some(*then),
        }
    }

    /// Notes that we have woken tmux, when [`Self::wanted`] has just found nothing new.
    pub fn settle_again(&mut self, now: Instant) {
        if let Stage::Still(pid, _) = self.stage {
            (self.stage, self.due) = (Stage::Settling(pid), now + SETTLE);
        }
    }

    /// Notes that something has changed in tmux.
    pub fn note_activity(&mut self, now: Instant) {
        self.active_until = now + self.active_period;
    }

    /// Notes that the poller has listed all panes. The poller's listing never puts off the first
    /// sweep, because after a stall only a sweep marks the panes as current again.
    pub fn note_polled(&mut self, now: Instant, has_changed: bool) {
        let Some(done_at) = self.done_at else { return };
        if has_changed {
            self.due = self.due.min(done_at + INTERVAL);
            self.note_activity(now);
        } else if now >= self.active_until {
            self.due = (now + POLL_TIMEOUT).min(self.skip_until.max(done_at + LONGEST_SKIP));
        }
    }

    /// Notes that a sweep has ended. `server` is tmux's pid, if `/proc` may be used.
    pub fn done(&mut self, now: Instant, server: Option<u32>, panes: usize, is_followed: bool) {
        self.active_period = if is_followed { ACTIVE_PERIOD } else { UNFOLLOWED_ACTIVE_PERIOD };
        let shortest = if is_followed { SHORTEST_SKIP } else { LONGEST_SKIP };
        let skip = now.duration_since(self.active_until).clamp(shortest, LONGEST_SKIP);
        (self.done_at, self.skip_until) = (Some(now), now + skip * (1 + panes as u32 / 100));
        (self.stage, self.due) = match server.filter(|_| now >= self.active_until) {
            Some(pid) => (Stage::Settling(pid), now + SETTLE),
            None => (Stage::Plain, now + INTERVAL),
        };
    }
}

/// The process's time on a CPU, which grows whenever tmux wakes for output or for a command.
#[cfg(target_os = "linux")]
fn cpu_time(pid: u32) -> Option<u64> {
    let figures = procfs::process::Process::new(pid as i32).ok()?.schedstat().ok()?;
    // A kernel that does not keep these figures shows zeros.
    Some(figures.sum_exec_runtime).filter(|time| *time > 0)
}

#[cfg(not(target_os = "linux"))]
fn cpu_time(_pid: u32) -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tenths of a second at which there is a sweep, if the poller lists panes as `polled` says.
    fn sweeps(polled: impl Fn(u64) -> Option<bool>) -> Vec<u64> {
        let start = Instant::now();
        let mut sweep = Sweep::new(start);
        let is_swept = |&tenth: &u64| {
            let now = start + Duration::from_millis(tenth * 100);
            polled(tenth).into_iter().for_each(|has_changed| sweep.note_polled(now, has_changed));
            sweep.wanted(now).then(|| sweep.done(now, None, 1, true)).is_some()
        };
        (0..100).filter(is_swept).collect()
    }

    #[test]
    fn the_pollers_listing_stands_in_for_the_sweep_until_it_changes_or_stops() {
        let is_listed = |tenth| tenth % 9 == 1;
        assert_eq!(sweeps(|tenth| is_listed(tenth).then_some(false)), [0]);
        assert_eq!(sweeps(|tenth| is_listed(tenth).then_some(tenth == 28)), [0, 28, 37, 46, 55]);
        assert_eq!(
            sweeps(|tenth| (is_listed(tenth) && tenth < 70).then_some(false)),
            [0, 79, 88, 97]
        );
    }

    #[test]
    fn a_listing_that_comes_just_before_the_first_sweep_does_not_replace_it() {
        assert_eq!(sweeps(|tenth| (tenth % 9 == 0).then_some(false)), [0]);
    }
}
