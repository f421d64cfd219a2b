//! Finds an agent's files from the agent's own environment, which may differ from the server's and
//! the pane's.

use std::{
    collections::HashMap,
    env,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use detect::{DataFolder, Evidence, Process};
use launch::user_shell::Environment;

#[cfg(target_os = "linux")]
use crate::linux;
use crate::{System, claude, ps};

/// How many of a job's first processes may be the agent. An agent leads its job, or runs right
/// under a wrapper or two.
const CANDIDATES: usize = 3;

/// Adds to `evidence` the agent's data folder, and what the status file and the key bindings in
/// that folder say.
pub fn read_files(system: System, evidence: &mut Evidence) {
    let Some(job) = &evidence.foreground else { return };
    let processes = || job.processes.iter().take(CANDIDATES).chain(&job.nested);
    let named = |process| Some((process, system.rules.profile_of(process)?));
    let named = processes().find_map(named);
    // An agent that runs under an unknown name is recognized only by a status file with its pid.
    let unnamed = || system.rules.profiles().find(|profile| profile.status_file);
    let Some(profile) = named.map(|(_, profile)| profile).or_else(unnamed) else { return };
    let Some(folder) = profile.folder.as_ref().filter(|_| profile.status_file) else { return };

    // A wrapper script may set the variable that names the folder, so the environment of each of
    // the agent's processes is read.
    let folder_of =
        |process: &Process| match system.has_proc || system.rules.profile_of(process).is_some() {
            true => data_folder(system, folder, process.pid),
            // Without `/proc`, reading an environment takes a run of `ps`, which costs too much for
            // every editor and shell.
            false => servers_folder(system, folder),
        };
    let with_session = processes().find_map(|process| {
        let folder = folder_of(process);
        Some((Some(claude::status_file(&folder, process.pid)?), folder))
    });
    let Some((session, folder)) = with_session.or_else(|| Some((None, folder_of(named?.0)))) else {
        return;
    };
    evidence.reports.status_file = session.as_ref().and_then(|(_, state)| *state);
    evidence.agent_session = session.map(|(session, _)| session);
    evidence.rebound_keys = claude::rebound_keys(&folder, &profile.keys);
    evidence.agent_folder = Some(folder);
}

/// The folder that the agent among a job's `processes` works in, if that folder may differ from
/// `leaders`, the folder of the job's first process. Blocks the thread.
pub fn directory(system: System, processes: &[Process], leaders: &Path) -> Option<PathBuf> {
    let processes = &processes[..processes.len().min(CANDIDATES)];
    let profile = processes.iter().find_map(|process| system.rules.profile_of(process))?;
    let agent = system.rules.invocation(&profile.id, processes)?;
    let own = (agent.pid != processes[0].pid).then(|| working_folder(system, agent.pid)).flatten();
    match profile.start.as_ref().and_then(|start| start.directory_in(agent.arguments)) {
        Some(named) => own.as_deref().unwrap_or(leaders).join(named).canonicalize().ok(),
        None => own?.canonicalize().ok(),
    }
}

/// The folder in which the agent with this `pid` keeps its files. Blocks the thread.
pub fn data_folder(system: System, folder: &DataFolder, pid: u32) -> PathBuf {
    let names: Vec<&str> = ["HOME"].into_iter().chain(folder.variable.as_deref()).collect();
    let Some(values) = variables(system, pid, &names) else {
        return servers_folder(system, folder);
    };
    let value =
        |at: usize| values.get(at)?.as_deref().filter(|value| !value.is_empty()).map(Path::new);
    let home = value(0).unwrap_or(system.home);
    match value(1) {
        Some(named) if named.is_absolute() => named.to_owned(),
        Some(named) => match named.strip_prefix("~") {
            Ok(rest) => home.join(rest),
            Err(_) => working_folder(system, pid).unwrap_or_default().join(named),
        },
        // A variable that a program sets after it has started can't be read from outside.
        None => Some(home.join(&folder.default))
            .filter(|usual| usual.exists())
            .unwrap_or_else(|| servers_folder(system, folder)),
    }
}

/// The data folder according to the server's own environment, for an agent whose environment can't
/// be read.
pub fn servers_folder(system: System, folder: &DataFolder) -> PathBuf {
    let named = folder.variable.as_ref().and_then(env::var_os);
    named.map_or_else(|| system.home.join(&folder.default), PathBuf::from)
}

/// The values of `names` in a process's environment. The other variables may hold secrets, and are
/// dropped.
pub fn variables(system: System, pid: u32, names: &[&str]) -> Option<Vec<Option<String>>> {
    match system.has_proc {
        #[cfg(target_os = "linux")]
        true => linux::variables(pid, names),
        _ => ps::variables(pid, names),
    }
}

/// The whole environment that a process was started with, read afresh. Blocks the thread.
pub fn environment(system: System, pid: u32) -> Option<Environment> {
    match system.has_proc {
        #[cfg(target_os = "linux")]
        true => linux::environment(pid),
        _ => ps::environment(pid),
    }
}

/// Every process of this user, with or without a terminal. Blocks the thread.
pub fn all_processes(system: System) -> Vec<Process> {
    match system.has_proc {
        #[cfg(target_os = "linux")]
        true => linux::all_processes(),
        _ => ps::all_processes(),
    }
}

/// The current folder of each of `processes`, by pid. Blocks the thread.
pub fn working_folders(system: System, processes: &[Process]) -> HashMap<u32, PathBuf> {
    if !system.has_proc {
        return ps::working_folders();
    }
    processes
        .iter()
        .filter_map(|process| Some((process.pid, working_folder(system, process.pid)?)))
        .collect()
}

/// A process's working folder. For an agent behind a wrapper, this folder may differ from the
/// pane's. Blocks the thread.
pub fn working_folder(system: System, pid: u32) -> Option<PathBuf> {
    match system.has_proc {
        #[cfg(target_os = "linux")]
        true => linux::working_folder(pid),
        _ => ps::variables(pid, &["PWD"])?.pop()?.map(PathBuf::from),
    }
}

/// A moment just before a process started. Blocks the thread.
pub fn started_at(system: System, pid: u32) -> Option<SystemTime> {
    // `ps` counts whole seconds.
    const ROUNDING: Duration = Duration::from_secs(1);
    let age = match system.has_proc {
        #[cfg(target_os = "linux")]
        true => linux::age(pid),
        _ => ps::age(pid),
    };
    SystemTime::now().checked_sub(age? + ROUNDING)
}
