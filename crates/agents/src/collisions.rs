//! Adds a warning to a prompt that would edit a file which another pane's agent has just edited, or
//! is asking to edit. Only visible panes are compared, so a hidden session is never named.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    time::Duration,
};

use futures_util::future::join_all;
use model::{Collision, JobId, Line, Pane, Timestamp};
use tokio::time::sleep;
use watch::{Event, EventKind, PaneSnapshot, State, Supervised, Warnings, Watcher, supervise};

/// How long an edit counts as having just happened.
const RECENT: Duration = Duration::from_secs(15 * 60);

/// If a file changes within this time of the closing of a prompt about that file, the agent that
/// asked is taken to have changed it.
const WRITE_TIME: Duration = Duration::from_secs(5);

/// The least time between two looks at the shared state.
const ROUND_GAP: Duration = Duration::from_millis(250);

/// How often a warning is checked while nothing changes, so that an old edit drops out.
const RECHECK: Duration = Duration::from_secs(30);

/// The most warnings on one prompt. More would push the prompt off a phone's screen.
const WARNINGS: usize = 3;

/// When a prompt about a file was first seen, and when it was seen to have closed.
type Showing = (Timestamp, Option<Timestamp>);

/// Starts the task that looks for collisions.
pub fn start(watcher: Watcher) {
    supervise(Collisions { watcher, showings: HashMap::new() });
}

struct Collisions {
    watcher: Watcher,
    /// The recent prompts about files, keyed by the pane's `job` and the file. They reveal edits
    /// that no transcript shows, such as those of an agent whose transcript is not known.
    showings: HashMap<(JobId, PathBuf), Showing>,
}

impl Supervised for Collisions {
    const NAME: &str = "the task that looks for collisions";

    async fn run(&mut self) {
        let (mut events, mut is_asking) = (self.watcher.events(), false);
        loop {
            let matters = |event: &Event| match event.kind {
                // A dialog may name its file only once it has been drawn whole.
                _ if event.pane.agent.is_some() && event.pane.prompt.is_some() => true,
                EventKind::ScreenChanged => false,
                _ => is_asking,
            };
            tokio::select! {
                () = events.wait_for(matters) => {}
                () = sleep(RECHECK), if is_asking => {}
            }
            let state = self.watcher.state().clone();
            is_asking = agents(&state).any(|snapshot| snapshot.pane.prompt.is_some());
            self.look(&state).await;
            sleep(ROUND_GAP).await;
        }
    }
}

impl Collisions {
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
            let about =
                pane.prompt.as_ref().map(|prompt| (prompt.question.clone(), prompt.detail.clone()));
            let warnings = about.map(|about| Warnings { about, collisions });
            self.watcher.annotate(pane, |annotations| annotations.warnings = warnings);
        }
    }

    /// The files that a pane's prompt would edit, by its transcript and by its screen.
    async fn asked_files(&self, state: &State, snapshot: &PaneSnapshot) -> BTreeSet<PathBuf> {
        let pane = &snapshot.pane;
        let (Some(agent), Some(_)) = (&pane.agent, &pane.prompt) else { return BTreeSet::new() };
        let pending = state.work(pane).map(|work| &work.pending_edits);
        let mut files: Vec<PathBuf> = pending.into_iter().flatten().map(PathBuf::from).collect();
        let screen = Line::join(&snapshot.evidence.screen.rows);
        for named in self.watcher.config().rules.edited_files(agent, &screen) {
            if !files.iter().any(|file| file.ends_with(&named)) {
                files.push(Path::new(&pane.path).join(named));
            }
        }
        join_all(files.iter().map(PathBuf::as_path).map(resolved)).await.into_iter().collect()
    }

    fn note_showings(&mut self, asked: &[(&Pane, BTreeSet<PathBuf>)], now: Timestamp) {
        let keys = asked
            .iter()
            .flat_map(|(pane, files)| files.iter().map(|file| (pane.job.clone(), file.clone())));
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
        let edits = state.work(pane).map(|work| &work.recent_edits);
        for (path, at) in edits.map_or(&[][..], Vec::as_slice) {
            // Comparing the file names first saves resolving most of the paths on disk.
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
    state
        .panes
        .values()
        .map(|snapshot| &**snapshot)
        .filter(|snapshot| snapshot.pane.agent.is_some())
}

/// Resolves the symbolic links among the path's folders. The file itself may not exist yet.
async fn resolved(path: &Path) -> PathBuf {
    let found = disk::look_at(path, |path| {
        let through =
            |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
        path.ancestors().skip(1).find_map(through)
    });
    found.await.ok().flatten().unwrap_or_else(|| path.to_owned())
}
