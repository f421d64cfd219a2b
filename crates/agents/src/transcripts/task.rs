//! Decides when each agent's transcript is read.

use std::{collections::HashMap, sync::Arc, time::Duration};

use model::{Pane, PaneId, Status};
use tokio::{
    sync::Semaphore,
    task::JoinSet,
    time::{Instant, sleep_until},
};
use watch::{Event, EventKind, Supervised};

use super::progress::Transcripts;

/// The time between two reads while an agent works, or its screen keeps changing.
const READ_GAP: Duration = Duration::from_millis(700);
/// A transcript runs up to a second behind its screen, so it is read this many times after the
/// screen's last change.
const FOLLOW_UPS: u8 = 3;
/// Finding a transcript can mean running `lsof`, so the transcript of a working agent is looked for
/// only this often.
const SEARCH_GAP: Duration = Duration::from_secs(10);
/// The least time before a transcript is read again after a stall or a panic.
const RETRY_GAP: Duration = Duration::from_secs(10);
/// How many transcripts are read at a time. With two, a stalled disk holds up no other transcript.
const READERS: usize = 2;

pub struct Task(pub Transcripts);

/// When one agent's transcript is to be read.
struct Schedule {
    pane: Arc<Pane>,
    due: Instant,
    reads_left: u8,
    is_being_read: bool,
}

impl Supervised for Task {
    const NAME: &str = "the task that follows transcripts";

    async fn run(&mut self) {
        let (mut events, mut schedules) = (self.0.watcher.events(), HashMap::new());
        let (mut reads, readers) = (JoinSet::new(), Arc::new(Semaphore::new(READERS)));
        loop {
            let next = schedules.values().filter_map(Schedule::next_read).min();
            tokio::select! {
                batch = events.next() => {
                    batch.into_iter().for_each(|event| self.apply(event, &mut schedules));
                }
                Some(Ok((id, has_failed))) = reads.join_next() => {
                    schedules.entry(id).and_modify(|schedule| schedule.finish_read(has_failed));
                }
                () = sleep_until(next.unwrap_or_else(Instant::now)), if next.is_some() => {}
            }
            for (id, schedule) in &mut schedules {
                let Some(search_after) = schedule.start_read(Instant::now()) else { continue };
                let (transcripts, readers, id) = (self.0.clone(), readers.clone(), id.clone());
                reads.spawn(async move {
                    let _permit = readers.acquire().await;
                    let has_failed = transcripts.catch_up(&id, search_after).await.is_err();
                    (id, has_failed)
                });
            }
        }
    }
}

impl Task {
    fn apply(&self, Event { pane, kind, .. }: Event, schedules: &mut HashMap<PaneId, Schedule>) {
        let is_local = self.0.watcher.engine(&pane.id).is_ok();
        if kind == EventKind::Gone || pane.agent.is_none() || !is_local {
            if schedules.remove(&pane.id).is_some() {
                self.0.forget(&pane.id);
            }
            return;
        }
        let now = Instant::now();
        let schedule =
            schedules.entry(pane.id.clone()).or_insert_with(|| Schedule::new(&pane, now));
        schedule.note(kind, pane, now);
    }
}

impl Schedule {
    fn new(pane: &Arc<Pane>, now: Instant) -> Self {
        Self { pane: pane.clone(), due: now, reads_left: FOLLOW_UPS, is_being_read: false }
    }

    /// A new program or status makes a read due at once. After a change to the screen, the read
    /// comes [`READ_GAP`] after the previous read.
    fn note(&mut self, kind: EventKind, pane: Arc<Pane>, now: Instant) {
        let old = std::mem::replace(&mut self.pane, pane);
        let is_urgent = matches!(kind, EventKind::Appeared | EventKind::ProgramChanged)
            || old.status != self.pane.status;
        if is_urgent {
            self.due = now;
        }
        if is_urgent || old.updated_at != self.pane.updated_at {
            self.reads_left = FOLLOW_UPS;
        }
    }

    fn next_read(&self) -> Option<Instant> {
        // The screen of an agent that works is not always captured, so it may seem to stand still.
        let is_working = self.pane.status == Status::Running && !self.pane.paused;
        ((is_working || self.reads_left > 0) && !self.is_being_read).then_some(self.due)
    }

    /// If a read is due, marks the read as started, and returns its `search_after` for
    /// [`Transcripts::catch_up`].
    fn start_read(&mut self, now: Instant) -> Option<Duration> {
        self.next_read().filter(|due| *due <= now)?;
        // `/clear` starts a new transcript without changing the status, so the transcript is looked
        // for again whenever the screen has stopped changing.
        let has_stopped = (1..FOLLOW_UPS).contains(&self.reads_left);
        let search_after = if has_stopped { Duration::ZERO } else { SEARCH_GAP };
        (self.due, self.is_being_read) = (now + READ_GAP, true);
        self.reads_left = self.reads_left.saturating_sub(1);
        Some(search_after)
    }

    /// After a stall or a panic, the next read waits for a change to the pane, unless its agent works.
    fn finish_read(&mut self, has_failed: bool) {
        self.is_being_read = false;
        if has_failed {
            self.due = Instant::now() + RETRY_GAP;
            // The count is full only if the pane has changed during the read.
            if self.reads_left < FOLLOW_UPS {
                self.reads_left = 0;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use model::Timestamp;

    use super::*;

    /// The seconds at which the transcript is read, each with whether it is searched for afresh.
    fn reads(schedule: &mut Schedule, start: Instant) -> Vec<(u64, bool)> {
        let read = |second| {
            let search_after = schedule.start_read(start + Duration::from_secs(second))?;
            schedule.finish_read(false);
            Some((second, search_after.is_zero()))
        };
        (0..60).filter_map(read).collect()
    }

    #[test]
    fn a_transcript_is_read_a_few_times_after_a_change_and_not_for_an_annotation() {
        let (pane, now) = (Arc::<Pane>::default(), Instant::now());
        let mut schedule = Schedule::new(&pane, now);
        assert_eq!(reads(&mut schedule, now), [(0, false), (1, true), (2, true)]);
        schedule.note(
            EventKind::DetailsChanged,
            Pane { unread: true, ..Pane::default() }.into(),
            now,
        );
        assert_eq!(schedule.next_read(), None);
        let printed = Pane { updated_at: Timestamp(1), ..Pane::default() };
        schedule.note(EventKind::ScreenChanged, printed.into(), now);
        assert_eq!(reads(&mut schedule, now), [(3, false), (4, true), (5, true)]);
    }

    #[test]
    fn a_working_agents_transcript_is_read_although_its_screen_stands_still() {
        let (pane, now) = (Pane { status: Status::Running, ..Pane::default() }, Instant::now());
        let reads = reads(&mut Schedule::new(&pane.into(), now), now);
        assert_eq!(
            (reads.len(), reads.iter().filter(|(_, is_afresh)| *is_afresh).count()),
            (60, 2)
        );
    }

    #[test]
    fn a_failed_read_is_repeated_only_if_the_pane_has_changed_meanwhile() {
        for has_changed in [false, true] {
            let (mut schedule, now) =
                (Schedule::new(&Arc::default(), Instant::now()), Instant::now());
            schedule.start_read(now).unwrap();
            if has_changed {
                let working = Pane { status: Status::Running, ..Pane::default() };
                schedule.note(EventKind::TurnStarted, working.into(), now);
            }
            schedule.finish_read(true);
            assert_eq!(
                schedule.next_read().map(|due| due >= now + RETRY_GAP),
                has_changed.then_some(true)
            );
        }
    }
}
