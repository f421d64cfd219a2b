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

/// `sysinfo` only counts a process's files, so these come from `libproc`, through `proc_pidinfo`.
#[cfg(target_os = "macos")]
pub fn of(pid: u32) -> Vec<PathBuf> {
    use proc_pidinfo::{Pid, ProcFDInfo, VnodeFdInfoWithPath, proc_pidfdinfo, proc_pidinfo_list};

    // The call fails for a descriptor that is no file.
    let path = |file: ProcFDInfo| {
        let found = proc_pidfdinfo::<VnodeFdInfoWithPath>(Pid(pid), file.proc_fd).ok()??;
        Some(found.path().ok()?.to_owned())
    };
    proc_pidinfo_list(Pid(pid)).unwrap_or_default().into_iter().filter_map(path).collect()
}

// This is the size of `vnode_fdinfowithpath` in Apple's headers. With another size, every call fails.
#[cfg(target_os = "macos")]
const _: () = assert!(size_of::<proc_pidinfo::VnodeFdInfoWithPath>() == 1200);

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn of(_pid: u32) -> Vec<PathBuf> {
    Vec::new()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_open_file_is_listed_by_its_exact_path() {
        let file = tempfile::Builder::new().prefix("🚀 roll\nout").tempfile().unwrap();
        assert!(super::of(std::process::id()).contains(&file.path().canonicalize().unwrap()));
    }
}
