//! Keeps the machine from sleeping while an agent works or waits, or a reply is still to be sent.
//!
//! The system's own program holds the lock for as long as its child `cat` runs. That reads a pipe
//! from us, and so ends with the server, however the server ends.

use std::{fs, path::Path, process::Stdio, time::Duration};

use model::Status;
use tokio::{
    process::{Child, Command},
    time::{Instant, sleep},
};

use crate::{Monitor, Supervised, scheduler, supervise};

/// The program that keeps this system awake.
pub const AWAKE_PROGRAM: &str =
    if cfg!(target_os = "macos") { "caffeinate" } else { "systemd-inhibit" };

const ARGUMENTS: &[&str] = match cfg!(target_os = "macos") {
    // The system honours `-s` only on mains power.
    true => &["-s", "cat"],
    false => &["--what=sleep", "--who=Agent Monitor", "--why=An agent is at work", "cat"],
};

/// Leaves time to notify that a turn has ended, and bridges the gap between two turns.
const LINGER_TIME: Duration = Duration::from_secs(10);

/// The least time between two looks at the panes.
const TICK: Duration = Duration::from_secs(1);

/// The pause after the program has failed, as it does where it is not installed or not allowed.
const RETRY_DELAY: Duration = Duration::from_secs(60);

impl Monitor {
    /// Starts keeping the machine awake whenever that is needed.
    pub fn keep_awake(&self) {
        supervise(KeepAwake { monitor: self.clone(), holder: None, failed_at: None });
    }
}

struct KeepAwake {
    monitor: Monitor,
    holder: Option<Child>,
    failed_at: Option<Instant>,
}

impl Supervised for KeepAwake {
    const NAME: &str = "the task that keeps the machine awake";

    async fn run(&mut self) {
        let mut state = self.monitor.subscribe();
        let mut scheduled = self.monitor.0.scheduler.changes();
        let mut needed_at = None;
        loop {
            let is_at_work = state.borrow_and_update().all().any(|pane| {
                pane.agent.is_some()
                    && matches!(pane.team_status(), Status::Running | Status::Waiting)
            });
            if is_at_work || scheduler::any_open(&self.monitor) {
                needed_at = Some(Instant::now());
            }
            let is_needed = needed_at.is_some_and(|at| at.elapsed() < LINGER_TIME);
            if is_needed && !is_on_battery(Path::new("/sys/class/power_supply")) {
                self.hold().await;
            } else {
                // This closes the pipe.
                self.holder = None;
            }
            sleep(TICK).await;
            if !is_needed {
                tokio::select! {
                    _ = state.changed() => {}
                    _ = scheduled.changed() => {}
                }
            }
        }
    }
}

impl KeepAwake {
    async fn hold(&mut self) {
        if let Some(ended) = self.holder.take_if(|it| !matches!(it.try_wait(), Ok(None))) {
            let said = ended.wait_with_output().await.map(|it| it.stderr).unwrap_or_default();
            self.fail(&format!("it ended. {}", String::from_utf8_lossy(&said).trim()));
        }
        if self.holder.is_none() && self.failed_at.is_none_or(|at| at.elapsed() >= RETRY_DELAY) {
            let mut command = Command::new(AWAKE_PROGRAM);
            command.args(ARGUMENTS).stdin(Stdio::piped()).stdout(Stdio::null());
            match command.stderr(Stdio::piped()).spawn() {
                Ok(holder) => self.holder = Some(holder),
                Err(error) => self.fail(&error.to_string()),
            }
        }
    }

    /// Only the first failure is logged, since the same one would follow every minute.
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
