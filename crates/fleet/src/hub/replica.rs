//! Applies a member's reports to the hub's copy of the member's panes. Does no I/O.
//!
//! Whatever a member reports, it can only change panes under its own name.

use std::{collections::BTreeMap, sync::Arc};

use model::{Machine, Pane, PaneId, ServerMessage, limits};
use monitor::{HiddenPane, Monitor, Remote};

use super::translate::{adopt, on_hub, shift};

/// What one report holds, with the member's own pane ids and times.
pub struct Update {
    pub messages: Vec<ServerMessage>,
    /// The panes whose output the member is sending.
    pub viewed: Vec<PaneId>,
    /// The session of each agent that the member can restore, keyed by the agent's id.
    pub restorable: BTreeMap<String, String>,
    /// The hub's clock minus the member's, in milliseconds.
    pub skew: i64,
}

impl Update {
    /// Whether the update changes `remote`. A mere heartbeat does not, and should not wake any
    /// page.
    pub fn changes(&self, remote: &Remote) -> bool {
        !self.messages.is_empty()
            || remote.restorable != self.restorable
            || remote.outputs.len() > self.viewed.len()
    }

    /// Applies the update, leaving out the sessions that the hub hides. Returns the member's
    /// trouble, if the member reported any.
    pub fn apply(self, remote: &mut Remote, hub: &Monitor) -> Option<Vec<String>> {
        let name = remote.machine.name.clone();
        remote.machine = Machine { name: name.clone(), online: true, seen_at: None };
        remote.restorable = self.restorable;
        let put = |remote: &mut Remote, pane: Pane| {
            let mut pane = adopt(&name, pane, self.skew);
            if !hub.shows_pane(&pane) {
                let Pane { id, path: folder, conversation, .. } = pane;
                remote.panes.remove(&id);
                remote.hidden.insert(id, HiddenPane { folder, conversation });
                return;
            }
            pane.other_sessions.retain(|session| hub.shows_session(session));
            if let Some(prompt) = &mut pane.prompt {
                prompt.collisions.retain(|other| hub.shows_session(&other.session));
            }
            remote.hidden.remove(&pane.id);
            remote.panes.insert(pane.id.clone(), Arc::new(pane));
        };
        let mut trouble = None;
        for message in self.messages {
            match message {
                ServerMessage::Hello { board, .. } => {
                    (remote.panes, remote.outputs, remote.hidden) = Default::default();
                    remote.resyncs += 1;
                    board.panes.into_iter().for_each(|pane| put(remote, pane));
                    trouble = Some(board.trouble);
                }
                ServerMessage::Pane(pane) => put(remote, *pane),
                ServerMessage::Activity { id, at, preview } => {
                    if let Some(pane) = remote.panes.get_mut(&on_hub(&name, &id)).map(Arc::make_mut)
                    {
                        pane.updated_at = shift(at, self.skew);
                        preview.apply(&mut pane.preview);
                        pane.preview.truncate(limits::TAIL_LINES);
                    }
                }
                ServerMessage::Gone(id) => {
                    let id = on_hub(&name, &id);
                    remote.panes.remove(&id);
                    remote.hidden.remove(&id);
                }
                ServerMessage::Trouble(new) => trouble = Some(new),
                ServerMessage::Output { id, mut output } => {
                    output.lines.truncate(OUTPUT_LINES);
                    remote.outputs.insert(on_hub(&name, &id), Arc::new(output));
                }
                ServerMessage::Redraw { id, lines, cursor, more } => {
                    if let Some(output) = remote.outputs.get_mut(&on_hub(&name, &id)) {
                        let output = Arc::make_mut(output);
                        lines.apply(&mut output.lines);
                        output.lines.truncate(OUTPUT_LINES);
                        (output.cursor, output.more) = (cursor, more);
                    }
                }
                ServerMessage::Machines(_) | ServerMessage::Restorable(_) | ServerMessage::Ping => {
                }
            }
        }
        let viewed: Vec<_> = self.viewed.iter().map(|id| on_hub(&name, id)).collect();
        remote.outputs.retain(|id, _| viewed.contains(id));
        trouble
    }
}

/// The most lines of output that a faulty member can make us hold for a pane. A normal tail, with
/// its blank rows, is well under this limit.
const OUTPUT_LINES: usize = 4 * limits::TAIL_LINES;
