//! Finds an agent's files from the agent's own environment, which may differ from the server's and
//! the pane's.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    time::SystemTime,
};

use detect::{DataFolder, Evidence, Process};

#[cfg(target_os = "linux")]
use crate::linux;
use crate::{StatusFile, System, background::shown_session, claude, portable};

/// A process's variables, which hold secrets.
pub type Environment = BTreeMap<OsString, OsString>;

/// How many of a job's first processes may be the agent. An agent leads its job, or runs right
/// under a wrapper or two.
const CANDIDATES: usize = 3;

/// Adds to `evidence` the agent's data folder, and what the status file and the key bindings in
/// that folder say. `title` is the pane's.
pub fn read_files(system: System, title: &str, evidence: &mut Evidence) {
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
    let folder_of = |process: &Process| data_folder(system, folder, process.pid);
    let with_session = processes().find_map(|process| {
        let folder = folder_of(process);
        let shown = shown_session(&folder, process, title)?;
        evidence.background_job = shown.job_id.clone().filter(|_| shown.pid != process.pid);
        Some((Some(shown), folder))
    });
    let Some((session, folder)) = with_session.or_else(|| Some((None, folder_of(named?.0)))) else {
        return;
    };
    evidence.reports.status_file = session.as_ref().and_then(StatusFile::state);
    evidence.agent_session = session.map(StatusFile::into_session);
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
    let Some(environment) = environment(system, pid) else {
        return servers_folder(system, folder);
    };
    let named = |variable: Option<&str>| path_in(system, &environment, variable?, pid);
    let in_own_home = || Some(named(folder.home_variable.as_deref())?.join(&folder.default));
    named(folder.variable.as_deref()).or_else(in_own_home).unwrap_or_else(|| {
        let home = named(Some("HOME")).unwrap_or_else(|| system.home.to_owned());
        // A variable that a program sets after it has started can't be read from outside.
        Some(home.join(&folder.default))
            .filter(|usual| usual.exists())
            .unwrap_or_else(|| servers_folder(system, folder))
    })
}

/// The folder of the transcripts of the agent with this `pid`, if its environment puts them outside
/// its data folder. Blocks the thread.
pub fn transcripts_folder(system: System, folder: &DataFolder, pid: u32) -> Option<PathBuf> {
    let variable = folder.transcripts_variable.as_ref()?;
    path_in(system, &environment(system, pid)?, variable, pid)
}

/// The path that `variable` names in the `environment` of the process `pid`.
fn path_in(system: System, environment: &Environment, variable: &str, pid: u32) -> Option<PathBuf> {
    let value = |name| environment.get(OsStr::new(name)).filter(|value| !value.is_empty());
    let named = Path::new(value(variable)?);
    Some(match named.strip_prefix("~") {
        Ok(rest) => value("HOME").map_or(system.home, Path::new).join(rest),
        Err(_) if named.is_absolute() => named.to_owned(),
        Err(_) => working_folder(system, pid).unwrap_or_default().join(named),
    })
}

/// The data folder according to the server's own environment, for an agent whose environment can't
/// be read.
pub fn servers_folder(system: System, folder: &DataFolder) -> PathBuf {
    servers_path(&folder.variable).unwrap_or_else(|| {
        let home = servers_path(&folder.home_variable);
        home.as_deref().unwrap_or(system.home).join(&folder.default)
    })
}

/// The folder of an agent's transcripts according to the server's own environment.
pub fn servers_transcripts_folder(system: System, folder: &DataFolder) -> PathBuf {
    servers_path(&folder.transcripts_variable).unwrap_or_else(|| servers_folder(system, folder))
}

fn servers_path(variable: &Option<String>) -> Option<PathBuf> {
    env::var_os(variable.as_ref()?).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The values of `names` in a process's environment. The other variables may hold secrets, and are
/// dropped.
pub fn variables(system: System, pid: u32, names: &[&str]) -> Option<Vec<Option<String>>> {
    let mut all = environment(system, pid)?;
    Some(names.iter().map(|name| all.remove(OsStr::new(name))?.into_string().ok()).collect())
}

/// The whole environment that a process was started with, read afresh. Blocks the thread.
pub fn environment(system: System, pid: u32) -> Option<Environment> {
    match system.has_proc {
        #[cfg(target_os = "linux")]
        true => linux::environment(pid),
        _ => portable::environment(pid),
    }
}

/// A process's working folder. For an agent behind a wrapper, this folder may differ from the
/// pane's. Blocks the thread.
pub fn working_folder(system: System, pid: u32) -> Option<PathBuf> {
    match system.has_proc {
        #[cfg(target_os = "linux")]
        true => linux::working_folder(pid),
        _ => portable::working_folder(pid),
    }
}

/// A moment just before a process started. Blocks the thread.
pub fn started_at(system: System, pid: u32) -> Option<SystemTime> {
    match system.has_proc {
        #[cfg(target_os = "linux")]
        true => linux::started_at(pid),
        _ => portable::started_at(pid),
    }
}
