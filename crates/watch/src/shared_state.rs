//! The one place where the state changes, and so the one place where events are emitted.

use std::{collections::BTreeMap, sync::Arc};

use model::{Pane, PaneId, Timestamp};
use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};

use crate::{Annotations, Event, EventKind, EventSource, State};

/// How many changes of the state a subscriber may fall behind. A subscriber that is further behind
/// misses events, and catches up from the state.
const BACKLOG: usize = 256;

#[derive(Clone)]
pub struct SharedState {
    state: watch::Sender<State>,
    source: Arc<Mutex<EventSource>>,
    /// Each message has the events of one change of the state.
    events: broadcast::Sender<Arc<[Event]>>,
}

impl SharedState {
    pub fn new(machine: &str) -> Self {
        let (state, events) = (State::of(machine), broadcast::Sender::new(BACKLOG));
        Self { state: watch::Sender::new(state), source: Arc::default(), events }
    }

    pub fn borrow(&self) -> watch::Ref<'_, State> {
        self.state.borrow()
    }

    pub fn subscribe(&self) -> watch::Receiver<State> {
        self.state.subscribe()
    }

    pub fn events(&self) -> Events {
        let (receiver, source) = (self.events.subscribe(), self.source.clone());
        Events { receiver, source, known: BTreeMap::new(), caught_up_to: None }
    }

    /// Applies `change`, and emits the resulting events. `change` returns whether it changed
    /// something that has no event, such as a viewed pane's output. If `change` returns false and
    /// there is no event, no one is woken.
    pub fn update(&self, change: impl FnOnce(&mut State) -> bool) {
        self.state.send_if_modified(|state| self.apply(state, change));
    }

    pub fn annotate(&self, pane: &Pane, change: impl FnOnce(&mut Annotations)) {
        self.state.send_if_modified(|state| {
            let old = state.annotations(pane).cloned().unwrap_or_default();
            let mut new = old.clone();
            change(&mut new);
            let set = |state: &mut State| {
                state.set_annotations(pane, new.clone());
                false
            };
            new != old && self.apply(state, set)
        });
    }

    /// Returns whether the readers of the state must be woken.
    fn apply(&self, state: &mut State, change: impl FnOnce(&mut State) -> bool) -> bool {
        let before = state.clone();
        let has_changed = change(state);
        let events = self.source.lock().between(&before, state, Timestamp::now());
        if events.is_empty() {
            return has_changed;
        }
        // The events are sent under the state's lock, so that their numbers arrive in order.
        _ = self.events.send(events.into());
        true
    }
}

/// One subscriber's events.
///
/// At the start, and whenever the subscriber has fallen too far behind, the subscriber catches up
/// from the state. It gets `Gone` for each known pane that has closed, and `Appeared` for each pane
/// that exists.
pub struct Events {
    receiver: broadcast::Receiver<Arc<[Event]>>,
    source: Arc<Mutex<EventSource>>,
    /// The panes that the subscriber has been told of.
    known: BTreeMap<PaneId, Arc<Pane>>,
    /// The number of the last event that catching up has covered. `None` if the subscriber has to
    /// catch up.
    caught_up_to: Option<u64>,
}

impl Events {
    /// Waits for the next events. The events of one change of the state always come together, and
    /// no event is lost if this future is dropped.
    pub async fn next(&mut self) -> Vec<Event> {
        let mut events = self.take();
        while events.is_empty() {
            match self.receiver.recv().await {
                Ok(batch) => self.accept(&batch, &mut events),
                Err(broadcast::error::RecvError::Lagged(_)) => self.caught_up_to = None,
                Err(broadcast::error::RecvError::Closed) => std::future::pending().await,
            }
            events.extend(self.take());
        }
        events
    }

    /// Waits until an event passes `is_wanted`, and drops the events up to then.
    pub async fn wait_for(&mut self, is_wanted: impl Fn(&Event) -> bool) {
        while !self.next().await.iter().any(&is_wanted) {}
    }

    /// Returns the events that have happened already, if any, without waiting.
    pub fn take(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        loop {
            if self.caught_up_to.is_none() {
                self.catch_up(&mut events);
            }
            match self.receiver.try_recv() {
                Ok(batch) => self.accept(&batch, &mut events),
                Err(broadcast::error::TryRecvError::Lagged(_)) => self.caught_up_to = None,
                Err(_) => return events,
            }
        }
    }

    fn accept(&mut self, batch: &[Event], events: &mut Vec<Event>) {
        for event in batch.iter().filter(|event| Some(event.number) > self.caught_up_to) {
            match event.kind {
                EventKind::Gone => self.known.remove(&event.pane.id),
                _ => self.known.insert(event.pane.id.clone(), event.pane.clone()),
            };
            events.push(event.clone());
        }
    }

    fn catch_up(&mut self, events: &mut Vec<Event>) {
        let (number, panes) = self.source.lock().current();
        let event = |kind, pane: &Arc<Pane>| Event {
            number,
            at: Timestamp::now(),
            pane: pane.clone(),
            kind,
        };
        let is_gone = |old: &&Arc<Pane>| panes.get(&old.id).is_none_or(|now| now.uid != old.uid);
        events.extend(self.known.values().filter(is_gone).map(|pane| event(EventKind::Gone, pane)));
        events.extend(panes.values().map(|pane| event(EventKind::Appeared, pane)));
        (self.known, self.caught_up_to) = (panes, Some(number));
    }
}

#[cfg(test)]
mod tests {
    use model::Status;

    use super::*;
    use crate::events::tests::state;

    fn show(shared: &SharedState, panes: &[(u32, Status)]) {
        let pane = |&(number, status): &(u32, Status)| Pane {
            id: PaneId::new("", number),
            status,
            ..Pane::default()
        };
        shared.update(|shown| {
            *shown = state(&Vec::from_iter(panes.iter().map(pane)));
            false
        });
    }

    fn taken(events: &mut Events) -> Vec<(u64, u32, EventKind)> {
        let brief = |event: Event| (event.number, event.pane.id.number(), event.kind);
        events.take().into_iter().map(brief).collect()
    }

    #[test]
    fn a_capture_that_changes_nothing_wakes_no_one() {
        let shared = SharedState::new("laptop");
        show(&shared, &[(1, Status::Idle)]);
        let (page, mut events) = (shared.subscribe(), shared.events());
        assert_eq!(taken(&mut events), [(1, 1, EventKind::Appeared)]);
        show(&shared, &[(1, Status::Idle)]);
        assert!(!page.has_changed().unwrap() && events.receiver.is_empty());
        show(&shared, &[(1, Status::Running)]);
        assert!(page.has_changed().unwrap());
        assert_eq!(taken(&mut events), [(2, 1, EventKind::TurnStarted)]);
    }

    #[test]
    fn a_subscriber_that_lags_catches_up_from_the_state_and_then_gets_each_event_once() {
        let shared = SharedState::new("laptop");
        let mut events = shared.events();
        show(&shared, &[(1, Status::Idle), (2, Status::Idle)]);
        assert_eq!(events.take().len(), 2);
        for status in [Status::Running, Status::Idle].repeat(BACKLOG) {
            show(&shared, &[(2, status)]);
        }
        let last = 3 + 2 * BACKLOG as u64;
        assert_eq!(
            taken(&mut events),
            [(last, 1, EventKind::Gone), (last, 2, EventKind::Appeared)]
        );
        show(&shared, &[(2, Status::Running)]);
        assert_eq!(taken(&mut events), [(last + 1, 2, EventKind::TurnStarted)]);
    }
}
