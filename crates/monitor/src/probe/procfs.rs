//! The foreground job, from Linux's `/proc`.

use std::{fs, path::Path};

use detect::{Foreground, Process};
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

fn read(pid: u32, file: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{file}")).ok()?).into_owned())
}

/// A process's own group, and the group that has its terminal.
fn groups(pid: u32) -> Option<(u32, Option<u32>)> {
    let stat = read(pid, "stat")?;
    // The name before these fields can hold spaces and brackets.
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.splitn(7, ' ').collect();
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
