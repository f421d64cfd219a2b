//! Marks an agent's finished turn as unread, until it has been seen on a device or at the desk.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use model::{DeskUse, Pane, PaneId, PaneUid, Refusal, Status, Timestamp};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};
use tokio::time::{Instant, sleep_until};
use watch::{Event, EventKind, Supervised, Watcher, supervise};

/// tmux does not report when a client switches panes, so tmux is asked this often while any pane is
/// unread.
const DESK_GAP: Duration = Duration::from_secs(3);
/// Someone who pressed a key in a pane this shortly before its turn ended has seen the end.
const DESK_ATTENTION: Duration = Duration::from_secs(5);
/// The most marks that are kept. Panes can close unnoticed while the server is down, so past this
/// number the oldest mark is dropped.
const KEPT: usize = 1000;

/// The last finished turn of each agent.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Marks {
    panes: BTreeMap<PaneUid, Mark>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mark {
    /// When the turn was seen to be over.
    at: Timestamp,
    unread: bool,
    /// Whether the mark is for a turn from before the agent was restored. A restored agent's
    /// start-up does not count as a new turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    restored: bool,
}

impl Stored for Marks {
    const FILE: &str = "unread.json";
    const VERSION: u32 = 2;
}

/// Copies the mark of an agent's `lost` pane to the pane that the agent is `restored` in.
pub fn carry_mark(watcher: &Watcher, lost: &PaneUid, restored: &PaneUid) -> Result<(), Refusal> {
    Ok(Store::new(&watcher.config().state_folder).update(|Marks { panes }| {
        let unread = panes.get(lost).is_some_and(|mark| mark.unread);
        record(panes, &[(restored.clone(), Mark { at: Timestamp::now(), unread, restored: true })]);
    })?)
}

/// Starts the task that marks turns as unread and as read.
pub fn start(watcher: Watcher) {
    let store = Store::new(&watcher.config().state_folder);
    let (marks, unread) = Default::default();
    supervise(Unread { watcher, store, marks, unread });
}

struct Unread {
    watcher: Watcher,
    store: Store<Marks>,
    /// The marks in the file, and any marks that could not be written to the file.
    marks: BTreeMap<PaneUid, Mark>,
    /// The panes whose last turn is unread.
    unread: HashMap<PaneId, Arc<Pane>>,
}

/// The panes that each tmux server's clients are showing, keyed by the server's scope.
type Desks = HashMap<String, DeskUse>;

impl Supervised for Unread {
    const NAME: &str = "the task that marks unread turns";

    async fn run(&mut self) {
        self.marks = self.store.read().unwrap_or_default().panes.clone();
        let (mut events, mut desk_due) = (self.watcher.events(), Instant::now());
        loop {
            let (mut desks, mut changes) = (Desks::new(), Vec::new());
            tokio::select! {
                batch = events.next() => {
                    for event in batch {
                        changes.extend(self.apply(event, &mut desks).await);
                    }
                }
                () = sleep_until(desk_due), if !self.unread.is_empty() => {
                    for pane in self.unread.clone().into_values() {
                        let mark = self.marks.get(&pane.uid).copied();
                        changes.extend(self.set_mark(pane, mark, Some(&mut desks)).await);
                    }
                    desk_due = Instant::now() + DESK_GAP;
                }
            }
            if !changes.is_empty()
                && let Err(error) = self.store.update(|file| record(&mut file.panes, &changes))
            {
                tracing::warn!("a restart will forget what is unread: {error}");
            }
        }
    }
}

