//! Tries the folders that macOS guards, from the server's own process. A command in a terminal has
//! the terminal's grants, and so can't find out what the service may read.

use std::{collections::BTreeSet, path::PathBuf};

use futures_util::future::join_all;
use model::Refusal;
use watch::Watcher;

/// Each guarded folder that a visible pane is in, or that a session was recently started in, and
/// whether this process can read the folder. No other folder is tried, since trying can raise a
/// consent dialog.
pub async fn try_folders_in_use(watcher: &Watcher) -> Vec<(PathBuf, Result<(), Refusal>)> {
    let mut used = watcher.config().folders().remembered();
    used.extend(watcher.state().panes.values().map(|snapshot| snapshot.pane.path.clone().into()));
    let guarded: BTreeSet<_> =
        used.iter().filter_map(|folder| disk::grants::guarded_folder(folder)).collect();
    let results = join_all(guarded.iter().map(|folder| disk::grants::require(folder))).await;
    guarded.into_iter().zip(results).collect()
}
