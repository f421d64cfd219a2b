//! Works out what has happened between two versions of the state. This module does no I/O.
//!
//! A *turn* lasts from when a pane starts to work until the pane comes to rest, through any prompts
//! in between. A turn is an agent's work on one request, or a command in a shell.

#[cfg(test)]
pub(crate) mod tests;

use std::{collections::BTreeMap, sync::Arc};

use model::{Pane, PaneId, Status, Timestamp, TurnOutcome};

use crate::{PaneSnapshot, State};

/// One thing that happened to one pane, on any machine.
#[derive(Clone, Debug)]
pub struct Event {
    /// Counts this server's events from 1. When a subscriber catches up, all of its catch-up events
    /// have the number of the last event that they replace.
    pub number: u64,
    pub at: Timestamp,
    /// The pane after the change. For `Gone`, the pane as it was last seen.
    pub pane: Arc<Pane>,
    pub kind: EventKind,
}

/// What happened. Each change to a pane gives at least one event. If a change gives several events,
/// they come in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventKind {
    /// The pane has closed or been hidden, or its machine has gone offline or restarted.
    Gone,
    /// The pane is new or is back, or the subscriber is catching up. What happened before is not
    /// known, so the subscriber must rely on the pane's current fields.
    Appeared,
    /// Another program is in the foreground.
    ProgramChanged,
    PromptClosed,
    TurnStarted,
    /// The pane waits for a person. The pane has no `prompt` if its dialog was not understood.
    PromptOpened,
    /// The agent has reached a usage limit, and will continue by itself.
    TurnPaused,
    /// A paused agent is working again.
    TurnResumed,
    TurnEnded {
        outcome: TurnOutcome,
        /// `None` if only a new outcome was seen, as when an idle shell's command fails at once.
        started_at: Option<Timestamp>,
    },
    /// A pane that was done or had failed is idle again, with no turn in between.
    OutcomeCleared,
    /// A program has sent a notification of its own.
    NoticePosted,
    /// No other kind applies, but something besides the screen has changed: a field such as the
    /// draft, an annotation, the pane's processes, or whether a page shows the pane.
    DetailsChanged,
    /// Only the screen has changed. This event comes many times a second while a program prints.
    ScreenChanged,
}

/// Remembers each pane as it last was, and numbers the events.
#[derive(Default)]
pub struct EventSource {
    last_number: u64,
    panes: BTreeMap<PaneId, PaneHistory>,
}

struct PaneHistory {
    pane: Arc<Pane>,
    /// When the turn that is under way started.
    turn_started_at: Option<Timestamp>,
    /// A turn in the transcript gets a `TurnEnded` event only if the turn started after this time.
    /// An earlier turn has had its event already, or is from before the pane was watched.
    reported_until: Timestamp,
}

impl EventSource {
    /// The events that lead from `old` to `new`. `old` must be the `new` of the previous call.
    pub fn between(&mut self, old: &State, new: &State, now: Timestamp) -> Vec<Event> {
        let (differences, mut happened) = (new.differences_from(old), Vec::new());
        let mut changed: BTreeMap<&PaneId, &Pane> =
            differences.changed.iter().map(|(_, pane)| (&pane.id, *pane)).collect();
        changed.extend(new.reannotated_since(old).map(|pane| (&pane.id, pane)));

        let replaced = differences.changed.iter().filter_map(|(before, pane)| {
            // A member that sends all of its panes again may have restarted, and a restart changes
            // the ids of the member's prompts.
            let is_another = (*before)?.uid != pane.uid || old.resyncs(pane) != new.resyncs(pane);
            is_another.then_some(&pane.id)
        });
        for id in differences.gone.iter().copied().chain(replaced) {
            happened.extend(self.panes.remove(id).map(|history| (history.pane, EventKind::Gone)));
        }
        for (id, pane) in changed {
            let Some(history) = self.panes.get_mut(id) else {
                let history = PaneHistory::new(pane, now);
                happened.push((history.pane.clone(), EventKind::Appeared));
                self.panes.insert(id.clone(), history);
                continue;
            };
            let (before, after) = (old.panes.get(id), new.panes.get(id));
            let has_other_details = old.annotations(pane) != new.annotations(pane)
                || before.zip(after).is_some_and(|(before, after)| details_differ(before, after));
            if *history.pane != *pane || has_other_details {
                let kinds = history.advance(pane, after.is_some(), has_other_details, now);
                happened.extend(kinds.into_iter().map(|kind| (history.pane.clone(), kind)));
            }
        }
        happened.into_iter().map(|(pane, kind)| self.emit(pane, kind, now)).collect()
    }

    /// The number of the last event, and the panes as they were after that event.
    pub(crate) fn current(&self) -> (u64, BTreeMap<PaneId, Arc<Pane>>) {
        let panes = self.panes.iter().map(|(id, history)| (id.clone(), history.pane.clone()));
        (self.last_number, panes.collect())
    }

