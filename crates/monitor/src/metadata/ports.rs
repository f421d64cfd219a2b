//! The TCP ports on which a pane's processes listen.

use std::{
    cell::LazyCell,
    collections::{BTreeSet, HashMap},
    fs,
    process::{Command, Stdio},
};

/// A parallel build has more, and listens on nothing.
const MAX_PROCESSES: usize = 128;

/// More would not fit on a card.
const MAX_PORTS: usize = 8;

/// The state `LISTEN` in `/proc/net/tcp`.
const LISTENING: &str = "0A";

/// The ports of each process and its descendants, in order. It blocks.
pub fn of(roots: &[Option<u32>]) -> Vec<Vec<u16>> {
    if cfg!(target_os = "linux") { from_proc(roots) } else { from_lsof(roots) }
}

fn gather(
    roots: &[Option<u32>],
    children: impl Fn(u32) -> Vec<u32>,
    ports: impl Fn(u32) -> Vec<u16>,
) -> Vec<Vec<u16>> {
    let one = |&root: &Option<u32>| {
        let (mut tree, mut next) = (Vec::from_iter(root), 0);
        while let Some(&pid) = tree.get(next).filter(|_| tree.len() < MAX_PROCESSES) {
            tree.extend(children(pid));
            next += 1;
        }
        let ports: BTreeSet<u16> = tree.into_iter().take(MAX_PROCESSES).flat_map(&ports).collect();
        ports.into_iter().take(MAX_PORTS).collect()
    };
    roots.iter().map(one).collect()
}

fn from_proc(roots: &[Option<u32>]) -> Vec<Vec<u16>> {
    let entries = |pid: u32, name: &str| {
        fs::read_dir(format!("/proc/{pid}/{name}")).into_iter().flatten().flatten()
    };
    // The kernel walks a large table for this, so it is read only if some process has a socket.
    let by_inode = LazyCell::new(|| {
        let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(fs::read_to_string);
        let rows = tables.iter().flatten().flat_map(|table| table.lines());
        rows.filter_map(listener).collect::<HashMap<u64, u16>>()
    });
    let children = |pid| {
        let lists =
            entries(pid, "task").map(|task| fs::read_to_string(task.path().join("children")));
        lists.flatten().collect::<String>().split_whitespace().flat_map(str::parse).collect()
    };
    let port = |descriptor: fs::DirEntry| {
        let file = fs::read_link(descriptor.path()).ok()?;
        let inode = file.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()?;
        by_inode.get(&inode).copied()
    };
    gather(roots, children, |pid| entries(pid, "fd").filter_map(port).collect())
}

fn listener(row: &str) -> Option<(u64, u16)> {
    let fields: Vec<&str> = row.split_whitespace().collect();
    fields.get(3).filter(|state| **state == LISTENING)?;
    let port = u16::from_str_radix(fields[1].rsplit_once(':')?.1, 16).ok()?;
    Some((fields.get(9)?.parse().ok()?, port))
}

fn from_lsof(roots: &[Option<u32>]) -> Vec<Vec<u16>> {
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
        output.map(|it| String::from_utf8_lossy(&it.stdout).into_owned()).unwrap_or_default()
    };
    let mut children = HashMap::<u32, Vec<u32>>::new();
    for row in run("ps", &["-A", "-o", "ppid=", "-o", "pid="]).lines() {
        if let [parent, pid] = row.split_whitespace().flat_map(str::parse).collect::<Vec<_>>()[..] {
            children.entry(parent).or_default().push(pid);
        }
    }
    // A line `p123` names a process, and each `n127.0.0.1:80` after it one of its sockets.
    let (mut ports, mut pid) = (HashMap::<u32, Vec<u16>>::new(), 0);
    for row in run("lsof", &["-nPw", "-iTCP", "-sTCP:LISTEN", "-Fpn"]).lines() {
        if let Some(digits) = row.strip_prefix('p') {
            pid = digits.parse().unwrap_or(0);
        } else if let Some((_, port)) = row.rsplit_once(':') {
            ports.entry(pid).or_default().extend(port.parse::<u16>());
        }
    }
    gather(
        roots,
        |pid| children.get(&pid).cloned().unwrap_or_default(),
        |pid| ports.get(&pid).cloned().unwrap_or_default(),
    )
}

#[cfg(test)]
mod tests {
    use std::{net::TcpListener, os::unix::process::parent_id};

    use super::*;

    #[test]
    fn the_portable_way_finds_a_port_of_a_child_too() {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = socket.local_addr().unwrap().port();
        for found in [of(&[Some(parent_id())]), from_lsof(&[Some(parent_id())])] {
            assert!(found[0].contains(&port), "{found:?}");
        }
    }
}
