//! Works out the messages that bring one listener, a page or a fleet's hub, up to date.

#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, HashMap},
    future::pending,
    sync::Arc,
    time::Duration,
};

use model::{Output, Pane, PaneId, ServerMessage, Splice};
use tokio::time::{Instant, sleep_until};
use watch::{Differences, State};

/// The first change to a pane's preview is sent at once, and later changes no more often than this.
/// No one reads previews faster.
const PREVIEW_GAP: Duration = Duration::from_secs(1);

/// What a listener has been sent. Each update goes straight from the sent state to the newest
/// state, so nothing queues up.
pub struct Feed {
    sent: State,
    /// The viewed panes, each with the output that it was last sent.
    viewed: BTreeMap<PaneId, Option<Arc<Output>>>,
    /// The panes whose preview was sent a moment ago.
    throttled: HashMap<PaneId, Throttle>,
}

struct Throttle {
    until: Instant,
    /// The pane as the listener has it, if a newer preview is being held back.
    held_back: Option<Pane>,
}

impl Feed {
    /// Makes the feed for a listener that has been sent the board of `state`.
    pub fn new(state: State) -> Self {
        Self { sent: state, viewed: BTreeMap::new(), throttled: HashMap::new() }
    }

    /// Sets the panes whose output is sent. A pane that is new in the list is first sent in full.
    pub fn view(&mut self, panes: impl IntoIterator<Item = PaneId>) {
        let mut before = std::mem::take(&mut self.viewed);
        let with_output = |id| before.remove_entry(&id).unwrap_or((id, None));
        self.viewed = panes.into_iter().map(with_output).collect();
    }

    /// Resolves when a held-back preview may be sent, so that [`Self::update`] should be called
    /// even though the state has not changed.
    pub fn due(&self) -> impl Future<Output = ()> + use<> {
        let held = self.throttled.values().filter(|rest| rest.held_back.is_some());
        let first = held.map(|rest| rest.until).min();
        async move {
            match first {
                Some(time) => sleep_until(time).await,
                None => pending().await,
            }
        }
    }

    /// The messages that bring the listener up to `state`, except for previews that are throttled.
    pub fn update(&mut self, state: State) -> Vec<ServerMessage> {
        self.update_at(state, Instant::now())
    }

    fn update_at(&mut self, state: State, now: Instant) -> Vec<ServerMessage> {
        let sent = std::mem::take(&mut self.sent);
        let Differences { gone, changed } = state.differences_from(&sent);
        gone.iter().for_each(|id| _ = self.throttled.remove(*id));
        let mut messages: Vec<_> = gone.into_iter().cloned().map(ServerMessage::Gone).collect();
        messages
            .extend(changed.into_iter().filter_map(|(old, new)| self.pane_message(old, new, now)));
        let next_allowed: Vec<_> = self.throttled.extract_if(|_, rest| rest.until <= now).collect();
        for (id, Throttle { held_back, .. }) in next_allowed {
            let held = held_back.as_ref().zip(state.pane(&id));
            messages.extend(held.and_then(|(old, new)| self.pane_message(Some(old), new, now)));
        }
        if state.trouble != sent.trouble {
            messages.push(ServerMessage::Trouble(state.trouble.values().cloned().collect()));
        }
        if state.restorable_count() != sent.restorable_count() {
            messages.push(ServerMessage::Restorable(state.restorable_count()));
        }
        if !state.members().eq(sent.members()) {
            messages.push(ServerMessage::Machines(state.machines()));
        }
        for (id, sent) in &mut self.viewed {
            messages.extend(redraw(id, sent, state.output(id)));
        }
        self.sent = state;
        messages
    }

    fn pane_message(
        &mut self,
        old: Option<&Pane>,
        new: &Pane,
        now: Instant,
    ) -> Option<ServerMessage> {
        let held_back = self.throttled.get_mut(&new.id).and_then(|rest| rest.held_back.take());
        let old = held_back.as_ref().or(old);
        let message = change(old, new)?;
        if matches!(message, ServerMessage::Activity { .. }) {
            if let Some(rest) = self.throttled.get_mut(&new.id).filter(|rest| rest.until > now) {
                rest.held_back = old.cloned();
                return None;
            }
            self.throttled
                .insert(new.id.clone(), Throttle { until: now + PREVIEW_GAP, held_back: None });
        }
        Some(message)
    }
}

fn redraw(
    id: &PaneId,
    sent: &mut Option<Arc<Output>>,
    output: Option<&Arc<Output>>,
) -> Option<ServerMessage> {
    // The listener drops a pane's output when the pane goes, so a pane that comes back is sent in
    // full.
    let old = std::mem::replace(sent, output.cloned());
    let (id, output) = (id.clone(), output?);
    match old {
        None => Some(ServerMessage::Output { id, output: Output::clone(output) }),
        Some(old) if Arc::ptr_eq(&old, output) || old == *output => None,
        Some(old) => Some(ServerMessage::Redraw {
            id,
            lines: Splice::between(&old.lines, &output.lines),
            cursor: output.cursor,
            more: output.more,
        }),
    }
}

fn change(old: Option<&Pane>, new: &Pane) -> Option<ServerMessage> {
    match old {
        Some(old) if old == new => None,
        Some(old) if new.differs_only_in_screen(old) => {
            let preview = Splice::between(&old.preview, &new.preview);
            Some(ServerMessage::Activity { id: new.id.clone(), at: new.updated_at, preview })
        }
        _ => Some(ServerMessage::Pane(Box::new(new.clone()))),
    }
}
