//! What is known of a pane besides its screen: tags, progress, notices, events, git and ports.

mod freshness;
mod journal;
pub mod notes;
pub mod ports;

use std::{
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use detect::Evidence;
use model::{EventKind, Git, Notice, Pane, Progress, Status, Timestamp};
use tap::Sequence;
use tmux::{PaneState, Place};
use tokio::time::Instant;

pub use self::freshness::Look;
use self::{
    freshness::Freshness,
    journal::{Journal, Run},
};
use crate::{Sight, redact};

/// One of these with a line editor open is at its prompt, and no command.
const SHELLS: &[&str] = &["bash", "zsh", "fish", "ksh", "nu", "tcsh"];

/// One pane's metadata.
#[derive(Default)]
pub struct Metadata {
    pub freshness: Freshness,
    /// The top of its repository.
    pub root: Option<PathBuf>,
    pub git: Option<Git>,
    pub ports: Vec<u16>,
    /// Whether we hear its raw stream.
    pub tapped: bool,
    /// When we last asked for that, or lost it.
    pub tapped_at: Option<Instant>,
    journal: Journal,
    /// The foreground group and its program, unless the shell has the terminal.
    job: Option<(u32, String)>,
    /// From the raw stream, as against the pane's options.
    progress: Option<Progress>,
    notice: Option<Notice>,
}

/// A notice of this moment.
pub fn notice(title: &str, subtitle: &str, body: &str) -> Notice {
    let now = SystemTime::now();
    let id = format!("{:x}", now.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos());
    let [title, subtitle, body] = [title, subtitle, body].map(notes::printable);
    Notice { id, title, subtitle, body, time: now.into() }
}

impl Metadata {
    /// Takes in a sequence from the raw stream.
    pub fn hear(&mut self, sequence: Sequence) {
        let (journal, now) = (&mut self.journal, Timestamp::now());
        match sequence {
            Sequence::Bell => journal.note(EventKind::Bell, "Bell".into(), now),
            Sequence::Start => journal.command(EventKind::Start, Run::default(), now),
            Sequence::Stop(status) => {
                journal.command(EventKind::Stop, Run { name: None, status }, now);
            }
            Sequence::State(state) => {
                journal.note(EventKind::State, format!("Reports: {state}"), now);
            }
            Sequence::Notice(title, body) => self.notice = Some(notice(&title, "", &body)),
            Sequence::Progress(progress) => {
                self.progress = progress.map(|(percent, label)| Progress { percent, label });
            }
        }
    }

    /// Notes what has happened between two sights, and writes all that it knows on the new one.
    pub fn observe(&mut self, old: Option<&Sight>, new: &mut Sight, secrets: &[String]) {
        let now = job(&new.evidence, self.job.as_ref());
        let job = std::mem::replace(&mut self.job, now);
        if let Some(old) = old {
            self.note_events(old, new, job);
        }
        let same_work = |old: &&Sight| {
            let (old, new) = (&old.pane, &new.pane);
            (&old.job, old.status, &old.path) == (&new.job, new.status, &new.path)
        };
        match old.filter(same_work) {
            Some(old) if old.pane.updated_at == new.pane.updated_at => {}
            Some(_) => self.freshness.stir(),
            None => self.freshness.restart(new.pane.status == Status::Running),
        }
        if self.root.take_if(|root| !Path::new(&new.state.path).starts_with(root)).is_some() {
            self.git = None;
        }
        self.describe(&mut new.pane, &new.state, &new.places);
        mask(&mut new.pane, secrets);
    }

    fn note_events(&mut self, old: &Sight, new: &Sight, job: Option<(u32, String)>) {
        let (journal, now) = (&mut self.journal, Timestamp::now());
        let group = |job: &Option<(u32, String)>| job.as_ref().map(|(group, _)| *group);
        let named = |name: &str| Run { name: Some(name.to_owned()), status: None };
        let job_changed = group(&job) != group(&self.job);
        // A job that is caught just as it starts still has its shell's name.
        if let Some(((_, before), (_, name))) = job.as_ref().zip(self.job.as_ref())
            && !job_changed
            && before != name
        {
            journal.rename(name);
        }
        if let Some((_, name)) = job.filter(|_| job_changed) {
            journal.command(EventKind::Stop, named(&name), now);
            // A program that was killed could not remove it.
            self.progress = None;
        }
        if old.state.shell_report != new.state.shell_report {
            let status = detect::reported_status(&new.state.shell_report);
            journal.command(EventKind::Stop, Run { name: None, status }, now);
        }
        if old.state.path != new.state.path && !new.state.path.is_empty() {
            journal.note(EventKind::Directory, format!("Moved to {}", new.state.path), now);
        }
        if let Some((_, name)) = self.job.as_ref().filter(|_| job_changed) {
            journal.command(EventKind::Start, named(name), now);
        }
        // tmux knows only the window.
        let rang = |sight: &Sight| sight.places.iter().any(|place| place.bell);
        if rang(new) && !rang(old) && new.pane.active && !self.tapped {
            journal.note(EventKind::Bell, "Bell".into(), now);
        }
    }

    fn describe(&self, pane: &mut Pane, state: &PaneState, places: &[Place]) {
        let inherited = || places.iter().flat_map(|place| notes::tags(&place.session_tags));
        pane.session_tags = distinct(inherited());
        pane.tags = distinct(notes::tags(&state.notes.tags).chain(inherited()));
        pane.git = self.git.clone();
        pane.ports = self.ports.clone();
        pane.progress = self.progress.clone().or_else(|| notes::progress(&state.notes.progress));
        let notices = notes::notice(&state.notes.notice).into_iter().chain(self.notice.clone());
        pane.notice = notices.max_by_key(|notice| notice.time);
        pane.events = self.journal.events.clone();
    }
}

/// A job that has no name at this moment is the one from `before`, or has not started yet.
fn job(evidence: &Evidence, before: Option<&(u32, String)>) -> Option<(u32, String)> {
    let at_prompt = SHELLS.contains(&evidence.command.as_str())
        && evidence.tty.is_some_and(|tty| !tty.canonical);
    let job = evidence.foreground.as_ref().filter(|job| !job.is_root && !at_prompt)?;
    let named = job.program().map(|name| (job.group, name.replace(char::is_control, " ")));
    named.or_else(|| before.filter(|(group, _)| *group == job.group).cloned())
}

fn distinct(tags: impl Iterator<Item = String>) -> Vec<String> {
    let mut distinct = Vec::new();
    for tag in tags {
        if !distinct.contains(&tag) {
            distinct.push(tag);
        }
    }
    distinct
}

/// A script may pass on anything, our own token too.
fn mask(pane: &mut Pane, secrets: &[String]) {
    let notice =
        pane.notice.iter_mut().flat_map(|it| [&mut it.title, &mut it.subtitle, &mut it.body]);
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
