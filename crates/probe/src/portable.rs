//! A process's arguments, environment, folder and start time on any system, through `sysinfo`.
//!
//! Each call reads afresh and keeps nothing. So no environment stays in memory, and neither an
//! `exec` nor a pid that is used again leaves old values behind. Every function blocks the thread.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use detect::Process;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, UpdateKind::Always};

use crate::Environment;

/// The command line of each of `pids`. macOS does not give those of other users' processes.
pub fn arguments(pids: &[u32]) -> HashMap<u32, Vec<String>> {
    let pids: Vec<Pid> = pids.iter().copied().map(Pid::from_u32).collect();
    let found = read(ProcessesToUpdate::Some(&pids), nothing().with_cmd(Always), |process| {
        Some(describe(process)).filter(|process| !process.argv.is_empty())
    });
    found.into_iter().map(|Process { pid, argv }| (pid, argv)).collect()
}

pub fn environment(pid: u32) -> Option<Environment> {
    read_one(pid, nothing().with_cmd(Always).with_environ(Always), |process| {
        let entries = split_command(process.cmd()).1.iter().chain(process.environ());
        let pairs = entries.filter_map(|entry| variable(entry));
        let all = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Some(all).filter(|_| !process.environ().is_empty())
    })
}

pub fn working_folder(pid: u32) -> Option<PathBuf> {
    read_one(pid, nothing().with_cwd(Always), |process| Some(process.cwd()?.to_owned()))
}

/// When a process started, rounded down to whole seconds.
pub fn started_at(pid: u32) -> Option<SystemTime> {
    // The time is 0 for a process that macOS says nothing about.
    let seconds = read_one(pid, nothing(), |process| Some(process.start_time()))?;
    (seconds > 0).then(|| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
}

/// Every process of this user, with or without a terminal, and its working folder.
pub fn all_processes() -> Vec<(Process, Option<PathBuf>)> {
    let user = rustix::process::getuid().as_raw();
    let fields = nothing().with_user(Always).with_cmd(Always).with_cwd(Always);
    read(ProcessesToUpdate::All, fields, |process| {
        let is_own = **process.effective_user_id()? == user;
        is_own.then(|| (describe(process), process.cwd().map(PathBuf::from)))
    })
}

fn nothing() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn read<T>(
    processes: ProcessesToUpdate,
    fields: ProcessRefreshKind,
    take: impl Fn(&sysinfo::Process) -> Option<T>,
) -> Vec<T> {
    let Ok(mut system) = sysinfo::System::new() else { return Vec::new() };
    system.refresh_processes_specifics(processes, false, fields);
    system.processes().values().filter_map(take).collect()
}

fn read_one<T>(
    pid: u32,
    fields: ProcessRefreshKind,
    take: impl Fn(&sysinfo::Process) -> Option<T>,
) -> Option<T> {
    read(ProcessesToUpdate::Some(&[Pid::from_u32(pid)]), fields, take).pop()
}

fn describe(process: &sysinfo::Process) -> Process {
    let words = split_command(process.cmd()).0.iter();
    let argv = words.map(|word| word.to_string_lossy().into_owned()).collect();
    Process { pid: process.pid().as_u32(), argv }
}

/// Separates a command line from the variables that `sysinfo` has taken for its last arguments.
///
/// macOS gives the arguments and the variables in one list, with the number of arguments, and
/// `sysinfo` skips empty entries as it counts. So it takes a variable for each empty argument. A
/// program that sets its title, as node does, empties every argument but the first.
fn split_command(words: &[OsString]) -> (&[OsString], &[OsString]) {
    let rest = words.get(1..).unwrap_or_default();
    let names = || rest.iter().rev().map_while(|word| Some(variable(word)?.0));
    // After a real argument, a word such as `model=o3` is more likely an argument too.
    let is_upper_case = |name: &&OsStr| !name.as_bytes().iter().any(u8::is_ascii_lowercase);
    let variables = match names().count() == rest.len() {
        true => rest.len(),
        false => names().take_while(is_upper_case).count(),
    };
    words.split_at(words.len() - variables)
}

/// The two parts of `NAME=value`.
fn variable(entry: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let bytes = entry.as_bytes();
    let end = bytes.iter().position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')?;
    let (name, value) = (&bytes[..end], bytes[end..].strip_prefix(b"=")?);
    (end > 0).then(|| (OsStr::from_bytes(name), OsStr::from_bytes(value)))
}

#[cfg(test)]
mod tests {
    use std::{
        io::Read,
        process::{Command, Stdio},
    };

    use super::*;

    #[test]
    fn a_process_is_read_exactly_whatever_its_words_hold() {
        let folder = std::env::temp_dir().canonicalize().unwrap();
        let words = ["-c", "echo; read line", "/My Tools/claude", "fix  it --yolo"];
        let mut command = Command::new("sh");
        command.args(words).current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let before = SystemTime::now();
        let mut child = command.env("NOTE", "a HOME=/b").env("PWD", "/").spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let pid = child.id();

        assert_eq!(arguments(&[pid])[&pid][1..], words);
        assert_eq!(environment(pid).unwrap()[OsStr::new("NOTE")], "a HOME=/b");
        assert_eq!(working_folder(pid).as_ref(), Some(&folder));
        let started = started_at(pid).unwrap();
        assert!((before - Duration::from_secs(3)..SystemTime::now()).contains(&started));
        let is_listed = |(process, own): &(Process, Option<PathBuf>)| {
            process.pid == pid && own.as_ref() == Some(&folder)
        };
        assert!(all_processes().iter().any(is_listed));

        child.wait().unwrap();
        assert_eq!((environment(pid), started_at(pid)), (None, None));
    }

    #[test]
    fn variables_in_place_of_empty_arguments_are_no_arguments() {
        for (line, arguments) in [
            ("claude http_proxy=x KEY=secret", 1),
            ("claude --tools KEY=secret", 2),
            ("codex -c model=o3", 3),
            ("env A=1 claude --model=opus", 4),
            ("claude", 1),
            ("", 0),
        ] {
            let words: Vec<OsString> = line.split_whitespace().map(Into::into).collect();
            assert_eq!(split_command(&words).0.len(), arguments, "{line}");
        }
    }
}
