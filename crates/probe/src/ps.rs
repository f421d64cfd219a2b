//! The foreground job, from one run of `ps` for all the panes of a batch.

use std::{
    collections::HashMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Stdio,
    sync::LazyLock,
    time::{Duration, Instant},
};

use detect::{Foreground, Process, Rules};
use launch::user_shell::Environment;
use parking_lot::Mutex;
use tmux::PaneState;
use tokio::{process::Command, runtime::Handle, time::timeout};

/// `ps` can hang on a process that is stuck in the kernel.
const TIMEOUT: Duration = Duration::from_secs(2);

/// How long a process's variables are remembered. The variables never change, but the pid is
/// eventually reused.
const VARIABLES_LIFETIME: Duration = Duration::from_secs(60);

/// How many levels of a job's descendants are searched for a process on another terminal.
const NESTING: usize = 6;

#[derive(Default)]
pub struct Table(Vec<Row>);

struct Row {
    parent: u32,
    group: u32,
    foreground_group: Option<u32>,
    process: Process,
}

impl Table {
    pub async fn read(rules: &Rules, panes: &[PaneState]) -> Self {
        // Terminals that no longer exist are left out, because any of them would make `ps` fail.
        let living = panes.iter().filter(|pane| std::fs::exists(&pane.tty).unwrap_or(false));
        let ttys: Vec<&str> = living.map(|pane| pane.tty.trim_start_matches("/dev/")).collect();
        if ttys.is_empty() {
            return Self::default();
        }
        let ttys = ttys.join(",");
        let columns = ["pid=", "ppid=", "pgid=", "tpgid=", "args="];
        let mut arguments: Vec<&str> =
            columns.into_iter().flat_map(|column| ["-o", column]).collect();
        match panes.iter().any(|pane| rules.hosts_terminals(&pane.command)) {
            true => arguments.extend(["-ww", "-A"]),
            false => arguments.extend(["-ww", "-t", &ttys]),
        }
        Self(run(&arguments).await.unwrap_or_default().lines().filter_map(row).collect())
    }

    /// The pane's foreground job. Blocks the thread.
    pub fn foreground(&self, pane: &PaneState) -> Option<Foreground> {
        let root = self.0.iter().find(|row| row.process.pid == pane.pid)?;
        let group = root.foreground_group?;
        let mut members: Vec<&Row> = self.0.iter().filter(|row| row.group == group).collect();
        members.sort_by_key(|row| row.process.pid != group);
        let (mut level, mut nested) = (members.clone(), Vec::new());
        for _ in 0..NESTING {
            let is_child = |row: &&Row| {
                row.group != group && level.iter().any(|parent| parent.process.pid == row.parent)
            };
            level = self.0.iter().filter(is_child).collect();
            nested.extend(level.iter().filter(|row| row.foreground_group == Some(row.group)));
        }
        let processes = |rows: Vec<&Row>| rows.iter().map(|row| rejoined(&row.process)).collect();
        Some(Foreground {
            group,
            is_root: group == root.group,
            processes: processes(members),
            nested: processes(nested),
            reading_tty: None,
        })
    }
}

async fn run(arguments: &[&str]) -> Option<String> {
    let mut ps = Command::new("ps");
    let output = ps.args(arguments).stdin(Stdio::null()).kill_on_drop(true).output();
    Some(String::from_utf8_lossy(&timeout(TIMEOUT, output).await.ok()?.ok()?.stdout).into_owned())
}

fn row(line: &str) -> Option<Row> {
    let mut words = line.split_whitespace();
    let mut number = || words.next()?.parse().ok();
    let (pid, parent, group, foreground_group) = (number()?, number()?, number()?, number());
    let process = Process { pid, argv: words.map(str::to_owned).collect() };
    Some(Row { parent, group, foreground_group, process })
}

/// `ps` prints an argument that has a space in the same way as two arguments. This function joins
/// the pieces of the program's path and of its script's path again, if the joined pieces name a
/// file.
fn rejoined(process: &Process) -> Process {
    const MOST_PIECES: usize = 8;
    let mut argv = process.argv.clone();
    let (mut at, mut operands) = (0, 0);
    while at < argv.len() && operands < 2 {
        if argv[at].starts_with('/') && at + 1 < argv.len() {
            let mut ends = at + 1..=argv.len().min(at + MOST_PIECES);
            if let Some(end) = ends.find(|end| Path::new(&argv[at..*end].join(" ")).is_file()) {
                let path = argv[at..end].join(" ");
                argv.splice(at..end, [path]);
            }
        }
        operands += usize::from(!argv[at].starts_with('-') || at == 0);
        at += 1;
    }
    Process { pid: process.pid, argv }
}

