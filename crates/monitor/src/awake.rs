//! Keeps the machine from sleeping while an agent works or waits, or a reply is still to be sent.
//!
//! The system's own program holds the sleep lock for as long as its child `cat` runs. `cat` reads a
//! pipe from the server, and so ends with the server, however the server ends.

use std::{collections::HashSet, fs, path::Path, process::Stdio, time::Duration};

use tokio::{
    process::{Child, Command},
    sync::watch::Receiver,
    time::{Instant, sleep_until},
};
use watch::{Event, EventKind, Supervised, Watcher, supervise};

/// The program that keeps this system awake.
pub const AWAKE_PROGRAM: &str =
    if cfg!(target_os = "macos") { "caffeinate" } else { "systemd-inhibit" };

const ARGUMENTS: &[&str] = match cfg!(target_os = "macos") {
    // The system honours `-s` only on mains power.
    true => &["-s", "cat"],
    false => &["--what=sleep", "--who=Agent Monitor", "--why=An agent is at work", "cat"],
};

/// How long the machine stays awake after the need has ended. The delay leaves time to notify that
/// a turn has ended, and bridges the gap between two turns.
const LINGER_TIME: Duration = Duration::from_secs(10);

/// While the machine is kept awake, the need, the battery and the program are checked this often.
const TICK: Duration = Duration::from_secs(1);

/// The pause after the program has failed, as it does where it is not installed or not allowed.
const RETRY_DELAY: Duration = Duration::from_secs(60);

/// `has_queued_message` says whether a message is still to be sent.
pub fn start(watcher: Watcher, has_queued_message: Receiver<bool>) {
    supervise(KeepAwake { watcher, has_queued_message, holder: None, failed_at: None });
}

struct KeepAwake {
    watcher: Watcher,
    has_queued_message: Receiver<bool>,
    holder: Option<Child>,
    failed_at: Option<Instant>,
}

impl Supervised for KeepAwake {
    const NAME: &str = "the task that keeps the machine awake";

    async fn run(&mut self) {
        let (mut events, mut at_work) = (self.watcher.events(), HashSet::new());
        let (mut needed_at, mut next_check) = (None, Some(Instant::now()));
        loop {
            tokio::select! {
                batch = events.next() => {
                    for Event { pane, kind, .. } in batch {
                        let works = pane.agent.is_some() && pane.team_status().is_at_work();
                        match works && kind != EventKind::Gone {
                            true => at_work.insert(pane.id.clone()),
                            false => at_work.remove(&pane.id),
                        };
                    }
                }
                Ok(()) = self.has_queued_message.changed() => {}
                () = sleep_until(next_check.unwrap_or_else(Instant::now)), if next_check.is_some() => {}
            }
            let now = Instant::now();
            if !at_work.is_empty() || *self.has_queued_message.borrow() {
                needed_at = Some(now);
            }
            if next_check.is_some_and(|due| now < due) {
                continue;
            }
            let is_needed = needed_at.is_some_and(|at| at.elapsed() < LINGER_TIME);
            next_check = is_needed.then_some(now + TICK);
            if is_needed && !is_on_battery(Path::new("/sys/class/power_supply")) {
                self.hold().await;
            } else {
                // Dropping the child closes its pipe, which releases the lock.
                self.holder = None;
            }
        }
    }
}

impl KeepAwake {
    async fn hold(&mut self) {
        if let Some(ended) = self.holder.take_if(|child| !matches!(child.try_wait(), Ok(None))) {
            let said =
                ended.wait_with_output().await.map(|output| output.stderr).unwrap_or_default();
            self.fail(&format!("it ended. {}", String::from_utf8_lossy(&said).trim()));
        }
        if self.holder.is_none() && self.failed_at.is_none_or(|at| at.elapsed() >= RETRY_DELAY) {
            let mut command = Command::new(AWAKE_PROGRAM);
            command.args(ARGUMENTS).stdin(Stdio::piped()).stdout(Stdio::null());
            match command.stderr(Stdio::piped()).spawn() {
                Ok(holder) => {
                    tracing::debug!("keeping the machine awake");
                    self.holder = Some(holder);
                }
                Err(error) => self.fail(&error.to_string()),
            }
        }
    }

    /// Only the first failure is logged, since the same failure would follow every minute.
    fn fail(&mut self, problem: &str) {
        if self.failed_at.replace(Instant::now()).is_none() {
            tracing::warn!("keep_awake can't use {AWAKE_PROGRAM}: {problem}");
        }
    }
}

/// Whether Linux lists, in `folder`, a battery of the machine's own that is running down.
fn is_on_battery(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|supply| {
        let is = |name, value| {
            fs::read_to_string(supply.path().join(name)).is_ok_and(|text| text.trim() == value)
        };
        // A mouse's battery has the scope `Device`.
        is("type", "Battery") && is("status", "Discharging") && !is("scope", "Device")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_machines_own_battery_counts_and_only_while_it_runs_down() {
        let folder = tempfile::tempdir().unwrap();
        let battery = |name: &str, status: &str, scope: &str| {
            let supply = folder.path().join(name);
            fs::create_dir_all(&supply).unwrap();
            for (file, value) in [("type", "Battery"), ("status", status), ("scope", scope)] {
                fs::write(supply.join(file), format!("{value}\n")).unwrap();
            }
            is_on_battery(folder.path())
        };
        assert!(!is_on_battery(&folder.path().join("missing")));
        assert!(!battery("mouse", "Discharging", "Device"));
        assert!(!battery("BAT0", "Not charging", "System"));
        assert!(battery("BAT0", "Discharging", "System"));
    }
}
