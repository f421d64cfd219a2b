//! Detects a sandbox that has left no process of its own, because the sandbox's program became the
//! agent by `exec`.

use std::{ffi::OsStr, fs, path::Path};

use detect::Profile;

use crate::{Environment, System};

/// Links in `/proc/PID`, each with what a sandbox has isolated if the link differs from ours.
const LINKS: [(&str, &str); 5] = [
    ("ns/net", "a network"),
    ("ns/mnt", "mounts"),
    ("ns/pid", "processes"),
    ("ns/user", "users"),
    ("root", "a root folder"),
];

/// The lines of `/proc/PID/status` that show limits. Landlock and seccomp need `NoNewPrivs`.
const LIMITS: [&str; 3] = ["NoNewPrivs:", "Seccomp_filters:", "CapBnd:"];

/// Wrappers that start a program without confining it.
const HARMLESS: [&str; 9] =
    ["tmux", "agent-monitor", "nice", "nohup", "time", "caffeinate", "mise", "asdf", "direnv"];

/// The reason, if any, why an agent that we start may have more access than the agent with this
/// `pid`. Blocks the thread.
pub fn confinement(
    system: System,
    profile: &Profile,
    pid: u32,
    environment: &Environment,
    skips_permissions: bool,
) -> Option<String> {
    if system.has_proc {
        return by_kernel(pid).map(|what| format!("it ran in a sandbox, with {what} of its own"));
    }
    // macOS does not say whether a process is in a sandbox. But bash and zsh name the program that
    // they have started in the variable `_`.
    let started = environment.get(OsStr::new("_")).map(Path::new).and_then(Path::file_name);
    match started.and_then(OsStr::to_str) {
        Some(name) if name == profile.program() => None,
        Some(name) if !HARMLESS.contains(&name) && !system.rules.is_launcher(name) => {
            Some(format!("it was started through {name}, which may be a sandbox"))
        }
        _ => skips_permissions.then(|| {
            "it skips permissions, and this system does not say if it ran in a sandbox".into()
        }),
    }
}

fn by_kernel(pid: u32) -> Option<&'static str> {
    let (theirs, ours) = (Path::new("/proc").join(pid.to_string()), Path::new("/proc/self"));
    let link = |process: &Path, name| process.join(name).read_link().ok();
    let differs = |name| link(&theirs, name).is_some_and(|target| Some(target) != link(ours, name));
    if let Some((_, what)) = LINKS.into_iter().find(|(name, _)| differs(*name)) {
        return Some(what);
    }
    let limits = |process: &Path| {
        let read = |name| fs::read_to_string(process.join(name)).ok();
        let mut status = read("status")?;
        status = status
            .lines()
            .filter(|line| LIMITS.iter().any(|limit| line.starts_with(limit)))
            .collect();
        Some((status, read("attr/current")))
    };
    (limits(&theirs)? != limits(ours)?).then_some("limits")
}
