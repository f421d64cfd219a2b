//! The files that a process has open. The list is empty if the system does not say.

use std::path::PathBuf;

#[cfg(target_os = "linux")]
pub fn of(pid: u32) -> Vec<PathBuf> {
    use procfs::process::{FDInfo, FDTarget, Process};

    let path = |file: FDInfo| match file.target {
        FDTarget::Path(path) => Some(path),
        _ => None,
    };
    let files = Process::new(pid as i32).and_then(|process| process.fd());
    files.into_iter().flatten().flatten().filter_map(path).collect()
}

#[cfg(not(target_os = "linux"))]
pub fn of(pid: u32) -> Vec<PathBuf> {
    let lines = crate::program::output("/usr/sbin/lsof", &["-nPFn", "-p", &pid.to_string()]);
    lines.lines().filter_map(|line| line.strip_prefix('n')).map(PathBuf::from).collect()
}
