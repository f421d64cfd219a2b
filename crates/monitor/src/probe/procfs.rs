//! A pane's processes, from Linux's `/proc`.

use std::{fs, os::unix::process::ExitStatusExt, path::Path, process::ExitStatus};

use detect::{Exit, Foreground, Process};
use tmux::PaneState;

/// A parallel build has hundreds of processes, and the first few tell as much.
const MAX_PROCESSES: usize = 32;

/// The number of `read`, which differs between processors.
const READ_SYSCALL: Option<&str> = if cfg!(target_arch = "x86_64") {
    Some("0")
} else if cfg!(any(target_arch = "aarch64", target_arch = "riscv64")) {
    Some("63")
} else {
    None
};

pub fn foreground(pane: &PaneState) -> Option<Foreground> {
    let (root_group, group) = groups(pane.pid)?;
    let group = group?;
    let mut tree = vec![group];
    tree.extend((pane.pid != group).then_some(pane.pid));
    let mut next = 0;
    while let Some(&pid) = tree.get(next).filter(|_| tree.len() < MAX_PROCESSES) {
        tree.extend(children(pid).into_iter().filter(|&child| child != group));
        next += 1;
    }
    tree.truncate(MAX_PROCESSES);
    tree.retain(|&pid| groups(pid).is_some_and(|(own, _)| own == group));

    let reading: Vec<_> = tree.iter().map(|&pid| reads(pid, &pane.tty)).collect();
    let known = !reading.is_empty() && !reading.contains(&None);
    Some(Foreground {
        group,
        is_root: group == root_group,
        processes: tree.into_iter().map(|pid| Process { pid, argv: argv(pid) }).collect(),
        reading_tty: if reading.contains(&Some(true)) {
            Some(true)
        } else {
            known.then_some(false)
        },
    })
}

/// How `pid` ended, while `parent` has not collected it. A tmux that is built with utempter, as
/// Debian's is, can miss its child's end, and leaves it so until another one ends.
pub fn uncollected_exit(pid: u32, parent: u32) -> Option<Exit> {
    let stat = read(pid, "stat")?;
    let fields = fields(&stat)?;
    if *fields.first()? != "Z" || fields.get(1)?.parse() != Ok(parent) {
        return None;
    }
    let status = ExitStatus::from_raw(fields.get(49)?.parse().ok()?);
    status.code().map(Exit::Status).or(status.signal().map(|it| Exit::Signal(it.to_string())))
}

fn read(pid: u32, file: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{file}")).ok()?).into_owned())
}

/// The fields of `stat` after the process's name, which can hold spaces and brackets.
fn fields(stat: &str) -> Option<Vec<&str>> {
    Some(stat.rsplit_once(") ")?.1.split_whitespace().collect())
}

/// A process's own group, and the group that has its terminal.
fn groups(pid: u32) -> Option<(u32, Option<u32>)> {
    let stat = read(pid, "stat")?;
    let fields = fields(&stat)?;
    Some((fields.get(2)?.parse().ok()?, fields.get(5)?.parse().ok()))
}

fn children(pid: u32) -> Vec<u32> {
    let list = read(pid, &format!("task/{pid}/children")).unwrap_or_default();
    list.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

fn argv(pid: u32) -> Vec<String> {
    let line = read(pid, "cmdline").unwrap_or_default();
    line.trim_end_matches('\0').split('\0').map(str::to_owned).collect()
}

/// Whether the process is blocked reading `tty`. Yama, as on Ubuntu, won't say.
fn reads(pid: u32, tty: &str) -> Option<bool> {
    let call = read(pid, "syscall")?;
    let mut words = call.split_whitespace();
    if words.next()? != READ_SYSCALL? {
        return Some(false);
    }
    let descriptor = u32::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()?;
    let file = fs::read_link(format!("/proc/{pid}/fd/{descriptor}")).ok()?;
    Some(file == Path::new(tty) || file == Path::new("/dev/tty"))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::{self, Command};

    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

    use super::*;

    #[test]
    fn an_exit_is_read_until_its_parent_collects_it() {
        let killed = Exit::Signal("9".into());
        for (end, exit) in
            [("exit 0", Exit::Status(0)), ("exit 3", Exit::Status(3)), ("kill -9 $$", killed)]
        {
            let mut child = Command::new("sh").args(["-c", end]).spawn().unwrap();
            let leave = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            waitid(WaitId::Pid(Pid::from_child(&child)), leave).unwrap();
            assert_eq!(uncollected_exit(child.id(), process::id()), Some(exit));
            assert_eq!(uncollected_exit(child.id(), process::id() + 1), None);
            child.wait().unwrap();
            assert_eq!(uncollected_exit(child.id(), process::id()), None);
        }
    }
}
