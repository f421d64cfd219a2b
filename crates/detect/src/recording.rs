//! A screen saved to a file: the fixtures of the tests, and what `explain --record` writes.

use model::Status;
use serde::{Deserialize, Serialize};

use crate::TtyMode;

/// One recorded screen, with the verdict that it should get.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    /// An agent's name, or `shell`.
    pub agent: String,
    pub width: u16,
    pub height: u16,
    pub command: String,
    pub title: String,
    pub alternate_on: bool,
    pub cursor: (u16, u16),
    pub cursor_visible: bool,
    pub screen: String,
    /// As `capture-pane -e` writes it.
    pub screen_ansi: String,
    pub expected: Status,
    pub situation: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Whether `expected` is a matter of policy.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ambiguous: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tty: Option<TtyMode>,
}
