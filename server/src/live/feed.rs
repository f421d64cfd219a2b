//! Works out what one page has not been told yet. Pure.

use std::sync::Arc;

use model::{Output, Pane, PaneId, ServerMessage, Splice};
use monitor::State;

/// What a page knows. Each update goes from there to the newest state, so nothing queues up.
pub struct Feed {
    told: State,
    viewed: Option<PaneId>,
    output: Option<Arc<Output>>,
}

impl Feed {
    /// For a page that has been sent all of `state`.
    pub fn new(state: State) -> Self {
        Self { told: state, viewed: None, output: None }
    }

    /// From now on, sends this pane's output, starting with all of it.
    pub fn view(&mut self, pane: Option<PaneId>) {
        (self.viewed, self.output) = (pane, None);
    }

    pub fn update(&mut self, state: State) -> Vec<ServerMessage> {
        let mut messages = Vec::from_iter(self.redraw(&state));
        let gone = self.told.panes.keys().filter(|id| !state.panes.contains_key(id));
        messages.extend(gone.cloned().map(ServerMessage::Gone));
        for (id, sight) in &state.panes {
            match self.told.panes.get(id) {
                Some(old) if Arc::ptr_eq(old, sight) => {}
                old => messages.extend(change(old.map(|old| &old.pane), &sight.pane)),
            }
        }
        if state.trouble != self.told.trouble {
            messages.push(ServerMessage::Trouble(state.trouble.values().cloned().collect()));
        }
        self.told = state;
        messages
    }

    fn redraw(&mut self, state: &State) -> Option<ServerMessage> {
        let id = self.viewed.as_ref()?;
        let output = state.panes.get(id)?.output.clone()?;
        let (id, Output { lines, cursor, more }) = (id.clone(), &*output);
        match self.output.replace(output.clone()) {
            None => Some(ServerMessage::Output { id, output: Output::clone(&output) }),
            Some(old) if Arc::ptr_eq(&old, &output) || old == output => None,
            Some(old) => Some(ServerMessage::Redraw {
                id,
                lines: Splice::between(&old.lines, lines),
                cursor: *cursor,
                more: *more,
            }),
        }
    }
}

fn change(old: Option<&Pane>, new: &Pane) -> Option<ServerMessage> {
    match old {
        Some(old) if old == new => None,
        Some(old)
            if *new
                == Pane {
                    preview: new.preview.clone(),
                    updated_at: new.updated_at,
                    ..old.clone()
                } =>
        {
            let preview = Splice::between(&old.preview, &new.preview);
            Some(ServerMessage::Activity { id: new.id.clone(), at: new.updated_at, preview })
        }
        _ => Some(ServerMessage::Pane(Box::new(new.clone()))),
    }
}
