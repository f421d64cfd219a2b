//! Follows each agent's transcript, for its task, its last turn and its usage.
//!
//! A transcript is read after its pane has changed, and when a query needs the last turn.

mod identify;
mod limit;
pub mod open_files;
mod report;
mod transcripts;
mod unread;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use model::{PaneId, Status, Timestamp};
use tokio::{
    sync::Semaphore,
    task::JoinSet,
    time::{Instant, sleep, sleep_until},
};

pub use self::{
    identify::{conversation_id, identify, transcript_of},
    report::{Work, absolute},
    transcripts::{Transcripts, catch_up},
    unread::{Unread, carry_mark},
};
use crate::{Monitor, PaneSnapshot, Supervised};

/// The least time between two looks at the shared state.
const ROUND_GAP: Duration = Duration::from_millis(100);
/// The time between two reads while a screen keeps changing.
const READ_GAP: Duration = Duration::from_millis(700);
/// A transcript runs up to a second behind its screen, so it is read this often after the last change.
const FOLLOW_UPS: u8 = 3;
/// Finding a transcript can mean running `lsof`, so a working agent's is looked for only this often.
const IDENTIFY_GAP: Duration = Duration::from_secs(10);
/// The least time before a transcript is read again after a stall or a panic.
const RETRY_GAP: Duration = Duration::from_secs(10);
/// How many transcripts are read at a time. With two, one on a stalled disk holds up no other.
const READERS: usize = 2;

/// The task.
pub struct Tracker(pub Monitor);

/// When one agent's transcript is to be read.
struct Tracked {
    snapshot: Arc<PaneSnapshot>,
    /// When to read next, and how many more times.
    due: Instant,
    reads_left: u8,
}

impl Supervised for Tracker {
    const NAME: &str = "the task that follows transcripts";

    async fn run(&mut self) {
        let (mut state, mut agents) = (self.0.subscribe(), HashMap::<PaneId, Tracked>::new());
        let (mut reads, mut being_read) = (JoinSet::new(), HashSet::new());
        let readers = Arc::new(Semaphore::new(READERS));
        loop {
            while let Some(Ok((id, agent))) = reads.try_join_next() {
                being_read.remove(&id);
                agents.insert(id, agent);
            }
            let mut before = std::mem::take(&mut agents);
            for (id, snapshot) in &state.borrow_and_update().panes {
                if snapshot.pane.agent.is_some() && !being_read.contains(id) {
                    agents.insert(id.clone(), Tracked::next(before.remove(id), snapshot));
                }
            }
            self.0.0.transcripts.retain(|id| agents.contains_key(id) || being_read.contains(id));
            let now = Instant::now();
            for (id, agent) in agents.extract_if(|_, it| it.reads_left > 0 && it.due <= now) {
                let (monitor, readers) = (self.0.clone(), readers.clone());
                being_read.insert(id.clone());
                reads.spawn(async move {
                    let _turn = readers.acquire().await;
                    (id, agent.read(&monitor).await)
                });
            }
            sleep(ROUND_GAP).await;
            let next = agents.values().filter(|it| it.reads_left > 0).map(|it| it.due).min();
            if being_read.is_empty() {
                tokio::select! {
                    _ = state.changed() => {}
                    () = sleep_until(next.unwrap_or(now)), if next.is_some() => {}
                }
            }
        }
    }
}

impl Tracked {
    fn next(old: Option<Self>, snapshot: &Arc<PaneSnapshot>) -> Self {
        let (snapshot, now) = (snapshot.clone(), Instant::now());
        let Some(old) = old.filter(|old| old.snapshot.pane.job == snapshot.pane.job) else {
            return Self { snapshot, due: now, reads_left: FOLLOW_UPS };
        };
        let change =
            |it: &PaneSnapshot| -> (Status, Timestamp) { (it.pane.status, it.pane.updated_at) };
        let (was, is) = (change(&old.snapshot), change(&snapshot));
        let due = if was.0 == is.0 { old.due } else { now };
        Self { snapshot, due, reads_left: if was == is { old.reads_left } else { FOLLOW_UPS } }
    }

    /// After a stall or a panic, the next read waits for a change to the pane.
    async fn read(self, monitor: &Monitor) -> Self {
        // `/clear` leaves the status as it was, but the screen comes to rest after it.
        let search_after = if self.reads_left < FOLLOW_UPS { Duration::ZERO } else { IDENTIFY_GAP };
        let due = Instant::now() + READ_GAP;
        match catch_up(monitor, &self.snapshot.pane.id, search_after).await {
            Ok(()) => Self { due, reads_left: self.reads_left - 1, ..self },
            Err(_) => Self { due: Instant::now() + RETRY_GAP, reads_left: 0, ..self },
        }
    }
}