/// The values of `names` in a process's environment. Blocks the thread, so call this function from
/// a blocking task.
pub fn variables(pid: u32, names: &[&str]) -> Option<Vec<Option<String>>> {
    type Remembered = HashMap<(u32, String), (Instant, Option<Vec<Option<String>>>)>;
    static REMEMBERED: LazyLock<Mutex<Remembered>> = LazyLock::new(Mutex::default);
    let remembered = || REMEMBERED.lock();
    let key = (pid, names.join(" "));
    remembered().retain(|_, (read_at, _)| read_at.elapsed() < VARIABLES_LIFETIME);
    if let Some((_, values)) = remembered().get(&key) {
        return values.clone();
    }
    let value = |all: &Environment, name| all.get(OsStr::new(name))?.clone().into_string().ok();
    let values = environment(pid).map(|all| names.iter().map(|name| value(&all, *name)).collect());
    remembered().insert(key, (Instant::now(), values.clone()));
    values
}

/// Blocks the thread, so call this function from a blocking task.
pub fn environment(pid: u32) -> Option<Environment> {
    let listed =
        |flags| Handle::current().block_on(run(&[flags, "-o", "command=", "-p", &pid.to_string()]));
    let (command, both) = (listed("ww")?, listed("eww")?);
    // `ps` leaves out the environment of another user's process, and reports no error.
    let listed = both.strip_prefix(command.trim_end()).filter(|rest| rest.contains(" PATH="))?;
    Some(parse_environment(listed))
}

/// Blocks the thread, so call this function from a blocking task.
pub fn all_processes() -> Vec<Process> {
    let user = rustix::process::getuid().as_raw().to_string();
    let columns = ["pid=", "ppid=", "pgid=", "tpgid=", "args="].map(|column| ["-o", column]);
    let arguments = [columns.as_flattened(), &["-ww", "-U", &user]].concat();
    let listed = Handle::current().block_on(run(&arguments)).unwrap_or_default();
    listed.lines().filter_map(row).map(|row| row.process).collect()
}

/// Blocks the thread, so call this function from a blocking task.
pub fn working_folders() -> HashMap<u32, PathBuf> {
    let (mut folders, mut pid) = (HashMap::new(), 0);
    // A line `p123` names a process, and the following line `n/path` names that process's folder.
    for line in crate::program::output("lsof", &["-nPw", "-d", "cwd", "-Fpn"]).lines() {
        match line.split_at_checked(1) {
            Some(("p", digits)) => pid = digits.parse().unwrap_or(0),
            Some(("n", path)) => _ = folders.insert(pid, path.into()),
            _ => {}
        }
    }
    folders
}

/// How long a process has run. Blocks the thread, so call this function from a blocking task.
pub fn age(pid: u32) -> Option<Duration> {
    let listed = Handle::current().block_on(run(&["-o", "etime=", "-p", &pid.to_string()]))?;
    // `ps` writes the time as `[[days-]hours:]minutes:seconds`.
    let parts = listed.trim().rsplit(['-', ':']).zip([1, 60, 3600, 86400]);
    let seconds = parts.map(|(part, unit)| Some(part.parse::<u64>().ok()? * unit));
    seconds.sum::<Option<u64>>().map(Duration::from_secs)
}

/// A value may have spaces, so each value runs up to the next word that starts like `NAME=`.
fn parse_environment(listed: &str) -> Environment {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let mut variables = Vec::<(&str, String)>::new();
    for word in listed.trim_end_matches('\n').split(' ') {
        match (word.split_once('=').filter(|(name, _)| is_name(name)), variables.last_mut()) {
            (Some((name, value)), _) => variables.push((name, value.to_owned())),
            (None, Some((_, value))) => value.extend([" ", word]),
            (None, None) => {}
        }
    }
    variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_with_spaces_is_one_argument_again() {
        let folder = std::env::temp_dir().join(format!("My Agent Tools {}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        let script = folder.join("claude").to_string_lossy().into_owned();
        std::fs::write(&script, "").unwrap();
        let listed = row(&format!("7 1 7 7 node --no-warnings {script} fix it")).unwrap();
        let argv = rejoined(&listed.process).argv;
        std::fs::remove_dir_all(folder).unwrap();
        assert_eq!(argv, ["node", "--no-warnings", &script, "fix", "it"]);
    }

    #[test]
    fn a_variable_runs_up_to_the_next_one() {
        let all =
            parse_environment(" PATH=/bin CLAUDE_CONFIG_DIR=/home/me/.claude work HOME=/home/me\n");
        assert_eq!(all[OsStr::new("CLAUDE_CONFIG_DIR")], "/home/me/.claude work");
        assert_eq!(all[OsStr::new("HOME")], "/home/me");
        assert_eq!(all.len(), 3);
    }
}
