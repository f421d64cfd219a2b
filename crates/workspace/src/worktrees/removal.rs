//! Removes a worktree that was made for a session.

use std::time::Duration;

use input::ActionContext;
use model::{Code, Refusal, Removal};
use tokio::time::timeout;
use watch::Watcher;

use super::{
    file,
    finished::{Users, check_finished, version_of},
    lock::lock_for_removal,
};

/// How many ignored files a refusal names.
const NAMED: usize = 5;

/// Removes a finished worktree. If the action's time runs out, git is left running.
pub async fn remove(
    watcher: &Watcher,
    removal: &Removal,
    context: &ActionContext,
) -> Result<(), Refusal> {
    let kept = |refusal: Refusal| refusal.code.because(format!("the worktree was kept: {refusal}"));
    let entry = file::find(watcher, &removal.path).await?;
    let lock = lock_for_removal(&entry.path).await.map_err(kept)?;
    let users = Users::now(watcher).await?;
    let ignored = check_finished(watcher, &entry, &users).await.map_err(kept)?;
    if !ignored.is_empty() && version_of(&ignored) != removal.ignored_version {
        let more = if ignored.len() > NAMED { " and more" } else { "" };
        let names = ignored[..ignored.len().min(NAMED)].join(", ");
        return Err(kept(Code::Stale.because(format!(
            "it has files that git ignores, and deleting these was not agreed to: {names}{more}"
        ))));
    }
    context.set_target(&removal.path);
    context.mark_acted();
    let watcher = watcher.clone();
    let remove = tokio::spawn(async move {
        let _lock = lock;
        git::worktree::remove(&entry.path).await.inspect(|()| file::forget(&watcher, &entry.path))
    });
    let slow = || Code::Unconfirmed.because("git is still removing the worktree");
    let ended = timeout(context.time_left(Duration::from_millis(500)), remove).await;
    ended.ok().and_then(Result::ok).ok_or_else(slow)?
}
