//! Marks an agent's finished turn as unread, until it has been seen on a device or at the desk.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use model::{Pane, PaneId, PaneUid, Refusal, Status, Timestamp};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};
use tokio::time::{Instant, sleep, sleep_until};

use crate::{Monitor, PaneSnapshot, Supervised, query::desk};

const ROUND_GAP: Duration = Duration::from_millis(150);
/// tmux does not say when a client switches panes, so it is asked this often while any is unread.
const DESK_GAP: Duration = Duration::from_secs(3);
/// Someone who pressed a key in a pane this shortly before its turn ended has seen that.
const DESK_ATTENTION: Duration = Duration::from_secs(5);
/// Closed panes are not noticed while the server is down, so past this number the oldest goes.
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
    /// Whether it is of a turn from before its agent was restored. Starting up is no new turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    restored: bool,
}

impl Stored for Marks {
    const FILE: &str = "unread.json";
    const VERSION: u32 = 2;
}

/// Gives the pane that an agent is restored in the mark of the one that it was lost with.
pub fn carry_mark(monitor: &Monitor, lost: &PaneUid, restored: &PaneUid) -> Result<(), Refusal> {
    Ok(Store::new(&monitor.0.config.state_folder).update(|Marks { panes }| {
        let unread = panes.get(lost).is_some_and(|mark| mark.unread);
        record(panes, &[(restored.clone(), Mark { at: Timestamp::now(), unread, restored: true })]);
    })?)
}

/// The task.
pub struct Unread(pub Monitor);

impl Supervised for Unread {
    const NAME: &str = "the task that marks unread turns";

    async fn run(&mut self) {
        let (monitor, store) = (&self.0, Store::<Marks>::new(&self.0.0.config.state_folder));
        let mut marks = store.read().unwrap_or_default().panes.clone();
        let (mut state, mut desk_due) = (monitor.subscribe(), Instant::now());
        let mut at_work = HashMap::<PaneId, bool>::new();
        loop {
            let is_relevant =
                |it: &&std::sync::Arc<PaneSnapshot>| it.pane.agent.is_some() || it.pane.unread;
            let agents: Vec<_> =
                state.borrow_and_update().panes.values().filter(is_relevant).cloned().collect();
            let before = std::mem::take(&mut at_work);
            let (mut keys, mut changes, mut any_unread) = (HashMap::new(), Vec::new(), false);
            let stored = store.read().unwrap_or_default();
            let is_desk_due = Instant::now() >= desk_due;
            for snapshot in &agents {
                let pane = &snapshot.pane;
                let carried = || stored.panes.get(&pane.uid).filter(|mark| mark.restored);
                let old = marks.get(&pane.uid).or_else(carried).copied();
                at_work.insert(
                    pane.id.clone(),
                    matches!(pane.status, Status::Running | Status::Waiting),
                );
                let mut mark = next_mark(old, pane, before.get(&pane.id) == Some(&true));
                let is_new = mark != old;
                if let Some(mark) = mark.as_mut().filter(|mark| mark.unread) {
                    // A pane has its output only while a page shows it.
                    mark.unread = snapshot.output.is_none();
                    if mark.unread && (is_desk_due || is_new) {
                        let key = last_key(monitor, &pane.id, &mut keys).await;
                        mark.unread = key.is_none_or(|key| mark.at.since(key) > DESK_ATTENTION);
                        desk_due = Instant::now() + DESK_GAP;
                    }
                }
                let unread = mark.is_some_and(|mark| mark.unread);
                any_unread |= unread;
                if pane.unread != unread {
                    monitor.annotate(pane, |annotations| annotations.unread = Some(unread));
                }
                changes.extend(mark.filter(|_| mark != old).map(|mark| (pane.uid.clone(), mark)));
            }
            if !changes.is_empty() {
                record(&mut marks, &changes);
                _ = store.update(|file| record(&mut file.panes, &changes)).inspect_err(|error| {
                    tracing::warn!("a restart will forget what is unread: {error}");
                });
            }
            sleep(ROUND_GAP).await;
            tokio::select! {
                _ = state.changed() => {}
                () = sleep_until(desk_due), if any_unread => {}
            }
        }
    }
}

/// A turn has finished if the pane was seen at work, or if its transcript has a later turn than the mark.
fn next_mark(old: Option<Mark>, pane: &Pane, was_at_work: bool) -> Option<Mark> {
    // A teammate reports to its lead, and not to the person.
    let is_agent = pane.agent.is_some() && pane.lead().is_none();
    let started = pane.last_turn.as_ref().and_then(|turn| turn.started_at);
    if is_agent && old.is_some_and(|mark| mark.restored && started <= Some(mark.at)) {
        return old;
    }
    if !is_agent || !matches!(pane.status, Status::Done | Status::Failed) {
        return old.map(|mark| Mark { unread: false, restored: false, ..mark });
    }
    match was_at_work || started > old.map(|mark| mark.at) {
        true => Some(Mark {
            at: Timestamp::now().max(started.unwrap_or_default()),
            unread: true,
            restored: false,
        }),
        false => old,
    }
}

/// When a key was last pressed in a client that shows this pane. Each tmux server is asked once.
async fn last_key(
    monitor: &Monitor,
    id: &PaneId,
    asked: &mut HashMap<String, Vec<(u32, u64)>>,
) -> Option<Timestamp> {
    if !asked.contains_key(id.scope()) {
        asked.insert(id.scope().to_owned(), desk::read(monitor, id).await.unwrap_or_default().0);
    }
    let (_, idle_ms) = asked.get(id.scope())?.iter().find(|(number, _)| *number == id.number())?;
    Some(Timestamp(Timestamp::now().0.saturating_sub(*idle_ms)))
}

fn record(marks: &mut BTreeMap<PaneUid, Mark>, changes: &[(PaneUid, Mark)]) {
    marks.extend(changes.iter().cloned());
    while marks.len() > KEPT {
        let oldest = marks.values().map(|mark| mark.at).min();
        marks.retain(|_, mark| Some(mark.at) != oldest);
    }
}
