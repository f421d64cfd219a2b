//! Follows each agent's transcript, for its task, its last turn and its usage.
//!
//! A transcript is read only after its pane has changed, and from where the last read ended.

mod identify;
mod limit;
mod open_files;
mod report;
mod unread;

use std::{collections::HashMap, sync::Arc, time::Duration};

use model::{PaneId, Status, Timestamp};
use tokio::{
    task::spawn_blocking,
    time::{Instant, sleep, sleep_until},
};
use transcript::{Follower, find::Found};

pub use self::{
    identify::{conversation_id, identify},
    report::{Work, absolute},
    unread::Unread,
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

/// The task.
pub struct Tracker(pub Monitor);

/// One agent.
struct Tracked {
    snapshot: Arc<PaneSnapshot>,
    follower: Option<Follower>,
    conversation: Option<String>,
    /// When to read next, and how many more times.
    due: Instant,
    reads_left: u8,
    identified: Option<(Instant, Status)>,
}

impl Supervised for Tracker {
    const NAME: &str = "the task that follows transcripts";

    async fn run(&mut self) {
        let (mut state, mut agents) = (self.0.subscribe(), HashMap::<PaneId, Tracked>::new());
        loop {
            let mut before = std::mem::take(&mut agents);
            for (id, snapshot) in &state.borrow_and_update().panes {
                if snapshot.pane.agent.is_some() {
                    agents.insert(id.clone(), Tracked::next(before.remove(id), snapshot));
                }
            }
            let now = Instant::now();
            let mut due: Vec<_> =
                agents.extract_if(|_, it| it.reads_left > 0 && it.due <= now).collect();
            if !due.is_empty() {
                let monitor = self.0.clone();
                let read = spawn_blocking(move || {
                    due.iter_mut().for_each(|(_, agent)| agent.read(&monitor));
                    due
                });
                agents.extend(read.await.unwrap_or_default());
            }
            sleep(ROUND_GAP).await;
            let next = agents.values().filter(|it| it.reads_left > 0).map(|it| it.due).min();
            tokio::select! {
                _ = state.changed() => {}
                () = sleep_until(next.unwrap_or(now)), if next.is_some() => {}
            }
        }
    }
}

impl Tracked {
    fn next(old: Option<Self>, snapshot: &Arc<PaneSnapshot>) -> Self {
        let (snapshot, now) = (snapshot.clone(), Instant::now());
        let Some(old) = old.filter(|old| old.snapshot.pane.job == snapshot.pane.job) else {
            let (follower, conversation, identified) = Default::default();
            return Self {
                snapshot,
                follower,
                conversation,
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
        work.mask(&(config.secrets)());
        monitor.annotate(pane, |annotations| annotations.work = Some(work));
    }
}
