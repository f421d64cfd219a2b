//! The foreground job, from one run of `ps` for all the panes of a batch.
//!
//! `ps` says which terminal and which group each process has, which `sysinfo` does not. The
//! arguments of a job's processes are then read exactly.

use std::{
    collections::{BTreeMap, HashMap},
    process::Stdio,
    time::Duration,
};

use detect::{Foreground, Process};
use parking_lot::Mutex;
use rustix::process::{Pid, test_kill_process};
use tmux::PaneState;
use tokio::{process::Command, time::timeout};

use crate::{portable, wrapper};

/// `ps` can hang on a process that is stuck in the kernel.
const TIMEOUT: Duration = Duration::from_secs(2);

/// How many levels of a job's descendants are searched for a process on another terminal.
const NESTING: usize = 6;

/// For each terminal that had a shell's wrapper, the terminal that the shell was on. Listing both
/// costs far less than listing every process. An entry that is out of date only lists too much.
static INNER_TTYS: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
pub struct Table(Vec<Row>);

struct Row {
    pid: u32,
    parent: u32,
    group: u32,
    foreground_group: Option<u32>,
    /// The terminal's path, if the process has a terminal.
    tty: Option<String>,
    /// The arguments, joined by spaces.
    command_line: String,
}

impl Table {
    /// `hosts_terminals` says whether the program of that name can run another terminal in its own.
    pub async fn read(panes: &[PaneState], hosts_terminals: impl Fn(&str) -> bool) -> Self {
        if !panes.iter().any(|pane| hosts_terminals(&pane.command)) {
            let table = Self::of_terminals(panes).await;
            // tmux names only the wrapper, so the program inside is looked for in the table.
            let is_whole = |wrapper: &Row| {
                let Some(shell) = table.shell_row(wrapper.pid) else { return false };
                let leader = shell.foreground_group.and_then(|group| table.row(group));
                !leader.is_some_and(|leader| hosts_terminals(leader.name()))
            };
            if panes.iter().filter_map(|pane| table.wrapper_in(pane)).all(is_whole) {
                return table;
            }
        }
        let table = Self::list(&["-A"]).await;
        let inner_tty = |pane| table.shell_row(table.wrapper_in(pane)?.pid)?.tty.clone();
        let pairs = panes.iter().filter_map(|pane| Some((pane.tty.clone(), inner_tty(pane)?)));
        INNER_TTYS.lock().extend(pairs);
        table
    }

    async fn of_terminals(panes: &[PaneState]) -> Self {
        let mut ttys: Vec<String> = panes.iter().map(|pane| pane.tty.clone()).collect();
        ttys.extend(panes.iter().filter_map(|pane| INNER_TTYS.lock().get(&pane.tty).cloned()));
        // Terminals that no longer exist are left out, because any of them would make `ps` fail.
        let living = ttys.iter().filter(|tty| std::fs::exists(tty).unwrap_or(false));
        let mut names: Vec<&str> = living.map(|tty| tty.trim_start_matches("/dev/")).collect();
        names.sort_unstable();
        names.dedup();
        match names.is_empty() {
            true => Self::default(),
            false => Self::list(&["-t", &names.join(",")]).await,
        }
    }

    async fn list(selection: &[&str]) -> Self {
        let columns = ["pid=", "ppid=", "pgid=", "tpgid=", "tty=", "args="];
        let mut ps = Command::new("ps");
        ps.args(columns.iter().flat_map(|column| ["-o", column])).arg("-ww").args(selection);
        let output = timeout(TIMEOUT, ps.stdin(Stdio::null()).kill_on_drop(true).output()).await;
        let Ok(Ok(output)) = output else { return Self::default() };
        Self(String::from_utf8_lossy(&output.stdout).lines().filter_map(Row::parse).collect())
    }

    fn row(&self, pid: u32) -> Option<&Row> {
        self.0.iter().find(|row| row.pid == pid)
    }

    /// Whether the pane's job is listed, is no shell's wrapper, and still has its leader.
    pub fn has_job_of(&self, pane: &PaneState) -> bool {
        let leader = self.row(pane.pid).and_then(|root| root.foreground_group);
        let leader = leader.and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
        leader.is_some_and(|pid| test_kill_process(pid).is_ok()) && self.wrapper_in(pane).is_none()
    }

