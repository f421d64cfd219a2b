//! Works out what one listener, a page or a fleet's hub, has not been told yet. Pure.

use std::{collections::BTreeMap, sync::Arc};

use model::{Output, Pane, PaneId, ServerMessage, Splice};

use crate::State;

/// What a listener knows. Each update goes from there to the newest state, so nothing queues up.
pub struct Feed {
    told: State,
    /// The viewed panes, each with the output that it was last sent.
    viewed: BTreeMap<PaneId, Option<Arc<Output>>>,
}

impl Feed {
    /// For a listener that has been sent the board of `state`.
    pub fn new(state: State) -> Self {
        Self { told: state, viewed: BTreeMap::new() }
    }

    /// From now on, sends the output of these panes. For one that is new, it starts with all of it.
    pub fn view(&mut self, panes: impl IntoIterator<Item = PaneId>) {
        let mut before = std::mem::take(&mut self.viewed);
        let with_output = |id| before.remove_entry(&id).unwrap_or((id, None));
        self.viewed = panes.into_iter().map(with_output).collect();
    }

    /// What brings the listener to `state`.
    pub fn update(&mut self, state: State) -> Vec<ServerMessage> {
        let mut messages = Vec::new();
        changes(&self.told.panes, &state.panes, |sight| &sight.pane, &mut messages);
        let (none, told) = (BTreeMap::new(), &self.told.remotes);
        for name in told.keys().filter(|name| !state.remotes.contains_key(*name)) {
            changes(&told[name].panes, &none, |pane| pane, &mut messages);
        }
        for (name, new) in &state.remotes {
            let old = told.get(name);
            if old.is_none_or(|old| !Arc::ptr_eq(old, new)) {
                let old = old.map_or(&none, |old| &old.panes);
                changes(old, &new.panes, |pane| pane, &mut messages);
            }
        }
        if state.trouble != self.told.trouble {
            messages.push(ServerMessage::Trouble(state.trouble.values().cloned().collect()));
        }
        if !state.members().eq(self.told.members()) {
            messages.push(ServerMessage::Machines(state.machines()));
        }
        for (id, sent) in &mut self.viewed {
            messages.extend(redraw(id, sent, state.output(id)));
        }
        self.told = state;
        messages
    }
}

fn redraw(
    id: &PaneId,
    sent: &mut Option<Arc<Output>>,
    output: Option<&Arc<Output>>,
) -> Option<ServerMessage> {
    // A pane that goes takes its output along, so one that comes back is sent whole.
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

fn changes<T>(
    old: &BTreeMap<PaneId, Arc<T>>,
    new: &BTreeMap<PaneId, Arc<T>>,
    pane: impl Fn(&T) -> &Pane,
    messages: &mut Vec<ServerMessage>,
) {
    let gone = old.keys().filter(|id| !new.contains_key(id));
    messages.extend(gone.cloned().map(ServerMessage::Gone));
    for (id, new) in new {
        match old.get(id) {
            Some(old) if Arc::ptr_eq(old, new) => {}
            old => messages.extend(change(old.map(|old| pane(old)), pane(new))),
        }
    }
}

fn change(old: Option<&Pane>, new: &Pane) -> Option<ServerMessage> {
    let only_activity = |old: &Pane| {
        *new == Pane { preview: new.preview.clone(), updated_at: new.updated_at, ..old.clone() }
    };
    match old {
        Some(old) if old == new => None,
        Some(old) if only_activity(old) => {
            let preview = Splice::between(&old.preview, &new.preview);
            Some(ServerMessage::Activity { id: new.id.clone(), at: new.updated_at, preview })
        }
        _ => Some(ServerMessage::Pane(Box::new(new.clone()))),
    }
}
