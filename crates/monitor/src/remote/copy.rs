//! The hub's copy of one machine's panes. Pure.
//!
//! Whatever a member says, it can only change panes under its own name.

use std::{collections::BTreeMap, sync::Arc};

use model::{Machine, Output, Pane, PaneId, ServerMessage, limits};

use super::names::{adopt, on_hub, shift};
use crate::SessionFilter;

/// What a member has said, in its own terms.
pub struct News {
    pub messages: Vec<ServerMessage>,
    /// The panes whose output it is sending.
    pub viewed: Vec<PaneId>,
    /// Our clock less its clock, in milliseconds.
    pub skew: i64,
}

/// One other machine. Its panes have the ids that they have here, such as `devbox/%4`.
#[derive(Clone, Debug)]
pub struct Remote {
    pub machine: Machine,
    pub panes: BTreeMap<PaneId, Arc<Pane>>,
    /// Of the panes that someone is viewing.
    pub outputs: BTreeMap<PaneId, Arc<Output>>,
    /// How often its panes have been sent whole, as they are after its server restarts.
    pub copies: u64,
}

impl Remote {
    pub(super) fn new(machine: Machine) -> Self {
        Self { machine, panes: BTreeMap::new(), outputs: BTreeMap::new(), copies: 0 }
    }

    /// False for a mere sign of life, which need wake no page.
    pub(super) fn is_changed_by(&self, news: &News) -> bool {
        !news.messages.is_empty() || self.outputs.len() > news.viewed.len()
    }

    /// Returns the machine's trouble, if the news has it.
    pub(super) fn take_in(&mut self, news: News, sessions: &SessionFilter) -> Option<Vec<String>> {
        let name = self.machine.name.clone();
        self.machine = Machine { name: name.clone(), online: true, seen_at: None };
        let put = |panes: &mut BTreeMap<_, _>, pane: Pane| {
            let pane = adopt(&name, pane, news.skew);
            match sessions.shows(&pane.session) {
                true => panes.insert(pane.id.clone(), Arc::new(pane)),
                false => panes.remove(&pane.id),
            };
        };
        let mut trouble = None;
        for message in news.messages {
            match message {
                ServerMessage::Hello { board, .. } => {
                    (self.panes, self.outputs) = Default::default();
                    self.copies += 1;
                    board.panes.into_iter().for_each(|pane| put(&mut self.panes, pane));
                    trouble = Some(board.trouble);
                }
                ServerMessage::Pane(pane) => put(&mut self.panes, *pane),
                ServerMessage::Activity { id, at, preview } => {
                    if let Some(pane) = self.panes.get_mut(&on_hub(&name, &id)).map(Arc::make_mut) {
                        pane.updated_at = shift(at, news.skew);
                        preview.apply(&mut pane.preview);
                        pane.preview.truncate(limits::TAIL_LINES);
                    }
                }
                ServerMessage::Gone(id) => _ = self.panes.remove(&on_hub(&name, &id)),
                ServerMessage::Trouble(new) => trouble = Some(new),
                ServerMessage::Output { id, mut output } => {
                    output.lines.truncate(OUTPUT_LINES);
                    self.outputs.insert(on_hub(&name, &id), Arc::new(output));
                }
                ServerMessage::Redraw { id, lines, cursor, more } => {
                    if let Some(output) = self.outputs.get_mut(&on_hub(&name, &id)) {
                        let output = Arc::make_mut(output);
                        lines.apply(&mut output.lines);
                        output.lines.truncate(OUTPUT_LINES);
                        (output.cursor, output.more) = (cursor, more);
                    }
                }
                ServerMessage::Machines(_) | ServerMessage::Ping => {}
            }
        }
        let viewed: Vec<_> = news.viewed.iter().map(|id| on_hub(&name, id)).collect();
        self.outputs.retain(|id, _| viewed.contains(id));
        trouble
    }
}

/// More than an honest member sends: a tail, and the blank rows down to the cursor.
const OUTPUT_LINES: usize = 4 * limits::TAIL_LINES;
