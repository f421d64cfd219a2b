//! The worktrees that New task offers.

use std::path::Path;

use git::worktree;
use model::{Repository, Worktree};
use tokio::time::timeout;
use watch::Watcher;

use super::GIT_TIMEOUT;

/// The worktrees that a session in the checkout at `root` could have instead.
pub async fn offer(watcher: &Watcher, root: &Path) -> Option<Repository> {
    let read = async {
        let remote = worktree::remote_branches(root, "agent-*");
        tokio::try_join!(worktree::list(root), worktree::branches(root), remote)
    };
    let (checkouts, branches, remote) = timeout(GIT_TIMEOUT, read).await.ok()?.ok()?;
    // Without a commit there is no branch, and nothing to check out.
    branches.first()?;
    let describe = |checkout: &worktree::Worktree| {
        Some(Worktree {
            branch: checkout.branch.clone()?,
            path: watcher.config().folders().shorten(&checkout.path),
            agents: agents_where(watcher, |folder| folder.starts_with(&checkout.path)),
        })
    };
    let is_free = |name: &String| {
        !branches.contains(name) && !remote.iter().any(|branch| Path::new(branch).ends_with(name))
    };
    let mut others = Vec::new();
    for checkout in checkouts.iter().skip(1) {
        if checkout.path != root && disk::look_at(&checkout.path, Path::is_dir).await == Ok(true) {
            others.extend(describe(checkout));
        }
    }
    Some(Repository {
        branch: checkouts
            .iter()
            .find(|checkout| checkout.path == root)
            .and_then(|checkout| checkout.branch.clone()),
        free_branch: (1..).map(|number| format!("agent-{number}")).find(is_free)?,
        worktrees: others,
    })
}

/// The names of the agents in the visible panes whose folder passes `is_there`.
fn agents_where(watcher: &Watcher, is_there: impl Fn(&Path) -> bool) -> Vec<String> {
    let panes: Vec<_> = watcher.state().panes.values().cloned().collect();
    let agents = panes
        .iter()
        .filter_map(|snapshot| Some((snapshot.pane.agent_name()?, Path::new(&snapshot.pane.path))));
    agents.filter(|(_, folder)| is_there(folder)).map(|(name, _)| name.to_owned()).collect()
}
