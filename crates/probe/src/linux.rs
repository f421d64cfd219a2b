//! A pane's processes, from Linux's `/proc`.

use std::{
    io,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::ExitStatus,
    time::{Duration, SystemTime},
};

use detect::{Exit, Foreground, Process};
use procfs::{
    Current, Uptime,
    process::{self, FDTarget, Stat},
};

use crate::Environment;

/// The most processes that are read for one pane. A parallel build has hundreds, and the first few
/// tell as much as all of them.
const MAX_PROCESSES: usize = 32;

/// The most threads that are checked. A program's reading thread is among its first few.
const MAX_THREADS: usize = 16;

/// The system call numbers of `read` and `futex`, which differ between processors.
const SYSCALLS: Option<(&str, &str)> = if cfg!(target_arch = "x86_64") {
    Some(("0", "202"))
} else if cfg!(any(target_arch = "aarch64", target_arch = "riscv64")) {
    Some(("63", "98"))
} else {
    None
};

/// One entry of `/proc`.
struct Entry {
    process: process::Process,
    stat: Stat,
}

impl Entry {
    fn of(pid: u32) -> Option<Self> {
        let process = open(pid)?;
        Some(Self { stat: process.stat().ok()?, process })
    }

    fn children(&self) -> Vec<u32> {
        self.process.task_main_thread().and_then(|task| task.children()).unwrap_or_default()
    }

    fn describe(&self) -> Process {
        Process { pid: self.stat.pid as u32, argv: self.process.cmdline().unwrap_or_default() }
    }

    /// Whether the process is blocked reading `tty`. `None` if the kernel won't say, as with Yama
    /// on Ubuntu.
    ///
    /// The answer is also `None` if a thread other than the main thread is reading. Java and Go
    /// read their input that way, but so does a program that only listens for a key while it works.
    fn reads(&self, tty: &str) -> Option<bool> {
        let call = self.syscall("syscall")?;
        if call.split(' ').next()? != SYSCALLS?.1 {
            return self.is_read_of(&call, tty);
        }
        let threads = self.process.tasks().ok()?.flatten().take(MAX_THREADS);
        let mut calls =
            threads.filter_map(|thread| self.syscall(&format!("task/{}/syscall", thread.tid)));
        calls.all(|call| self.is_read_of(&call, tty) != Some(true)).then_some(false)
    }

    fn syscall(&self, file: &str) -> Option<String> {
        io::read_to_string(self.process.open_relative(file).ok()?).ok()
    }

    fn is_read_of(&self, call: &str, tty: &str) -> Option<bool> {
        let mut words = call.split_whitespace();
        if words.next()? != SYSCALLS?.0 {
            return Some(false);
        }
        let descriptor = i32::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()?;
        Some(match self.process.fd_from_fd(descriptor).ok()?.target {
            FDTarget::Path(file) => file == Path::new(tty) || file == Path::new("/dev/tty"),
            _ => false,
        })
    }
}

fn open(pid: u32) -> Option<process::Process> {
    process::Process::new(pid.try_into().ok()?).ok()
}

/// The foreground job of the terminal `tty`, whose first process is `pid`.
pub fn foreground(pid: u32, tty: &str) -> Option<Foreground> {
    let root = Entry::of(pid)?;
    let (root_group, terminal) = (root.stat.pgrp, root.stat.tty_nr);
    let group = u32::try_from(root.stat.tpgid).ok()?;
    // `tree` holds each process, with whether it belongs to the job or descends from the job.
    let leader = (pid != group).then(|| Entry::of(group)).flatten();
    let in_job = |entry: &Entry| entry.stat.pgrp as u32 == group;
    let mut tree: Vec<_> =
        leader.into_iter().chain([root]).map(|entry| (in_job(&entry), entry)).collect();
    let mut next = 0;
    while let Some((of_job, parent)) = tree.get(next).filter(|_| tree.len() < MAX_PROCESSES) {
        let (of_job, room) = (*of_job, MAX_PROCESSES - tree.len());
        let children = parent.children().into_iter().filter(|&child| child != group);
        tree.extend(
            children
                .take(room)
                .filter_map(Entry::of)
                .map(|child| (of_job || in_job(&child), child)),
        );
        next += 1;
    }
    let of_job = || tree.iter().filter(|(of_job, _)| *of_job).map(|(_, entry)| entry);
    let members = || of_job().filter(|entry| in_job(entry));
    let nested = of_job()
        .filter(|entry| entry.stat.tty_nr != terminal && entry.stat.pgrp == entry.stat.tpgid);

    let reading: Vec<_> = members().map(|entry| entry.reads(tty)).collect();
    let known = !reading.is_empty() && !reading.contains(&None);
    Some(Foreground {
        group,
        is_root: group == root_group as u32,
        processes: members().map(Entry::describe).collect(),
        nested: nested.map(Entry::describe).collect(),
        reading_tty: if reading.contains(&Some(true)) {
            Some(true)
        } else {
            known.then_some(false)
        },
    })
}

/// The child of `wrapper` that is on another terminal, and that terminal's path.
pub fn shell_under(wrapper: u32) -> Option<(u32, String)> {
    /// The major device number of every pseudo-terminal.
    const PTS: i32 = 136;
    let wrapper = Entry::of(wrapper)?;
    let threads = wrapper.process.tasks().ok()?.flatten();
    let children = threads.flat_map(|thread| thread.children()).flatten();
    children.filter_map(Entry::of).find_map(|Entry { stat, .. }| {
        let (major, minor) = stat.tty_nr();
        let is_inner = major == PTS && stat.tty_nr != wrapper.stat.tty_nr;
        is_inner.then(|| (stat.pid as u32, format!("/dev/pts/{minor}")))
    })
}

/// A shell command that succeeds while `group` is the foreground job of the terminal of `shell`.
pub fn foreground_check(shell: u32, group: u32) -> String {
    // After the name come the state, four numbers and the terminal's foreground group.
    format!("grep -Eq '[)] . ([0-9-]+ ){{4}}{group} ' /proc/{shell}/stat")
}

/// How `pid` ended, as long as `parent` has not collected the exit status. A tmux that is built
/// with utempter, as Debian's is, can miss a child's end, and leaves that child uncollected until
/// another child ends.
pub fn uncollected_exit(pid: u32, parent: u32) -> Option<Exit> {
    let stat = Entry::of(pid)?.stat;
    if stat.state != 'Z' || stat.ppid as u32 != parent {
        return None;
    }
    let status = ExitStatus::from_raw(stat.exit_code?);
    status
        .code()
        .map(Exit::Status)
        .or(status.signal().map(|signal| Exit::Signal(signal.to_string())))
}

pub fn environment(pid: u32) -> Option<Environment> {
    Some(open(pid)?.environ().ok().filter(|all| !all.is_empty())?.into_iter().collect())
}

pub fn started_at(pid: u32) -> Option<SystemTime> {
    // The result is compared with times that are rounded down to whole seconds.
    const ROUNDING: Duration = Duration::from_secs(1);
    let started = Entry::of(pid)?.stat.starttime as f64 / procfs::ticks_per_second() as f64;
    let age = Duration::try_from_secs_f64((Uptime::current().ok()?.uptime - started).max(0.0));
    SystemTime::now().checked_sub(age.ok()? + ROUNDING)
}

pub fn working_folder(pid: u32) -> Option<PathBuf> {
    open(pid)?.cwd().ok()
}

#[cfg(test)]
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
