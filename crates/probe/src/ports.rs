//! The TCP ports on which a pane's processes listen.

use std::collections::{BTreeMap, HashMap};

/// The most processes that are checked in one pane. Only a parallel build has more, and a build
/// listens on no port.
const MAX_PROCESSES: usize = 128;

/// The most ports that are reported for one pane. More would not fit in a dashboard row.
const MAX_PORTS: usize = 8;

/// For each process in `roots`, the ports that the process and its descendants listen on. The ports
/// are sorted, and each comes with the pid of the listening process. Blocks the thread.
#[cfg(target_os = "linux")]
pub fn of(roots: &[Option<u32>]) -> Vec<Vec<(u16, u32)>> {
    use procfs::{
        net::{self, TcpState},
        process::{FDInfo, FDTarget, Process},
    };

    // The kernel walks a large table to list sockets, so the list is read only if some process has
    // a socket.
    let by_inode = std::cell::LazyCell::new(|| {
        let sockets = [net::tcp(), net::tcp6()].into_iter().flatten().flatten();
        let listening = sockets.filter(|socket| socket.state == TcpState::Listen);
        listening
            .map(|socket| (socket.inode, socket.local_address.port()))
            .collect::<HashMap<u64, u16>>()
    });
    let children = |pid: u32| {
        let tasks = Process::new(pid as i32).and_then(|process| process.tasks());
        tasks.into_iter().flatten().flatten().flat_map(|task| task.children()).flatten().collect()
    };
    let port = |file: FDInfo| match file.target {
        FDTarget::Socket(inode) => by_inode.get(&inode).copied(),
        _ => None,
    };
    let ports = |pid: u32| {
        let files = Process::new(pid as i32).and_then(|process| process.fd());
        files.into_iter().flatten().flatten().filter_map(port).collect()
    };
    gather(roots, children, ports)
}

#[cfg(not(target_os = "linux"))]
pub use from_lsof as of;

fn gather(
    roots: &[Option<u32>],
    children: impl Fn(u32) -> Vec<u32>,
    ports: impl Fn(u32) -> Vec<u16>,
) -> Vec<Vec<(u16, u32)>> {
    let ports_of_tree = |&root: &Option<u32>| {
        let owned = |pid| ports(pid).into_iter().map(move |port| (port, pid));
        let ports: BTreeMap<u16, u32> = tree(root, &children).into_iter().flat_map(owned).collect();
        ports.into_iter().take(MAX_PORTS).collect()
    };
    roots.iter().map(ports_of_tree).collect()
}

/// `root` and its descendants.
fn tree(root: Option<u32>, children: impl Fn(u32) -> Vec<u32>) -> Vec<u32> {
    let (mut tree, mut next) = (Vec::from_iter(root), 0);
    while let Some(&pid) = tree.get(next).filter(|_| tree.len() < MAX_PROCESSES) {
        tree.extend(children(pid));
        next += 1;
    }
    tree.truncate(MAX_PROCESSES);
    tree
}

/// Like [`of`], but uses `ps` and `lsof` in place of `/proc`. On Linux this function is built only
/// for tests.
#[cfg_attr(target_os = "linux", cfg(test))]
pub fn from_lsof(roots: &[Option<u32>]) -> Vec<Vec<(u16, u32)>> {
    use crate::program;

    let mut children = HashMap::<u32, Vec<u32>>::new();
    for row in program::output("ps", &["-A", "-o", "ppid=", "-o", "pid="]).lines() {
        if let [parent, pid] = row.split_whitespace().flat_map(str::parse).collect::<Vec<_>>()[..] {
            children.entry(parent).or_default().push(pid);
        }
    }
    let children = |pid| children.get(&pid).cloned().unwrap_or_default();
    let pids = roots.iter().flat_map(|&root| tree(root, children)).map(|pid| pid.to_string());
    // lsof takes much longer over all processes.
    let pids = pids.collect::<Vec<_>>().join(",");
    let arguments = ["-nPw", "-a", "-p", &pids, "-iTCP", "-sTCP:LISTEN", "-Fpn"];
    // A line `p123` names a process, and each following line such as `n127.0.0.1:80` names a socket
    // of that process.
    let (mut ports, mut pid) = (HashMap::<u32, Vec<u16>>::new(), 0);
    for row in program::output("lsof", &arguments).lines() {
        if let Some(digits) = row.strip_prefix('p') {
            pid = digits.parse().unwrap_or(0);
        } else if let Some((_, port)) = row.rsplit_once(':') {
            ports.entry(pid).or_default().extend(port.parse::<u16>());
        }
    }
    gather(roots, children, |pid| ports.get(&pid).cloned().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use std::{net::TcpListener, os::unix::process::parent_id};

    use super::*;

    #[tokio::test]
    async fn the_portable_way_finds_a_port_of_a_child_too() {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = socket.local_addr().unwrap().port();
        let both = || [of(&[Some(parent_id())]), from_lsof(&[Some(parent_id())])];
        for found in tokio::task::spawn_blocking(both).await.unwrap() {
            assert!(found[0].iter().any(|(found, _)| *found == port), "{found:?}");
        }
    }
}
