//! The turns that have snapshots, and undoing and redoing them.

use serde::{Deserialize, Serialize};

use crate::{Accuracy, Change, PaneId, Query, Timestamp, Undone};

/// The turn that a list of changes is of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ListedTurn {
    /// Null while the turn is under way, and if it has no snapshots.
    pub id: Option<String>,
    pub accuracy: Accuracy,
    /// Sentences that say what the list lacks, or why it may be wrong.
    pub notes: Vec<String>,
    pub is_under_way: bool,
    pub undone: Option<Undone>,
    /// How many later turns of this pane have changed a file.
    pub later_turns: usize,
    /// Whether a file is still as the turn left it, and whether one is as it was before the turn.
    pub can_undo: bool,
    pub can_redo: bool,
}

#[cfg(not(target_arch = "wasm32"))]
impl ListedTurn {
    pub fn of(turn: &crate::Turn) -> Self {
        let (id, notes) = (turn.id.clone(), turn.notes.clone());
        Self { id, accuracy: turn.accuracy, undone: turn.undone, notes, ..Self::default() }
    }
}

/// One turn in a list of turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TurnHeading {
    pub id: String,
    /// The start of the request's text. If that is not known, the names of the first few files.
    pub title: String,
    /// Such as `3 files, +40 −12`.
    pub summary: String,
    pub ended_at: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Direction {
    #[default]
    Undo,
    Redo,
}

impl Direction {
    /// The direction's name in JSON and in a URL.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Undo => "undo",
            Self::Redo => "redo",
        }
    }
}

/// Which of a turn's changes are undone or redone.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UndoChoice {
    /// Only these files, as the turn's list names them. The default is every file.
    pub paths: Option<Vec<String>>,
    /// Whether the pane's later turns are included.
    #[serde(default)]
    pub later: bool,
}

/// A request to undo or redo a turn.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Undo {
    /// The `version` of the turn's list, or of the preview, that the sender saw.
    pub version: String,
    #[serde(flatten)]
    pub choice: UndoChoice,
}

impl Undo {
    /// The id of the turn that [`Self::version`] names.
    pub fn turn(&self) -> Option<&str> {
        self.version.split('.').nth(1)
    }

    /// The query that shows how the files stand once this request has been carried out.
    pub fn result(&self, pane: &PaneId, direction: Direction) -> Query {
        Query::UndoPreview(
            pane.clone(),
            direction,
            self.turn().map(Into::into),
            self.choice.clone(),
        )
    }
}

/// What an undo or a redo would do now. Each list has up to 500 files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UndoPreview {
    /// With this version, the request is refused unless it would still do exactly this.
    pub version: String,
    /// How many turns are included.
    pub turns: usize,
    /// The files that would change, and how many there are in all.
    pub files: Vec<FileEffect>,
    pub total: usize,
    /// The files that are already as they should be.
    pub done: Vec<String>,
    /// The files that are left alone.
    pub left: Vec<LeftFile>,
    /// Sentences that say why the turns' files may be wrong.
    pub notes: Vec<String>,
    /// A sentence that says what no undo covers.
    pub not_covered: String,
    /// Why nothing can be changed now.
    pub obstacle: Option<String>,
    /// A line that tells the agent about the files in `done`. Empty if there are none.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FileEffect {
    pub path: String,
    /// What would happen to the file: `added`, `modified` or `deleted`.
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LeftFile {
    pub path: String,
    /// Such as `changed since`.
    pub reason: String,
}
