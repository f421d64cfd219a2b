//! Follows each agent's transcript, for its task, its last turn and its usage.
//!
//! A transcript is read only after its pane has changed, and from where the last read ended.

mod identify;
mod limit;
pub mod open_files;
mod report;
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
use transcript::{Follower, Summary, find::Found};

pub use self::{
    identify::{conversation_id, identify, transcript_of},
    report::{Work, absolute},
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
/// How many transcripts are read at a time. With two, one on a stalled disk holds up no other.
const READERS: usize = 2;

/// The task.
pub struct Tracker(pub Monitor);

/// One agent.
struct Tracked {
    snapshot: Arc<PaneSnapshot>,
    follower: Option<Follower>,
    conversation: Option<String>,
    /// Where the last turn that was seen at work ran.
    directory: Option<String>,
    /// When to read next, and how many more times.
    due: Instant,
    reads_left: u8,
    identified: Option<(Instant, Status)>,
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
            let now = Instant::now();
            for (id, agent) in agents.extract_if(|_, it| it.reads_left > 0 && it.due <= now) {
                let (monitor, readers) = (self.0.clone(), readers.clone());
                being_read.insert(id.clone());
                reads.spawn(async move {
                    let _turn = readers.acquire().await;
                    (id, agent.read_or_start_over(monitor).await)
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
            let (follower, conversation, directory, identified) = Default::default();
            return Self {
                snapshot,
                follower,
                conversation,
                directory,
                due: now,
                reads_left: FOLLOW_UPS,
                identified,
            };
        };
        let change =
            |it: &PaneSnapshot| -> (Status, Timestamp) { (it.pane.status, it.pane.updated_at) };
        let (was, is) = (change(&old.snapshot), change(&snapshot));
        let due = if was.0 == is.0 { old.due } else { now };
        Self {
            snapshot,
            due,
            reads_left: if was == is { old.reads_left } else { FOLLOW_UPS },
            ..old
        }
    }

    /// After a stall or a panic, this agent alone is followed anew at its next change.
    async fn read_or_start_over(mut self, monitor: Monitor) -> Self {
        let anew = Self { reads_left: 0, ..Self::next(None, &self.snapshot) };
        let read = disk::read(self.snapshot.agent_files(), move || {
            self.read(&monitor);
            self
        });
        read.await.unwrap_or(Self { due: Instant::now() + IDENTIFY_GAP, ..anew })
    }

    /// It blocks.
    fn read(&mut self, monitor: &Monitor) {
        let (config, pane, now) = (&monitor.0.config, &self.snapshot.pane, Instant::now());
        (self.due, self.reads_left) = (now + READ_GAP, self.reads_left - 1);
        let is_current = |(at, status)| status == pane.status && now < at + IDENTIFY_GAP;
        // `/clear` leaves the status as it was, but the screen comes to rest after it.
        let is_settling = self.reads_left < FOLLOW_UPS - 1;
        let is_awaited = self.follower.is_none() && self.conversation.is_some();
        if !self.identified.is_some_and(is_current) || is_settling || is_awaited {
            let found = identify(config, &self.snapshot);
            self.conversation = conversation_id(&found, &self.snapshot);
            self.identified = (found != Found::NotYet).then_some((now, pane.status));
            self.follower = match (found, self.follower.take()) {
                (Found::Certain(new), Some(old)) if *old.transcript() == new => Some(old),
                (Found::Certain(new), _) => Some(Follower::new(new)),
                _ => None,
            };
        }
        self.follower.take_if(|follower| follower.catch_up().is_err());
        let mut work = Work::of(&self.snapshot, self.follower.as_ref());
        work.conversation.clone_from(&self.conversation);
        // An earlier turn may be of an earlier run, in another folder.
        if matches!(pane.status, Status::Running | Status::Waiting) {
            let summary = self.follower.as_ref().map(Follower::summary);
            let is_under_way =
                |it: &&Summary| it.turn().is_some_and(|turn| turn.ended_at.is_none());
            let named = summary.filter(is_under_way).and_then(|it| it.directory.as_ref());
            let physical = named.and_then(|folder| std::fs::canonicalize(folder).ok());
            self.directory = physical.map(|it| it.display().to_string()).or(self.directory.take());
        }
        work.directory.clone_from(&self.directory);
        work.mask(&(config.secrets)());
        monitor.annotate(pane, |annotations| annotations.work = Some(work));
    }
}
