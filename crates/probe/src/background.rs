//! Finds the background session that a Claude Code in a terminal is showing.
//!
//! Such a session runs under Claude Code's daemon, in a process with a status file of its own. The
//! process in the terminal only shows it: `claude attach`, `claude agents`, or a Claude Code whose
//! own conversation was moved to the background with the left arrow.

use std::{fs, path::Path};

use detect::Process;
use rustix::process::{Pid, test_kill_process};

use crate::claude::StatusFile;

/// The status file of the session that `process` shows in a terminal with this `title`, which is
/// usually its own. `folder` is usually `~/.claude`. Returns `None` while the process shows the list
/// of background sessions, or if more than one session fits. Blocks the thread.
pub fn shown_session(folder: &Path, process: &Process, title: &str) -> Option<StatusFile> {
    let arguments: Vec<&str> = process.argv.iter().skip(1).map(String::as_str).take(3).collect();
    // An install from npm may have node's script before the subcommand.
    let skipped = usize::from(arguments.first().is_some_and(|word| word.contains('/')));
    match arguments[skipped..] {
        // Going back to the list replaces the process with `claude agents`, so its argument holds.
        ["attach", wanted, ..] => {
            let in_name = |name: &str| name.to_lowercase().contains(&wanted.to_lowercase());
            only(folder, |job, _| job.starts_with(wanted))
                .or_else(|| only(folder, |_, name| in_name(name)))
        }
        ["agents", ..] => named_in(folder, title),
        _ => match StatusFile::of(folder, process.pid)? {
            own if own.parked_job_id.is_some() => named_in(folder, title),
            own => Some(own),
        },
    }
}

/// A session that is opened from the list puts its name in the title, at times after a symbol.
fn named_in(folder: &Path, title: &str) -> Option<StatusFile> {
    let after_symbol = title.split_once(' ').filter(|(first, _)| {
        first.chars().count() == 1 && !first.starts_with(char::is_alphanumeric)
    });
    only(folder, |_, name| name == title || after_symbol.is_some_and(|(_, rest)| name == rest))
}

/// The one running background session whose id and name pass `fits`.
fn only(folder: &Path, fits: impl Fn(&str, &str) -> bool) -> Option<StatusFile> {
    let entries = fs::read_dir(StatusFile::folder_in(folder)).ok()?.flatten();
    let pids = entries.filter_map(|entry| StatusFile::pid_at(&entry.path()));
    let mut found = pids.filter_map(|pid: u32| {
        // A session that was killed leaves its file behind.
        test_kill_process(Pid::from_raw(pid.try_into().ok()?)?).ok()?;
        let file = StatusFile::of(folder, pid)?;
        fits(file.job_id.as_ref()?, file.name.as_deref().unwrap_or_default()).then_some(file)
    });
    found.next().filter(|_| found.next().is_none())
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
            json!({"pid": 5000003}),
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