    fn wrapper_in(&self, pane: &PaneState) -> Option<&Row> {
        let group = self.row(pane.pid)?.foreground_group?;
        self.0.iter().find(|row| row.group == group && wrapper::is_wrapper(&row.command_line))
    }

    fn shell_row(&self, wrapper: u32) -> Option<&Row> {
        let outer = &self.row(wrapper)?.tty;
        self.0.iter().find(|row| row.parent == wrapper && row.tty.is_some() && row.tty != *outer)
    }

    /// The child of `wrapper` that is on another terminal, and that terminal's path.
    pub fn shell_under(&self, wrapper: u32) -> Option<(u32, String)> {
        let shell = self.shell_row(wrapper)?;
        Some((shell.pid, shell.tty.clone()?))
    }

    /// The foreground job of the terminal whose first process is `root`. Blocks the thread.
    pub fn foreground(&self, root: u32) -> Option<Foreground> {
        let root = self.row(root)?;
        let group = root.foreground_group?;
        let mut members: Vec<&Row> = self.0.iter().filter(|row| row.group == group).collect();
        members.sort_by_key(|row| row.pid != group);
        let (mut level, mut nested) = (members.clone(), Vec::new());
        for _ in 0..NESTING {
            let is_child = |row: &&Row| {
                row.group != group && level.iter().any(|parent| parent.pid == row.parent)
            };
            level = self.0.iter().filter(is_child).collect();
            nested.extend(level.iter().filter(|row| row.foreground_group == Some(row.group)));
        }
        let pids: Vec<u32> = members.iter().chain(&nested).map(|row| row.pid).collect();
        let exact = portable::arguments(&pids);
        let processes = |rows: Vec<&Row>| rows.iter().map(|row| row.process(&exact)).collect();
        Some(Foreground {
            group,
            is_root: group == root.group,
            processes: processes(members),
            nested: processes(nested),
            reading_tty: None,
        })
    }
}

impl Row {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let mut number = || words.next()?.parse().ok();
        let (pid, parent, group, foreground_group) = (number()?, number()?, number()?, number());
        let tty = Some(words.next()?).filter(|name| !name.starts_with('?'));
        let tty = tty.map(|name| format!("/dev/{name}"));
        let command_line = words.collect::<Vec<_>>().join(" ");
        Some(Self { pid, parent, group, foreground_group, tty, command_line })
    }

    fn name(&self) -> &str {
        let program = self.command_line.split(' ').next().unwrap_or_default();
        program.rsplit('/').next().unwrap_or_default()
    }

    /// On macOS, only `ps` may read the arguments of another user's process, such as `sudo`. Such a
    /// process gets the words that `ps` printed.
    fn process(&self, exact: &HashMap<u32, Vec<String>>) -> Process {
        let words = || self.command_line.split(' ').map(str::to_owned).collect();
        Process { pid: self.pid, argv: exact.get(&self.pid).cloned().unwrap_or_else(words) }
    }
}

/// A shell command that succeeds while `group` is the foreground job of the terminal of `shell`.
pub fn foreground_check(shell: u32, group: u32) -> String {
    format!("ps -o tpgid= -p {shell} | grep -qw {group}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_macs_table_gives_the_wrapped_shell_and_the_words_of_another_users_job() {
        // No system has pids this high, so nothing can be read of these processes.
        let listed = "5000001 1 5000001 5000001 ttys003 zsh (qterm)
            5000002 5000001 5000002 0 ?? q _ telemetry
            5000003 5000001 5000003 5000004 ttys004 /bin/zsh --login
            5000004 5000003 5000004 5000004 ttys004 sudo make install";
        let table = Table(listed.lines().filter_map(Row::parse).collect());
        assert_eq!(table.shell_under(5000001), Some((5000003, "/dev/ttys004".to_owned())));
        let job = table.foreground(5000003).unwrap();
        assert_eq!(job.processes[0].argv, ["sudo", "make", "install"]);
    }
}
