//! Warns on a prompt that would edit a file which another pane's agent has just edited, or is
//! asking to edit. It sees only visible panes, so a hidden session is never named.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    time::Duration,
};

use futures_util::future::join_all;
use model::{Collision, JobId, Line, Pane, Prompt, Timestamp};
use tokio::time::sleep;

use crate::{Monitor, PaneSnapshot, State, Supervised};

/// How long an edit counts as having just happened.
const RECENT: Duration = Duration::from_secs(15 * 60);

/// A file that changes this near to the closing of a prompt about it was changed by that agent.
const WRITE_TIME: Duration = Duration::from_secs(5);

/// The least time between two looks at the shared state.
const ROUND_GAP: Duration = Duration::from_millis(250);

/// How often a warning is checked while nothing changes, so that an old edit drops out.
const RECHECK: Duration = Duration::from_secs(30);

/// More would push the prompt off a phone's screen.
const WARNINGS: usize = 3;

/// The warnings for one prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Warnings {
    /// The prompt's words. Its id can change while it stays on screen.
    about: (String, Option<String>),
    collisions: Vec<Collision>,
}

impl Warnings {
    pub fn apply(&self, prompt: &mut Prompt) {
        if self.about.0 == prompt.question && self.about.1 == prompt.detail {
            prompt.collisions.clone_from(&self.collisions);
        }
    }
}

/// When a prompt about a file was first seen, and when it was seen to have closed.
type Showing = (Timestamp, Option<Timestamp>);

/// The task.
pub struct Watcher {
    monitor: Monitor,
    /// By a pane's `job` and a file. It stands in where there is no transcript, as for a subagent.
    showings: HashMap<(JobId, PathBuf), Showing>,
}

impl Watcher {
    pub fn new(monitor: Monitor) -> Self {
        Self { monitor, showings: HashMap::new() }
    }
}

impl Supervised for Watcher {
    const NAME: &str = "the task that looks for collisions";

    async fn run(&mut self) {
        let (mut changes, mut was_asking) = (self.monitor.subscribe(), false);
        loop {
            let state = changes.borrow_and_update().clone();
            let is_asking = agents(&state).any(|snapshot| snapshot.pane.prompt.is_some());
            if is_asking || was_asking {
                self.look(&state).await;
            }
            was_asking = is_asking;
            sleep(ROUND_GAP).await;
            tokio::select! {
                _ = changes.changed() => {}
                () = sleep(RECHECK), if is_asking => {}
            }
        }
    }
}

impl Watcher {
    async fn look(&mut self, state: &State) {
        let (now, mut asked) = (Timestamp::now(), Vec::new());
        for snapshot in agents(state).collect::<Vec<_>>() {
            asked.push((&snapshot.pane, self.asked_files(state, snapshot).await));
        }
        self.note_showings(&asked, now);
        for (pane, files) in &asked {
            let mut collisions = Vec::new();
            for (other, others_files) in &asked {
                for file in files {
                    let asking = others_files.contains(file);
                    let collides = other.uid != pane.uid
                        && (asking || self.has_edited(state, other, file, now).await);
                    collisions.extend(collides.then(|| Collision {
                        path: file.display().to_string(),
                        pane_id: other.id.clone(),
                        session: other.session.clone(),
                        agent: other.agent_name().unwrap_or(&other.command).to_owned(),
                        task: other.task.clone(),
                        asking,
                    }));
                }
            }
            collisions.truncate(WARNINGS);
            let about = pane.prompt.as_ref().map(|it| (it.question.clone(), it.detail.clone()));
            let warnings = about.map(|about| Warnings { about, collisions });
            self.monitor.annotate(pane, |annotations| annotations.warnings = warnings);
        }
    }

    /// The files that a pane's prompt would edit, by its transcript and by its screen.
    async fn asked_files(&self, state: &State, snapshot: &PaneSnapshot) -> BTreeSet<PathBuf> {
        let pane = &snapshot.pane;
        let (Some(agent), Some(_)) = (&pane.agent, &pane.prompt) else { return BTreeSet::new() };
        let work = state.annotations(pane).and_then(|it| it.work.as_ref());
        let pending = work.filter(|work| work.job == pane.job).map(|work| &work.pending_edits);
        let mut files: Vec<PathBuf> = pending.into_iter().flatten().map(PathBuf::from).collect();
        let screen = Line::join(&snapshot.evidence.screen.rows);
        for named in self.monitor.0.config.rules.edited_files(agent, &screen) {
            if !files.iter().any(|file| file.ends_with(&named)) {
                files.push(Path::new(&pane.path).join(named));
            }
        }
        join_all(files.iter().map(PathBuf::as_path).map(resolved)).await.into_iter().collect()
    }

    fn note_showings(&mut self, asked: &[(&Pane, BTreeSet<PathBuf>)], now: Timestamp) {
        let keys = asked
            .iter()
            .flat_map(|(pane, files)| files.iter().map(|it| (pane.job.clone(), it.clone())));
        let open: BTreeSet<_> = keys.collect();
        self.showings.retain(|key, (_, closed)| {
            *closed = (!open.contains(key)).then(|| closed.unwrap_or(now));
            closed.is_none_or(|closed| now.since(closed) < RECENT)
        });
        for key in open {
            self.showings.entry(key).or_insert((now, None));
        }
    }

    async fn has_edited(&self, state: &State, pane: &Pane, file: &Path, now: Timestamp) -> bool {
        let work = state.annotations(pane).and_then(|it| it.work.as_ref());
        let edits = work.filter(|work| work.job == pane.job).map(|work| &work.recent_edits);
        for (path, at) in edits.map_or(&[][..], Vec::as_slice) {
            // Comparing the names first saves asking the disk about most of them.
            let is_alike =
                now.since(*at) < RECENT && Path::new(path).file_name() == file.file_name();
            if is_alike && resolved(path.as_ref()).await == file {
                return true;
            }
        }
        let Some((opened, Some(closed))) = self.showings.get(&(pane.job.clone(), file.to_owned()))
        else {
            return false;
        };
        let written = disk::look_at(file, |file| file.metadata()?.modified()).await;
        let written = written.ok().and_then(Result::ok).map(Timestamp::from);
        let is_near = |at: Timestamp| at.since(*closed).max(closed.since(at)) < WRITE_TIME;
        written.is_some_and(|written| written >= *opened && is_near(written))
    }
}

fn agents(state: &State) -> impl Iterator<Item = &PaneSnapshot> {
    state.panes.values().map(|it| &**it).filter(|snapshot| snapshot.pane.agent.is_some())
}

/// The path with the links among its folders followed. The file itself may not exist yet.
async fn resolved(path: &Path) -> PathBuf {
    let found = disk::look_at(path, |path| {
        let through =
            |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
        path.ancestors().skip(1).find_map(through)
    });
    found.await.ok().flatten().unwrap_or_else(|| path.to_owned())
}
