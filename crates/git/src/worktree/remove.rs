//! Finds what removing a worktree would destroy. `git worktree remove` itself looks only at what
//! `git status` shows.

use std::{
    ffi::OsStr,
    fs,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
    time::SystemTime,
};

use model::{Code, Refusal};
use walkdir::WalkDir;

use super::{list, run};
use crate::{
    Repository,
    output::{failed, text},
    repository::digest,
};

/// Keeps a command line short.
const PATHS_PER_COMMAND: usize = 500;

/// The folder, in a repository's git folder, to which a worktree is moved to be deleted.
const TRASH: &str = "agent-monitor-removed";

/// The extension of a folder in [`TRASH`] that git no longer takes for a worktree.
const DELETING: &str = "deleting";

/// Refuses the worktree at `path` if it has the only copy of some work, or if git would not remove
/// it. Otherwise returns the ignored files and folders that would be deleted with the worktree.
pub async fn check_removable(path: &Path) -> Result<Vec<String>, Refusal> {
    let worktree = Repository::required(path).await?;
    if list(path).await?.iter().any(|listed| listed.path == path && listed.is_locked) {
        return Err(kept("it is locked; `git worktree unlock` ends that"));
    }
    let root = path.to_owned();
    let (uncommitted, has_submodule, repositories, ignored) = tokio::join!(
        Box::pin(worktree.check_no_work()),
        worktree.has_submodule(),
        disk::read(path, move || repositories_in(&root)),
        worktree.ignored_files(),
    );
    uncommitted?;
    if disk::look_at(&worktree.git_folder.join("modules"), Path::exists).await? || has_submodule? {
        return Err(kept("it has submodules, so git will not remove it"));
    }
    for inner in repositories?? {
        let name = inner.strip_prefix(path).unwrap_or(&inner).display();
        if !is_copy(&inner).await {
            return Err(kept(&format!("{name} is a repository with work of its own")));
        }
    }
    ignored
}

/// Whether the branch `base` has every commit of the worktree at `path`.
pub async fn is_merged(path: &Path, base: &str) -> bool {
    let base = format!("refs/heads/{base}");
    run(path, "merge-base", ["--is-ancestor", "HEAD", &base]).await.is_ok()
}

/// Deletes a worktree's folder, and keeps its branch. Refuses a worktree that has changes.
///
/// Deleting many files takes seconds, so the folder is moved into the repository's git folder, and
/// is emptied there after this function has returned.
pub async fn remove(path: &Path) -> Result<(), Refusal> {
    let worktree = Repository::required(path).await?;
    let trash = path.join(worktree.path(&["--git-common-dir"]).await?).join(TRASH);
    let main =
        list(path).await?.into_iter().next().ok_or_else(|| failed("it lists no checkout"))?;
    let moved = trash.join(digest((path, SystemTime::now())));
    worktree.check_committed().await?;

    let (from, to) = (path.to_owned(), moved.clone());
    // Between two disks this fails, and git deletes the folder.
    let move_away = move || fs::create_dir_all(to.with_file_name("")).and(fs::rename(from, to));
    let is_moved = disk::read(path, move_away).await?.is_ok();
    let arguments = [OsStr::new("remove"), OsStr::new("--"), path.as_os_str()];
    let removed = run(&main.path, "worktree", arguments).await;
    if is_moved {
        let to = if removed.is_ok() { moved.with_extension(DELETING) } else { path.to_owned() };
        disk::read(path, move || fs::rename(moved, to)).await?.map_err(failed)?;
        std::thread::spawn(move || empty(&trash));
    }
    removed.map(drop)
}

/// Also deletes what a server has left that was stopped while it deleted. Blocks the thread.
fn empty(trash: &Path) {
    let folders = fs::read_dir(trash).into_iter().flatten().flatten().map(|entry| entry.path());
    for folder in folders.filter(|folder| folder.extension() == Some(DELETING.as_ref())) {
        if let Err(error) = fs::remove_dir_all(&folder) {
            tracing::warn!("can't delete the removed worktree in {}: {error}", folder.display());
        }
    }
    _ = fs::remove_dir(trash);
}

fn kept(why: &str) -> Refusal {
    Code::Stale.because(why)
}

impl Repository {
    async fn check_no_work(&self) -> Result<(), Refusal> {
        if let Some(operation) = self.operation().await? {
            return Err(kept(&operation));
        }
        let (committed, edited) = tokio::join!(self.check_committed(), self.hidden_edit());
        committed?;
        let overlooked = |path: PathBuf| {
            kept(&format!("{} has edits that git is told to overlook", path.display()))
        };
        edited?.map(overlooked).map_or(Ok(()), Err)
    }

