//! What the Changes and Files tabs show.

use std::{collections::BTreeSet, sync::Arc};

use model::{Area, Changes, Direction, GitRun, UndoPreview, code::CodeLine, files::Folder};
use serde::{Deserialize, Serialize};

use super::RenderedMessage;

/// How many lines of a diff or a file are loaded at a time.
pub const LINES_PER_PART: usize = 400;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Review {
    /// `None` if the caller has this page already.
    pub page: Option<Arc<ReviewPage>>,
    pub run: Option<GitRun>,
}

#[derive(Serialize, Deserialize)]
pub struct ReviewPage {
    pub hash: u32,
    /// The query string that asks for this page again. It names the scope that the server chose.
    pub query: String,
    pub content: ReviewContent,
}

#[derive(Serialize, Deserialize)]
pub enum ReviewContent {
    List(Arc<ChangeList>),
    /// The files of the commit form, and the paths of the last turn's files.
    Commit(Arc<Changes>, BTreeSet<String>),
    Undo(Direction, UndoPreview),
    Folder(Folder),
    /// A file's path, and what it holds.
    File(String, FileContent),
    Subagent(SubagentPage),
    /// Why the address leads nowhere.
    Nothing(String),
}

#[derive(Default, Serialize, Deserialize)]
pub struct ChangeList {
    pub changes: Changes,
    /// How many files are uncommitted, and whether the list lacks any of them.
    pub uncommitted: usize,
    pub lacks_uncommitted: bool,
    /// The diffs that come with the list, each with its file's path and area. The others are
    /// loaded as they are scrolled to.
    pub diffs: Vec<(String, Area, Part)>,
}

/// Up to [`LINES_PER_PART`] lines of a diff or a file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Part {
    /// Parts fit together only if they have the same version.
    pub version: String,
    pub lines: Arc<[CodeLine]>,
    /// How many lines come before this part, and the `from` of the next part.
    pub from: usize,
    pub next: Option<usize>,
    /// Sentences about what has changed besides lines, or about what is left out.
    pub notes: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum FileContent {
    Lines(Part),
    /// Markdown as HTML, and whether it is cut short.
    Document(String, bool),
    Image,
    /// A sentence that says what the file is.
    Described(String),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SubagentPage {
    pub task: String,
    /// The subagent's status in a word, if it is known.
    pub status: Option<String>,
    /// See [`model::Conversation::start`].
    pub start: u64,
    pub messages: Vec<RenderedMessage>,
}
