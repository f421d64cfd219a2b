//! The foreground job, from one run of `ps` for all the panes of a batch.

use std::{process::Stdio, time::Duration};

use detect::{Foreground, Process};
use tmux::PaneState;
use tokio::{process::Command, time::timeout};

/// `ps` can hang on a process that is stuck in the kernel.
const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Table(Vec<Row>);

struct Row {
    group: u32,
    foreground_group: Option<u32>,
    process: Process,
}

impl Table {
    pub async fn read(panes: &[PaneState]) -> Self {
        // One terminal that has gone would fail the whole run.
        let living = panes.iter().filter(|pane| std::fs::exists(&pane.tty).unwrap_or(false));
        let ttys: Vec<&str> = living.map(|pane| pane.tty.trim_start_matches("/dev/")).collect();
        if ttys.is_empty() {
            return Self::default();
        }
        let mut ps = Command::new("ps");
        ps.args([
            "-ww",
            "-o",
            "pid=",
            "-o",
            "pgid=",
            "-o",
            "tpgid=",
            "-o",
            "args=",
            "-t",
            &ttys.join(","),
        ]);
        match timeout(TIMEOUT, ps.stdin(Stdio::null()).kill_on_drop(true).output()).await {
            Ok(Ok(output)) => {
                Self(String::from_utf8_lossy(&output.stdout).lines().filter_map(row).collect())
            }
            _ => Self::default(),
        }
    }

    pub fn foreground(&self, pane: &PaneState) -> Option<Foreground> {
        let root = self.0.iter().find(|row| row.process.pid == pane.pid)?;
        let group = root.foreground_group?;
        let members = self.0.iter().filter(|row| row.group == group);
        let mut processes: Vec<Process> = members.map(|row| row.process.clone()).collect();
        processes.sort_by_key(|process| process.pid != group);
        Some(Foreground { group, is_root: group == root.group, processes, reading_tty: None })
    }
}

fn row(line: &str) -> Option<Row> {
    let mut words = line.split_whitespace();
    let (pid, group) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    let foreground_group = words.next()?.parse().ok();
    Some(Row {
        group,
        foreground_group,
        process: Process { pid, argv: words.map(str::to_owned).collect() },
    })
}