    fn emit(&mut self, pane: Arc<Pane>, kind: EventKind, at: Timestamp) -> Event {
        self.last_number += 1;
        if !matches!(kind, EventKind::DetailsChanged | EventKind::ScreenChanged) {
            let (number, agent) = (self.last_number, pane.agent.as_deref());
            tracing::debug!(number, pane = %pane.id, agent, status = %pane.status, "{kind:?}");
        }
        Event { number: self.last_number, at, pane, kind }
    }
}

impl PaneHistory {
    fn new(pane: &Pane, now: Timestamp) -> Self {
        let turn_started_at = pane.status.is_at_work().then_some(pane.since.min(now));
        Self { pane: Arc::new(pane.clone()), turn_started_at, reported_until: now }
    }

    fn advance(
        &mut self,
        new: &Pane,
        is_local: bool,
        has_other_details: bool,
        now: Timestamp,
    ) -> Vec<EventKind> {
        let old = std::mem::replace(&mut self.pane, Arc::new(new.clone()));
        let has_other_prompt = open_prompt(&old) != open_prompt(new);
        let has_other_conversation =
            old.conversation.is_some() && old.conversation != new.conversation;
        if old.job != new.job || has_other_conversation {
            self.reported_until = now;
        }
        let has_started = new.status.is_at_work() && self.turn_started_at.is_none();
        if has_started {
            self.turn_started_at = Some(now);
        }
        let has_new_notice = new.notice.as_ref().is_some_and(|notice| {
            old.notice.as_ref().is_none_or(|earlier| earlier.id != notice.id)
        });
        let kinds = [
            (old.job != new.job).then_some(EventKind::ProgramChanged),
            (has_other_prompt && old.status == Status::Waiting).then_some(EventKind::PromptClosed),
            has_started.then_some(EventKind::TurnStarted),
            (has_other_prompt && new.status == Status::Waiting).then_some(EventKind::PromptOpened),
            (new.paused && !old.paused).then_some(EventKind::TurnPaused),
            (old.paused && !new.paused && new.status == Status::Running)
                .then_some(EventKind::TurnResumed),
            self.end_of_turn(old.status, is_local, now),
            has_new_notice.then_some(EventKind::NoticePosted),
        ];
        match Vec::from_iter(kinds.into_iter().flatten()) {
            kinds if !kinds.is_empty() => kinds,
            _ if has_other_details || !new.differs_only_in_screen(&old) => {
                vec![EventKind::DetailsChanged]
            }
            _ => vec![EventKind::ScreenChanged],
        }
    }

    /// Decides whether a turn has just ended.
    fn end_of_turn(&mut self, was: Status, is_local: bool, now: Timestamp) -> Option<EventKind> {
        let outcome = TurnOutcome::of(self.pane.status)?;
        // A quick turn can start and end between two captures, so that only the transcript shows
        // the turn. Only local panes are checked for such turns, because a member's times are on
        // another clock, and can't be compared this closely.
        let turn = self.pane.last_turn.as_ref();
        let in_transcript = turn.and_then(|turn| turn.started_at);
        // A request with no answer yet is of a turn that no capture has shown to be running yet.
        let is_answered = turn.is_some_and(|turn| !turn.answer.is_empty());
        let unseen = in_transcript.filter(|started_at| {
            is_local
                && is_answered
                && outcome != TurnOutcome::Interrupted
                && *started_at > self.reported_until
        });
        let started_at = self.turn_started_at.take().or(unseen);
        if started_at.is_none() && was == self.pane.status {
            return None;
        }
        if started_at.is_none() && outcome == TurnOutcome::Interrupted {
            return Some(EventKind::OutcomeCleared);
        }
        self.reported_until = now.max(in_transcript.unwrap_or_default());
        Some(EventKind::TurnEnded { outcome, started_at })
    }
}

/// `Some` while the pane waits. The inner value is the prompt's id, if the pane has a prompt.
fn open_prompt(pane: &Pane) -> Option<Option<&str>> {
    (pane.status == Status::Waiting).then(|| pane.prompt.as_ref().map(|prompt| &*prompt.id))
}

/// Whether something has changed that subscribers need, and that a [`Pane`] does not show.
fn details_differ(old: &PaneSnapshot, new: &PaneSnapshot) -> bool {
    let processes = |snapshot: &'_ PaneSnapshot| -> Vec<u32> {
        let job = snapshot.evidence.foreground.iter().filter(|_| snapshot.pane.agent.is_some());
        job.flat_map(|job| &job.processes).map(|process| process.pid).collect()
    };
    let window_size =
        |snapshot: &PaneSnapshot| snapshot.places.first().map(|place| place.window_size);
    old.output.is_some() != new.output.is_some()
        || old.evidence.agent_session != new.evidence.agent_session
        || window_size(old) != window_size(new)
        || processes(old) != processes(new)
}
