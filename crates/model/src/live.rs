//! The whole protocol of the live socket, `/api/live`. Each text frame holds one JSON message.

use serde::{Deserialize, Serialize};

use crate::{Line, Machine, Pane, PaneId, Splice, Timestamp};

/// What the server tells a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ServerMessage {
    /// Always the first message. `build` names the server's wasm, and a page with another build is
    /// out of date.
    Hello { build: String, board: Board },
    /// A pane is new, or has changed in more than its preview.
    Pane(Box<Pane>),
    /// A pane's screen has changed, and only the pane's preview and `updated_at` differ. Sent at
    /// most once a second for each pane.
    Activity { id: PaneId, at: Timestamp, preview: Splice<String> },
    /// A pane is gone.
    Gone(PaneId),
    /// [`Board::trouble`] has changed.
    Trouble(Vec<String>),
    /// [`Board::machines`] has changed.
    Machines(Vec<Machine>),
    /// [`Board::restorable`] has changed. A member does not send this message to its hub.
    Restorable(usize),
    /// The viewed pane's output in full: the answer to [`ClientMessage::View`].
    Output { id: PaneId, output: Output },
    /// A change to the viewed pane's output. `cursor` refers to the lines after the change.
    Redraw { id: PaneId, lines: Splice<Line>, cursor: Option<Cursor>, more: bool },
    /// Shows that the connection is alive. Sent to a quiet socket, and in answer to
    /// [`ClientMessage::Ping`].
    Ping,
}

/// What a page tells the server. Actions go over HTTP instead, so that no action is ever queued.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ClientMessage {
    /// The pane whose output is on screen now, if any.
    View(Option<PaneId>),
    /// The panes whose output is on screen, for a page that shows several, as a team's page does.
    ViewAll(Vec<PaneId>),
    /// Asks the server to show that the connection is alive.
    Ping,
}

/// Every pane at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    /// The server's clock, from which ages are counted.
    pub now: Timestamp,
    /// The panes, sorted by id.
    pub panes: Vec<Pane>,
    /// Why some panes may be missing or out of date, such as a tmux that does not answer.
    pub trouble: Vec<String>,
    /// On a hub with members, the hub and then its members. Otherwise empty.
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
    /// `None` while the program hides the cursor.
    pub cursor: Option<Cursor>,
    /// Whether tmux has older lines.
    pub more: bool,
}

/// A place in [`Output::lines`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub line: usize,
    /// The column, counted in characters. The cursor may lie past the line's end.
    pub column: usize,
}
