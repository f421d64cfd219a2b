//! Removes a worktree that was made for a session.

use std::time::Duration;

use model::{Code, Refusal, Removal};
use tokio::time::timeout;

use super::context::ActionContext;
use crate::{Monitor, sessions::worktrees};

/// How many ignored files a refusal names.
const NAMED: usize = 5;

/// git goes on if the action's time is up.
pub async fn remove(
    monitor: &Monitor,
    removal: &Removal,
    context: &ActionContext,
) -> Result<(), Refusal> {
    let kept = |refusal: Refusal| refusal.code.because(format!("the worktree was kept: {refusal}"));
    let entry = worktrees::find(monitor, &removal.path).await?;
    let lock = worktrees::lock_for_removal(&entry.path).await.map_err(kept)?;
    let users = worktrees::Users::now(monitor).await?;
    let ignored = worktrees::check_finished(monitor, &entry, &users).await.map_err(kept)?;
    if !ignored.is_empty() && worktrees::version_of(&ignored) != removal.ignored_version {
        let more = if ignored.len() > NAMED { " and more" } else { "" };
        let names = ignored[..ignored.len().min(NAMED)].join(", ");
        return Err(kept(Code::Stale.because(format!(
            "it has files that git ignores, and deleting these was not agreed to: {names}{more}"
        ))));
    }
    context.set_target(&removal.path);
    context.mark_acted();
    let monitor = monitor.clone();
    let remove = tokio::spawn(async move {
        let _lock = lock;
        git::worktree::remove(&entry.path)
            .await
            .inspect(|()| worktrees::forget(&monitor, &entry.path))
    });
    let slow = || Code::Unconfirmed.because("git is still removing the worktree");
    let ended = timeout(context.time_left(Duration::from_millis(500)), remove).await;
    ended.ok().and_then(Result::ok).ok_or_else(slow)?
}
