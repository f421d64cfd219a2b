//! Tells which worktrees are finished with: not in use, and with no work that exists nowhere else.

use std::path::{Path, PathBuf};

use futures_util::future::join_all;
use git::worktree;
use model::{Code, OwnWorktree, OwnWorktrees, Refusal};
use sha2::{Digest, Sha256};
use tmux::Listed;
use tokio::time::timeout;
use watch::Watcher;

use super::{
    GIT_TIMEOUT,
    file::{Entry, store},
};
use crate::{records, resume};

/// The panes and programs that are using folders, including those in hidden sessions and outside
/// tmux.
#[derive(Default)]
pub struct Users {
    panes: Vec<Listed>,
    /// Each program's folder and name.
    programs: Vec<(PathBuf, String)>,
}

impl Users {
    pub async fn now(watcher: &Watcher) -> Result<Self, Refusal> {
        let panes = watcher.list_all_panes().await?;
        let running = disk::read("the list of processes", probe::all_processes);
        let (mut programs, config) = (Vec::new(), watcher.config());
        for (process, folder) in running.await? {
            let Some(folder) = folder else { continue };
            let program = process.argv.first().map(Path::new).and_then(Path::file_name);
            let name = program.unwrap_or_default().display().to_string();
            if let Some(agent) = config.rules.profile_of(&process) {
                let (name, config) = (agent.name.clone(), config.clone());
                let look = move |own: &Path| probe::directory(config.system(), &[process], own);
                programs.extend(disk::look_at(&folder, look).await.ok().flatten().zip(Some(name)));
            }
            // git and tmux don't count. We may be running git for another request, and tmux stays
            // in whichever folder it was started in.
            if name != "git" && !name.starts_with("tmux") {
                programs.push((folder, name));
            }
        }
        // A transcript may name another folder than the command line does.
        let state = watcher.state();
        let agents = state
            .panes
            .values()
            .filter_map(|snapshot| Some((&snapshot.pane.path, snapshot.pane.agent_name()?)));
        programs.extend(agents.map(|(folder, name)| (folder.into(), name.to_owned())));
        Ok(Self { panes, programs })
    }

    fn panes_in(&self, path: &Path) -> impl Iterator<Item = &Listed> {
        self.panes.iter().filter(move |row| Path::new(&row.state.path).starts_with(path))
    }
}

/// The worktrees that we have made on this machine, and that are still there.
pub async fn list(watcher: &Watcher) -> Result<OwnWorktrees, Refusal> {
    let entries = store(watcher).read()?.worktrees.clone();
    let users = if entries.is_empty() { Users::default() } else { Users::now(watcher).await? };
    let described = join_all(entries.into_iter().map(|entry| describe(watcher, entry, &users)));
    let mut worktrees: Vec<_> = described.await.into_iter().flatten().collect();
    let latest = worktrees.iter().map(|worktree| (PathBuf::from(&worktree.folder), None)).collect();
    let titles = resume::titles(watcher, latest).await;
    worktrees.iter_mut().zip(titles).for_each(|(worktree, title)| worktree.task = title);
    Ok(OwnWorktrees { worktrees, problems: Vec::new() })
}

async fn describe(watcher: &Watcher, entry: Entry, users: &Users) -> Option<OwnWorktree> {
    if users.panes_in(&entry.path).any(|row| !watcher.shows_session(&row.place.session)) {
        return None;
    }
    let checked = match entry.exists().await {
        Ok(false) => return None,
        Ok(true) => check_finished(watcher, &entry, users).await,
        Err(stalled) => Err(stalled),
    };
    let obstacle = checked.as_ref().err().map(|refusal| refusal.error.clone());
    let ignored = checked.unwrap_or_default();
    Some(OwnWorktree {
        machine: None,
        task: None,
        path: watcher.config().folders().shorten(&entry.path),
        folder: entry.path.to_string_lossy().into_owned(),
        branch: entry.branch,
        obstacle,
        ignored_version: version_of(&ignored),
        ignored,
    })
}

/// See [`OwnWorktree::ignored_version`].
pub fn version_of(ignored: &[String]) -> Option<String> {
    (!ignored.is_empty()).then(|| hex::encode(&Sha256::digest(ignored.join("\0"))[..8]))
}

/// Refuses a worktree that is in use, or has work that no other branch has. Otherwise returns the
/// ignored files that would be deleted with the worktree.
pub async fn check_finished(
    watcher: &Watcher,
    Entry { path, base, .. }: &Entry,
    users: &Users,
) -> Result<Vec<String>, Refusal> {
    let kept = |why: &str| Err(Code::Stale.because(why));
    if users.panes_in(path).next().is_some() {
        return kept("a pane is open in it");
    }
    if let Some((_, name)) = users.programs.iter().find(|(folder, _)| folder.starts_with(path)) {
        return kept(&format!("{name} is running in it"));
    }
    if records::read(watcher)?
        .iter()
        .any(|record| record.is_offered(watcher) && record.folder.starts_with(path))
    {
        return kept("an agent in it is waiting to be restored");
    }
    let check = async {
        let ignored = worktree::check_removable(path).await?;
        let checkouts = worktree::list(path).await?;
        let own = checkouts
            .iter()
            .find(|checkout| checkout.path == *path)
            .and_then(|checkout| checkout.branch.as_ref());
        let main = checkouts.first().and_then(|checkout| checkout.branch.as_ref());
        let targets: Vec<&String> =
            base.iter().chain(main).filter(|branch| Some(*branch) != own).collect();
        for branch in &targets {
            if worktree::is_merged(path, branch).await {
                return Ok(ignored);
            }
        }
        kept(&format!(
            "it is not merged into {}",
            targets.first().map_or("another branch", |branch| branch.as_str())
        ))
    };
    timeout(GIT_TIMEOUT, check).await.unwrap_or_else(|_| kept("git took too long to check it"))
}
