//! Finds the background session that a Claude Code in a terminal is showing.
//!
//! Such a session runs under Claude Code's daemon, in a process with a status file of its own. The
//! process in the terminal only shows it: `claude attach`, `claude agents`, or a Claude Code whose
//! own conversation was moved to the background with the left arrow.

use std::{fs, path::Path};

use detect::Process;
use rustix::process::{Pid, test_kill_process};
use serde::Deserialize;

/// The fields of a status file that are about background sessions.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StatusFile {
    pid: Option<u32>,
    job_id: Option<String>,
    name: Option<String>,
    /// Set once the process's own conversation has moved to the background.
    parked_job_id: Option<String>,
}

/// A session that a Claude Code shows.
pub struct ShownSession {
    /// The process that runs the session, and that the session's status file is named for.
    pub pid: u32,
    /// The id by which `claude attach` opens the session, if it runs in the background.
    pub job: Option<String>,
}

/// The session that `process` shows in a terminal with this `title`, which is usually its own.
/// `folder` is usually `~/.claude`. Returns `None` while the process shows the list of background
/// sessions, or if more than one session fits. Blocks the thread.
pub fn shown_session(folder: &Path, process: &Process, title: &str) -> Option<ShownSession> {
    let sessions = folder.join("sessions");
    let arguments: Vec<&str> = process.argv.iter().skip(1).map(String::as_str).take(3).collect();
    // An install from npm may have node's script before the subcommand.
    let skipped = usize::from(arguments.first().is_some_and(|word| word.contains('/')));
    let is_parked = || {
        let own = read(&sessions.join(format!("{}.json", process.pid)));
        own.is_some_and(|own| own.parked_job_id.is_some())
    };
    match arguments[skipped..] {
        // Going back to the list replaces the process with `claude agents`, so its argument holds.
        ["attach", wanted, ..] => {
            let in_name = |name: &str| name.to_lowercase().contains(&wanted.to_lowercase());
            only(&sessions, |job, _| job.starts_with(wanted))
                .or_else(|| only(&sessions, |_, name| in_name(name)))
        }
        ["agents", ..] => named_in(&sessions, title),
        _ if is_parked() => named_in(&sessions, title),
        _ => Some(ShownSession { pid: process.pid, job: None }),
    }
}

/// A session that is opened from the list puts its name in the title, at times after a symbol.
fn named_in(sessions: &Path, title: &str) -> Option<ShownSession> {
    let after_symbol = title.split_once(' ').filter(|(first, _)| {
        first.chars().count() == 1 && !first.starts_with(char::is_alphanumeric)
    });
    only(sessions, |_, name| name == title || after_symbol.is_some_and(|(_, rest)| name == rest))
}

/// The one running background session whose id and name pass `fits`.
fn only(sessions: &Path, fits: impl Fn(&str, &str) -> bool) -> Option<ShownSession> {
    let files = fs::read_dir(sessions).ok()?.flatten().map(|entry| entry.path());
    // Key files lie beside the status files.
    let files = files.filter(|file| file.extension().is_some_and(|extension| extension == "json"));
    let mut found = files.filter_map(|file| {
        let StatusFile { pid, job_id, name, .. } = read(&file)?;
        let (pid, job) = (pid?, job_id.filter(|job| fits(job, &name.unwrap_or_default()))?);
        // A session that was killed leaves its file behind.
        test_kill_process(Pid::from_raw(pid.try_into().ok()?)?).ok()?;
        Some(ShownSession { pid, job: Some(job) })
    });
    found.next().filter(|_| found.next().is_none())
}

fn read(file: &Path) -> Option<StatusFile> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_viewer_shows_the_one_living_session_that_it_names() {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir(home.path().join("sessions")).unwrap();
        let (one, two) = (std::process::id(), std::os::unix::process::parent_id());
        for file in [
            json!({"pid": one, "jobId": "87997316", "name": "fix the cart"}),
            json!({"pid": two, "jobId": "6996a938", "name": "fix the Tax"}),
            json!({"pid": 5000001, "jobId": "87997316", "name": "fix the cart"}),
            json!({"pid": 5000002, "parkedJobId": "87997316"}),
        ] {
            let path = home.path().join(format!("sessions/{}.json", file["pid"]));
            fs::write(path, file.to_string()).unwrap();
        }
        for (pid, line, title, expected) in [
            (5000003, "claude attach 87997316", "", Some(one)),
            (5000003, "node /bin/claude attach tax", "", Some(two)),
            (5000003, "claude attach fix", "", None),
            (5000003, "claude agents", "✳ fix the Tax", Some(two)),
            (5000003, "claude agents", "1 awaiting input · claude agents", None),
            (5000002, "claude", "fix the Tax", Some(two)),
            (5000002, "claude", "claude agents", None),
            (5000003, "claude", "fix the cart", Some(5000003)),
        ] {
            let process = Process { pid, argv: line.split(' ').map(Into::into).collect() };
            let shown = shown_session(home.path(), &process, title);
            assert_eq!(shown.map(|session| session.pid), expected, "{line} in {title}");
        }
    }
}
