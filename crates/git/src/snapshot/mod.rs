//! Snapshots of a work tree, kept in a git folder of our own.
//!
//! The repository is only asked which files it ignores. Everything else runs in our git folder,
//! which has no filter, hook or line-end setting, and has its own index. So a snapshot holds the
//! bytes that are on disk, and the repository is neither written nor locked.
//!
//! One process at a time may change the folder. The caller sees to that.

mod compare;
mod disk_file;
mod notes;
mod plan;
mod restore;
mod take;
mod turn;
mod unseen;

use std::{
    collections::HashSet,
    fmt::Display,
    fs,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
};

use model::{Code, Refusal};
use serde::{Deserialize, Serialize};

pub use self::{
    compare::{Differences, FileState, chained},
    disk_file::ChangeTime,
    notes::Omission,
    plan::{Obstacle, Plan, Step, Survey},
    take::Taken,
    turn::TurnTrees,
};
use crate::{command::Git, output::failed, repository::DIFF_SETTINGS};

/// A larger file is left out of a snapshot.
pub const FILE_BYTES: u64 = 20 << 20;

/// This file outranks every `.gitattributes` in the work tree.
const ATTRIBUTES: &str = "* -text !eol -filter -ident !working-tree-encoding\n";

/// These come after what `git init` has found out about the state folder's disk.
const SETTINGS: &str = "[core]
bare = false
fileMode = true
symlinks = true
ignoreCase = false
protectNTFS = false
looseCompression = 1
[index]
version = 4
skipHash = true
";

/// Some files at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) tree: String,
    /// The name of the snapshot's [`notes::Notes`].
    notes: String,
}

/// The snapshots of one checkout.
#[derive(Clone)]
pub struct Snapshots {
    root: PathBuf,
    /// Our git folder, as an absolute path.
    folder: PathBuf,
    /// The most bytes that one snapshot or turn may add.
    size_limit: u64,
    /// A folder whose untracked files are never taken.
    left_out: PathBuf,
}

impl Snapshots {
    pub fn new(root: &Path, folder: &Path, size_limit: u64) -> Self {
        Self {
            root: root.to_owned(),
            folder: folder.to_owned(),
            size_limit,
            left_out: folder.to_owned(),
        }
    }

    /// Leaves the untracked files in `folder` out of every snapshot.
    pub fn without(self, folder: &Path) -> Self {
        Self { left_out: folder.to_owned(), ..self }
    }

    /// Makes our git folder, unless it is there.
    async fn create(&self) -> Result<(), Refusal> {
        let attributes = self.folder.join("info/attributes");
        if attributes.exists() {
            return Ok(());
        }
        _ = fs::remove_dir_all(&self.folder);
        for name in ["info", notes::FOLDER] {
            fs::create_dir_all(self.folder.join(name)).map_err(unwritable)?;
        }
        // Files are borrowed from the repository by their hash, so both must use the same kind.
        let hash =
            Git::new(&self.root, "rev-parse").args(["--show-object-format"]).first_line().await;
        let hash = hash.filter(|name| name == "sha256").map(|_| "--object-format=sha256");
        let init = without_user_config(Git::new(&self.folder, "init"));
        init.args(["-q", "--bare", "--template="]).args(hash).must_succeed().text().await?;
        let config = self.folder.join("config");
        let settings = fs::read_to_string(&config).map_err(unwritable)? + SETTINGS;
        fs::write(config, settings).map_err(unwritable)?;
        write_whole(&attributes, ATTRIBUTES.as_bytes())
    }

    /// A command in our git folder, over the checkout's files.
    pub(crate) fn git(&self, subcommand: &str) -> Git {
        self.git_in(&self.root, subcommand)
    }

    fn git_in(&self, work_tree: &Path, subcommand: &str) -> Git {
        let git = without_user_config(Git::new(work_tree, subcommand));
        git.env("GIT_DIR", &self.folder).env("GIT_WORK_TREE", work_tree).must_succeed()
    }

    /// `git diff` between two snapshots, for the caller to add arguments to.
    pub(crate) fn diff(&self, trees: &TurnTrees) -> Git {
        let git = self.git("diff").settings(DIFF_SETTINGS);
        git.args(["--no-color", "-M", &trees.before.tree, &trees.after.tree])
    }

    /// Deletes all that neither the newest snapshot nor one of those to keep needs.
    pub async fn prune(&self, taken: &[&Taken], turns: &[&TurnTrees]) -> Result<(), Refusal> {
        let Some(newest) = self.newest() else { return Ok(()) };
        let of_turns = turns.iter().flat_map(|turn| [&turn.before, &turn.after]);
        let whole = || taken.iter().copied().chain([&newest.taken]);
        let kept: Vec<_> = whole().map(|taken| &taken.snapshot).chain(of_turns).collect();
        let trees: HashSet<_> = kept.iter().map(|snapshot| &snapshot.tree).collect();
        // The checkout may be gone.
        let prune = self.git_in(&self.folder, "prune").args(["--expire=now", "--"]);
        prune.args(trees).text().await?;

        let mut names: HashSet<_> = kept.iter().map(|snapshot| &*snapshot.notes).collect();
        names.extend(turns.iter().map(|turn| &*turn.untracked).chain([&*newest.rechecks]));
        names.extend(whole().map(|taken| &*taken.dropped));
        remove_files(&self.folder.join(notes::FOLDER), |name| !names.contains(name));
        self.remove_indexes_except(taken, Some(&newest.taken));
        Ok(())
    }

    /// How many bytes of the disk the snapshots take. Blocks the thread.
    pub fn size(&self) -> u64 {
        let entries = walkdir::WalkDir::new(&self.folder).into_iter().flatten();
        entries.filter_map(|entry| Some(entry.metadata().ok()?.blocks() * 512)).sum()
    }

    fn check_size(&self, bytes: u64) -> Result<(), Refusal> {
        let (size, limit) = (bytes.div_ceil(1 << 20), self.size_limit >> 20);
        match bytes > self.size_limit {
            true => Err(Code::TooLarge.because(format!(
                "{size} MiB of files would have to be copied, and `snapshot_size` is {limit} MiB"
            ))),
            false => Ok(()),
        }
    }
}

/// A place for an index that is needed only for a moment.
fn scratch() -> Result<tempfile::TempDir, Refusal> {
    tempfile::tempdir().map_err(unwritable)
}

fn without_user_config(git: Git) -> Git {
    git.env("HOME", "/dev/null").env("XDG_CONFIG_HOME", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1")
}

fn remove_files(folder: &Path, is_unwanted: impl Fn(&str) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(&is_unwanted) {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// Writes a file in one step, so that a kill leaves no part of it.
fn write_whole(path: &Path, contents: &[u8]) -> Result<(), Refusal> {
    let partial = path.with_added_extension("partial");
    fs::write(&partial, contents).and_then(|()| fs::rename(&partial, path)).map_err(unwritable)
}

/// Paths as git reads them with `-z --stdin`.
fn path_list<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<u8> {
    let with_end = |path: &'a PathBuf| path.as_os_str().as_bytes().iter().copied().chain([0]);
    paths.into_iter().flat_map(with_end).collect()
}

async fn write_tree(git: Git) -> Result<String, Refusal> {
    // A file that is the same in the repository's last commit is not copied.
    let tree = git.args(["--missing-ok"]).text().await?.trim_end().to_owned();
    Some(tree).filter(|tree| !tree.is_empty()).ok_or_else(|| failed("it gave no name for a tree"))
}

fn unwritable(error: impl Display) -> Refusal {
    Code::Storage.because(format!("can't use the folder of snapshots: {error}"))
}