    async fn check_committed(&self) -> Result<(), Refusal> {
        match run(&self.root, "status", ["--porcelain", "-unormal"]).await?.is_empty() {
            true => Ok(()),
            false => Err(kept("it has changes that are not committed")),
        }
    }

    async fn ignored_files(&self) -> Result<Vec<String>, Refusal> {
        let arguments =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let (mut listed, mut ignored) = (self.start(&arguments)?, Vec::<String>::new());
        while let Some(name) = listed.next(0).await? {
            ignored.push(text(&name));
        }
        // Ignored files near the top, such as `.env`, matter most, so they come first.
        ignored.sort_by_key(|name| name.trim_end_matches('/').matches('/').count());
        Ok(ignored)
    }

    /// A file that differs from the index under `skip-worktree` or `assume-unchanged`.
    async fn hidden_edit(&self) -> Result<Option<PathBuf>, Refusal> {
        let (mut index, mut marked) = (self.start(&["ls-files", "-z", "-v", "--stage"])?, vec![]);
        // Each record is `TAG MODE OBJECT STAGE`, a tab and its path. `H` is the tag of an ordinary
        // file.
        while let Some(record) = index.next(0).await? {
            let mut halves = record.splitn(2, |&byte| byte == b'\t');
            if let (Some(facts), Some(path)) = (halves.next(), halves.next())
                && !facts.starts_with(b"H")
            {
                let object = text(facts).split(' ').nth(2).unwrap_or_default().to_owned();
                marked.push((PathBuf::from(OsStr::from_bytes(path)), object));
            }
        }
        // A sparse checkout marks the files that it leaves out.
        let root = self.root.clone();
        let on_disk = move || {
            marked.retain(|(path, _)| root.join(path).symlink_metadata().is_ok());
            marked
        };
        for files in disk::read(&self.root, on_disk).await?.chunks(PATHS_PER_COMMAND) {
            let paths = files.iter().map(|(path, _)| path.as_path());
            let arguments: Vec<&Path> = [Path::new("--")].into_iter().chain(paths).collect();
            let objects = run(&self.root, "hash-object", arguments).await?;
            if let Some(((path, _), _)) = files.iter().zip(objects.lines()).find(|(a, b)| a.1 != *b)
            {
                return Ok(Some(path.clone()));
            }
        }
        Ok(None)
    }

    /// Whether any submodule is checked out.
    async fn has_submodule(&self) -> Result<bool, Refusal> {
        let mut index = self.start(&["ls-files", "-z", "--stage"])?;
        while let Some(record) = index.next(0).await? {
            let entry = record.strip_prefix(b"160000 ").map(text);
            if let Some((_, path)) = entry.as_ref().and_then(|entry| entry.split_once('\t'))
                && disk::look_at(&self.root.join(path).join(".git"), Path::exists).await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether the repository in `folder` is a clone with no work that its remotes lack, such as a
/// package manager's clone. A worktree of another repository, or a bare repository, never counts.
async fn is_copy(folder: &Path) -> bool {
    let check = async {
        let clone = Repository::required(folder).await.ok()?;
        let own = clone.lines(&["rev-list", "-1", "--all", "--not", "--remotes"]).await.ok()?;
        let is_whole = clone.root == folder && clone.git_folder == folder.join(".git");
        let is_alone = list(folder).await.ok()?.len() == 1;
        Some(is_whole && is_alone && own.is_empty() && clone.check_no_work().await.is_ok())
    };
    check.await == Some(true)
}

/// Finds the repositories under `root`. Refuses a folder that git could not empty because it is
/// read-only, or should not empty because another disk is mounted there. Blocks the thread.
fn repositories_in(root: &Path) -> Result<Vec<PathBuf>, Refusal> {
    let unreadable = |error: walkdir::Error| kept(&format!("not all of it can be read: {error}"));
    let (mut found, device) = (Vec::new(), root.metadata().map_err(failed)?.dev());
    let mut entries = WalkDir::new(root).min_depth(1).into_iter();
    while let Some(entry) = entries.next().transpose().map_err(unreadable)? {
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let is_bare =
            || path.with_file_name("HEAD").is_file() && path.with_file_name("refs").is_dir();
        let name = entry.file_name();
        if entry.depth() > 1 && (name == ".git" || is_folder && name == "objects" && is_bare()) {
            found.extend(path.parent().map(Path::to_owned));
            if is_folder {
                entries.skip_current_dir();
            }
        } else if is_folder {
            let facts = entry.metadata().map_err(unreadable)?;
            let name = path.strip_prefix(root).unwrap_or(path).display();
            if facts.dev() != device {
                return Err(kept(&format!("another disk is mounted on {name}")));
            }
            if facts.permissions().readonly() {
                return Err(kept(&format!("the folder {name} is read-only")));
            }
        }
    }
    Ok(found)
}
