//! What is known of a pane besides its screen: tags, progress, notices, events, git and ports.

mod event_log;
pub mod notes;
mod refresh;

use std::{
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use detect::Evidence;
use model::{EventKind, Git, Notice, Pane, Progress, Status, Timestamp, distinct};
use terminal_events::Sequence;
use tmux::{PaneState, Place};
use tokio::time::Instant;

use self::{
    event_log::{CommandInfo, EventLog},
    refresh::RefreshSchedule,
};
use crate::{PaneSnapshot, Secrets, redact};

/// When one of these shells has its line editor open, the shell is at a prompt and is not running a
/// command.
const SHELLS: &[&str] = &["bash", "zsh", "fish", "ksh", "nu", "tcsh"];

/// One pane's metadata.
#[derive(Default)]
pub struct Metadata {
    pub git_refresh: RefreshSchedule,
    pub ports_refresh: RefreshSchedule,
    /// The top folder of the pane's repository.
    pub root: Option<PathBuf>,
    pub git: Option<Git>,
    /// The ports that the pane's processes listen on, each with the pid of the listening process.
    pub ports: Vec<(u16, u32)>,
    /// Whether our `pipe-pane` is open.
    pub pipe_open: bool,
    /// When we last asked for the pipe, or when it closed.
    pub pipe_requested_at: Option<Instant>,
    event_log: EventLog,
    /// The foreground process group and its program's name, unless the shell has the terminal.
    job: Option<(u32, String)>,
    /// The progress and notice from the pane's raw output. A progress or notice that was set by a
    /// command is kept in the pane's tmux options instead.
    progress: Option<Progress>,
    notice: Option<Notice>,
}

/// Makes a notice with the current time and a new id.
pub fn notice(title: &str, subtitle: &str, body: &str) -> Notice {
    let now = SystemTime::now();
    let id = format!("{:x}", now.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos());
    let [title, subtitle, body] = [title, subtitle, body].map(notes::printable);
    Notice { id, title, subtitle, body, time: now.into() }
}

impl Metadata {
    /// Called when the job, the status or the directory has changed, or someone has opened the pane.
    pub fn restart_refreshes(&mut self, is_running: bool) {
        self.git_refresh.restart(false);
        self.ports_refresh.restart(is_running);
    }

    /// Applies an escape sequence from the pane's raw output.
    pub fn on_pipe_event(&mut self, sequence: Sequence) {
        let (event_log, now) = (&mut self.event_log, Timestamp::now());
        match sequence {
            Sequence::Bell => event_log.note(EventKind::Bell, "Bell".into(), now),
            Sequence::Start => event_log.command(EventKind::Start, CommandInfo::default(), now),
            Sequence::Stop(status) => {
                event_log.command(EventKind::Stop, CommandInfo { name: None, status }, now);
            }
            Sequence::State(state) => {
                event_log.note(EventKind::State, format!("Reports: {state}"), now);
            }
            Sequence::Notice(title, body) => self.notice = Some(notice(&title, "", &body)),
            Sequence::Progress(progress) => {
                self.progress = progress.map(|(percent, label)| Progress { percent, label });
            }
        }
    }

    /// Records the events between two snapshots, and adds all the metadata to the new snapshot.
    pub fn observe(
        &mut self,
        old: Option<&PaneSnapshot>,
        new: &mut PaneSnapshot,
        secrets: &Secrets,
    ) {
        let now = job(&new.evidence, self.job.as_ref());
        let job = std::mem::replace(&mut self.job, now);
        if let Some(old) = old {
            self.note_events(old, new, job);
        }
        let same_work = |old: &&PaneSnapshot| {
            let (old, new) = (&old.pane, &new.pane);
            (&old.job, old.status, &old.path) == (&new.job, new.status, &new.path)
        };
        match old.filter(same_work) {
            Some(old) if old.pane.updated_at == new.pane.updated_at => {}
            Some(_) => {
                self.git_refresh.note_activity();
                self.ports_refresh.note_activity();
            }
            None => self.restart_refreshes(new.pane.status == Status::Running),
        }
        if self.root.take_if(|root| !Path::new(&new.pane.path).starts_with(root)).is_some() {
            self.git = None;
        }
        self.describe(&mut new.pane, &new.state, &new.places);
        let job = new.evidence.foreground.iter().filter(|_| new.pane.agent.is_some());
        let is_agents =
            |pid| job.clone().flat_map(|job| &job.processes).any(|process| process.pid == pid);
        new.pane.agent_ports =
            self.ports.iter().filter(|(_, pid)| is_agents(*pid)).map(|(port, _)| *port).collect();
        mask(&mut new.pane, secrets);
    }

    fn note_events(&mut self, old: &PaneSnapshot, new: &PaneSnapshot, job: Option<(u32, String)>) {
        let (event_log, now) = (&mut self.event_log, Timestamp::now());
        let group = |job: &Option<(u32, String)>| job.as_ref().map(|(group, _)| *group);
        let named = |name: &str| CommandInfo { name: Some(name.to_owned()), status: None };
        let job_changed = group(&job) != group(&self.job);
        // A job that is caught just as it starts still has its shell's name.
        if let Some(((_, before), (_, name))) = job.as_ref().zip(self.job.as_ref())
            && !job_changed
            && before != name
        {
            event_log.rename(name);
        }
        if let Some((_, name)) = job.filter(|_| job_changed) {
            event_log.command(EventKind::Stop, named(&name), now);
            // A program that was killed had no chance to remove its progress bar.
            self.progress = None;
        }
        if old.state.shell_report != new.state.shell_report {
            let status = detect::reported_status(&new.state.shell_report);
            event_log.command(EventKind::Stop, CommandInfo { name: None, status }, now);
        }
        if old.pane.path != new.pane.path && !new.pane.path.is_empty() {
            event_log.note(EventKind::Directory, format!("Moved to {}", new.pane.path), now);
        }
        if let Some((_, name)) = self.job.as_ref().filter(|_| job_changed) {
            event_log.command(EventKind::Start, named(name), now);
        }
        // tmux flags a bell on the window, so the bell is attributed to the window's active pane.
        let rang = |snapshot: &PaneSnapshot| snapshot.places.iter().any(|place| place.bell);
        if rang(new) && !rang(old) && new.pane.active && !self.pipe_open {
            event_log.note(EventKind::Bell, "Bell".into(), now);
        }
    }

    fn describe(&self, pane: &mut Pane, state: &PaneState, places: &[Place]) {
        let inherited = || places.iter().flat_map(|place| notes::tags(&place.session_tags));
        pane.session_tags = distinct(inherited());
        pane.tags = distinct(notes::tags(&state.notes.tags).chain(inherited()));
        pane.git = self.git.clone();
        pane.task = pane.tags.first().filter(|_| pane.agent.is_some()).cloned();
        pane.ports = self.ports.iter().map(|(port, _)| *port).collect();
        pane.progress = self.progress.clone().or_else(|| notes::progress(&state.notes.progress));
        let notices = notes::notice(&state.notes.notice).into_iter().chain(self.notice.clone());
        pane.notice = notices.max_by_key(|notice| notice.time);
        pane.events = self.event_log.events.clone();
    }
}

/// The foreground job's group and name. A process has no name while it starts or exits, and then
/// the name from `before` is kept.
fn job(evidence: &Evidence, before: Option<&(u32, String)>) -> Option<(u32, String)> {
    let at_prompt = SHELLS.contains(&evidence.command.as_str())
        && evidence.tty.is_some_and(|tty| !tty.canonical);
    let job = evidence.foreground.as_ref().filter(|job| !job.is_root && !at_prompt)?;
    let named = job.program().map(|name| (job.group, name.replace(char::is_control, " ")));
    named.or_else(|| before.filter(|(group, _)| *group == job.group).cloned())
}

/// Masks our credentials, since a script can put any text in a notice or a label.
fn mask(pane: &mut Pane, secrets: &Secrets) {
    let notice = pane
        .notice
        .iter_mut()
        .flat_map(|notice| [&mut notice.title, &mut notice.subtitle, &mut notice.body]);
    for text in notice.chain(pane.progress.iter_mut().map(|progress| &mut progress.label)) {
        redact::text(text, secrets);
    }
}

#[cfg(test)]
mod tests {
    use detect::{Foreground, Process};

    use super::*;

    #[test]
    fn a_job_that_is_caught_starting_or_ending_is_not_named_after_its_pane() {
        let seen = |argv: &str, before| {
            let processes = vec![Process { pid: 7, argv: vec![argv.to_owned()] }];
            let foreground = Some(Foreground { group: 7, processes, ..Foreground::default() });
            job(&Evidence { command: "PS1=x".into(), foreground, ..Evidence::default() }, before)
        };
        let sleep = (7, "sleep".to_owned());
        assert_eq!(seen("/bin/sleep", None).as_ref(), Some(&sleep));
        for nameless in ["", "[sleep]", "(sleep)"] {
            assert_eq!(seen(nameless, None), None);
            assert_eq!(seen(nameless, Some(&sleep)).as_ref(), Some(&sleep));
        }
    }
}
