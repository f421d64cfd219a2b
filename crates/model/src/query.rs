//! Reads that go beyond a [`crate::Pane`]. Answers are plain data, and name no pane.

use serde::{Deserialize, Serialize};

use crate::{Area, Changes, Code, Conversation, Diff, PaneId, Places, Refusal, Stretch};

/// Something that a person wants to see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Query {
    Conversation(PaneId, Stretch),
    Changes(PaneId),
    Explanation(PaneId),
    /// Of one file, by its path in [`Changes::files`]. Without an area, the last that has it.
    Diff(PaneId, String, Option<Area>),
    /// Of every pane on this one's tmux server.
    DeskUse(PaneId),
    /// Where and what a session can start. `folder` is the one to list, or else the home folder.
    Places {
        /// `None` for this one.
        machine: Option<String>,
        folder: Option<String>,
    },
}

impl Query {
    /// The pane that it is about, for a hub to put in a member's own terms.
    pub fn pane_mut(&mut self) -> Option<&mut PaneId> {
        match self {
            Self::Conversation(id, _) | Self::Changes(id) | Self::Diff(id, ..) => Some(id),
            Self::DeskUse(id) | Self::Explanation(id) => Some(id),
            Self::Places { .. } => None,
        }
    }
}

/// The panes that a tmux client has in front: each one's number, and the milliseconds since that
/// client's last key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeskUse(pub Vec<(u32, u64)>);

/// Why a pane has its status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// Names and values, in the order to read them in.
    pub facts: Vec<(String, String)>,
    /// The text of a fixture of its screen.
    pub recording: String,
}

macro_rules! findings {
    ($($kind:ident),*) => {
        /// The answer to the [`Query`] of the same name. `try_into` takes it out.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub enum Finding {
            $($kind($kind)),*
        }

        $(impl TryFrom<Finding> for $kind {
            type Error = Refusal;

            fn try_from(finding: Finding) -> Result<Self, Refusal> {
                match finding {
                    Finding::$kind(found) => Ok(found),
                    _ => Err(Code::BadRequest.because("the answer was to another question")),
                }
            }
        })*
    };
}

findings!(Conversation, Changes, Diff, DeskUse, Explanation, Places);
