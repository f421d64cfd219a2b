use std::{fs, path::PathBuf, process::Command};

/// The files that a process has open. None, if that can't be learnt.
pub fn of(pid: u32) -> Vec<PathBuf> {
    if cfg!(target_os = "linux") {
        let links = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        return links.filter_map(|link| fs::read_link(link.path()).ok()).collect();
    }
    let listed = Command::new("/usr/sbin/lsof").args(["-nPFn", "-p", &pid.to_string()]).output();
    let listed = listed.map(|output| output.stdout).unwrap_or_default();
    let lines = String::from_utf8_lossy(&listed);
    lines.lines().filter_map(|line| line.strip_prefix('n')).map(PathBuf::from).collect()
}
