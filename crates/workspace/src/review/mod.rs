//! Reads the changes and the files of a pane's repository.

mod changes;
mod files;

use std::sync::Arc;

use turns::Turns;
use watch::{PaneSnapshot, Secrets, Watcher};

pub use self::files::image_content;
use crate::commit::Runs;

/// Reads one pane's repository for one caller, with our own credentials masked.
pub struct Reader<'a> {
    pub watcher: &'a Watcher,
    pub turns: &'a Turns,
    pub git_runs: &'a Runs,
    pub snapshot: Arc<PaneSnapshot>,
    pub secrets: &'a Secrets,
    /// False for a read-only caller, who is not shown what untracked files hold.
    pub may_act: bool,
}
