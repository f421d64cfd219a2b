//! The whole protocol of the live socket, `/api/live`: one JSON message to a text frame.

use serde::{Deserialize, Serialize};

use crate::{Line, Machine, Pane, PaneId, Splice, Timestamp};

/// What the server tells a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ServerMessage {
    /// Always first. `build` names the server's wasm: a page with another is out of date.
    Hello { build: String, board: Board },
    /// A pane is new, or has changed in more than its preview.
    Pane(Box<Pane>),
    /// A pane's screen changed, and with it only its preview and `updated_at`. Once a second at most.
    Activity { id: PaneId, at: Timestamp, preview: Splice<String> },
    /// A pane is gone.
    Gone(PaneId),
    /// [`Board::trouble`] has changed.
    Trouble(Vec<String>),
    /// [`Board::machines`] has changed.
    Machines(Vec<Machine>),
    /// [`Board::restorable`] has changed. A member does not send it.
    Restorable(usize),
    /// The viewed pane's output in full: the answer to [`ClientMessage::View`].
    Output { id: PaneId, output: Output },
    /// A change to the viewed pane's output. The cursor counts lines after the change.
    Redraw { id: PaneId, lines: Splice<Line>, cursor: Option<Cursor>, more: bool },
    /// Proof of life: sent to a quiet socket, and in answer to [`ClientMessage::Ping`].
    Ping,
}

/// What a page tells the server. Actions go over HTTP instead, so that none is ever queued.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ClientMessage {
    /// The pane whose output is on screen now, if any.
    View(Option<PaneId>),
    /// The same for a page that shows several, as a team's does.
    ViewAll(Vec<PaneId>),
    /// Asks for proof of life.
    Ping,
}

/// Every pane at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    /// The server's clock, from which ages are counted.
    pub now: Timestamp,
    /// In the order of their ids.
    pub panes: Vec<Pane>,
    /// Why some panes may be missing or out of date, such as a tmux that does not answer.
    pub trouble: Vec<String>,
    /// On a hub with members, itself and then them. Otherwise none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<Machine>,
    /// How many agents were lost with their tmux server, and can be restored.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub restorable: usize,
}

/// The end of a pane's output. A line that the terminal wrapped is one line here.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub lines: Vec<Line>,
    /// Absent while the program hides it.
    pub cursor: Option<Cursor>,
    /// Whether tmux has older lines.
    pub more: bool,
}

/// A place in [`Output::lines`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub line: usize,
    /// In characters. It may lie past the line's end.
    pub column: usize,
}