impl Unread {
    /// Applies one event. Returns the pane's mark if the event has changed the mark.
    async fn apply(&mut self, event: Event, desks: &mut Desks) -> Option<(PaneUid, Mark)> {
        let Event { pane, kind, .. } = event;
        if kind == EventKind::Gone {
            self.unread.remove(&pane.id);
            return None;
        }
        // A member marks its own panes.
        let is_local = self.watcher.engine(&pane.id).is_ok();
        let is_relevant = pane.agent.is_some() || self.unread.contains_key(&pane.id);
        if kind == EventKind::ScreenChanged || !is_local || !is_relevant {
            return None;
        }
        let carried = || self.store.read().ok()?.panes.get(&pane.uid).copied();
        let old = self.marks.get(&pane.uid).copied();
        let old = old.or_else(|| carried().filter(|mark| mark.restored));
        let has_ended = matches!(kind, EventKind::TurnEnded { started_at: Some(_), .. });
        let mark = next_mark(old, &pane, has_ended);
        let desks = (mark != old || kind == EventKind::Appeared).then_some(desks);
        self.set_mark(pane, mark, desks).await
    }

    /// Sets a pane's mark, as read if a page shows the pane. If `desks` is given, tmux is also
    /// asked whether the turn was seen at the desk. Returns the mark if it has changed.
    async fn set_mark(
        &mut self,
        pane: Arc<Pane>,
        mut mark: Option<Mark>,
        desks: Option<&mut Desks>,
    ) -> Option<(PaneUid, Mark)> {
        if let Some(mark) = mark.as_mut().filter(|mark| mark.unread) {
            // A pane has its output only while a page shows it.
            mark.unread = self.watcher.snapshot(&pane.id).is_none_or(|now| now.output.is_none());
            if let Some(desks) = desks.filter(|_| mark.unread) {
                let key = last_key(&self.watcher, &pane.id, desks).await;
                mark.unread = key.is_none_or(|key| mark.at.since(key) > DESK_ATTENTION);
            }
        }
        let is_unread = mark.is_some_and(|mark| mark.unread);
        let was_unread = match is_unread {
            true => self.unread.insert(pane.id.clone(), pane.clone()).is_some(),
            false => self.unread.remove(&pane.id).is_some(),
        };
        if is_unread != was_unread || is_unread != pane.unread {
            self.watcher.annotate(&pane, |annotations| annotations.unread = Some(is_unread));
        }
        let mark = mark.filter(|mark| self.marks.get(&pane.uid) != Some(mark))?;
        record(&mut self.marks, &[(pane.uid.clone(), mark)]);
        Some((pane.uid.clone(), mark))
    }
}

/// Works out a pane's new mark. A turn becomes unread when it `has_ended`. A turn in the transcript
/// that is later than the old mark is unread too, since that turn ended while no server was
/// running.
fn next_mark(old: Option<Mark>, pane: &Pane, has_ended: bool) -> Option<Mark> {
    // A teammate reports to its lead, and not to the person.
    let is_agent = pane.agent.is_some() && pane.lead().is_none();
    let started = pane.last_turn.as_ref().and_then(|turn| turn.started_at);
    if is_agent && old.is_some_and(|mark| mark.restored && started <= Some(mark.at)) {
        return old;
    }
    if !is_agent || !matches!(pane.status, Status::Done | Status::Failed) {
        return old.map(|mark| Mark { unread: false, restored: false, ..mark });
    }
    match has_ended || started > old.map(|mark| mark.at) {
        true => Some(Mark {
            at: Timestamp::now().max(started.unwrap_or_default()),
            unread: true,
            restored: false,
        }),
        false => old,
    }
}

/// When a key was last pressed in a client that shows this pane. Each tmux server is asked once.
async fn last_key(watcher: &Watcher, id: &PaneId, desks: &mut Desks) -> Option<Timestamp> {
    if !desks.contains_key(id.scope()) {
        desks.insert(id.scope().to_owned(), watcher.desk_use(id).await.unwrap_or_default());
    }
    let (_, idle_ms) =
        desks.get(id.scope())?.0.iter().find(|(number, _)| *number == id.number())?;
    Some(Timestamp(Timestamp::now().0.saturating_sub(*idle_ms)))
}

fn record(marks: &mut BTreeMap<PaneUid, Mark>, changes: &[(PaneUid, Mark)]) {
    marks.extend(changes.iter().cloned());
    while marks.len() > KEPT {
        let oldest = marks.values().map(|mark| mark.at).min();
        marks.retain(|_, mark| Some(mark.at) != oldest);
    }
}
