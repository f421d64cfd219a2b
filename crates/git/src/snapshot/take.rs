//! Takes a snapshot. Our index remembers the previous one, so only changed files are read.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use model::{Code, Refusal, Timestamp};
use serde::{Deserialize, Serialize};

use super::{
    Omission, Snapshot, Snapshots,
    disk_file::{self, ChangeTime, DiskFile, Kind, Looker},
    notes::{Note, Notes},
    path_list, remove_files, unwritable, write_tree, write_whole,
};
use crate::{
    Repository,
    command::Git,
    repository::{digest, granted_root, no_repository},
};

/// The most files that may be new or changed from one snapshot to the next.
const MOST_FILES: usize = 500_000;

/// Past this many files, those that the repository's last commit has too are borrowed, and not
/// copied.
const COPIED_FILES: usize = 200;

/// git compares times by the second, and so misses a change of permissions in the second in which
/// it has read the file.
const SAME_SECOND: Duration = Duration::from_millis(1100);

/// These make the repository read our index as it is.
const PLAIN_INDEX: &[&str] = &[
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
];

const NEWEST: &str = "newest.json";
const INDEX_PREFIX: &str = "index-";

/// A snapshot of a whole work tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Taken {
    pub snapshot: Snapshot,
    /// The repository's last commit.
    pub head: Option<String>,
    pub started_at: Timestamp,
    /// When the snapshot was complete.
    pub at: Timestamp,
    /// When one of its files last changed.
    pub changed_at: ChangeTime,
    /// The name of the index that has the snapshot's files. Each snapshot writes another index, so
    /// that a kill leaves this one as it is.
    pub(super) index: String,
    /// The name of the list of the files that `head` has, and that git no longer tracks.
    pub(super) dropped: String,
}

impl Taken {
    /// The same moment with other files, or another last commit.
    pub fn amended(self, snapshot: Snapshot, head: Option<String>) -> Self {
        Self { snapshot, head, ..self }
    }
}

/// What the next snapshot starts from. If this is lost, every file is read again.
#[derive(Serialize, Deserialize)]
pub(super) struct Newest {
    pub taken: Taken,
    /// The name of the list of files that are looked at again, whatever git says of them.
    pub rechecks: String,
    /// The tracked files that match an ignore rule. Our index would never take them by itself.
    forced: Vec<String>,
    /// Stamps of the repository's index, and of its own list of ignored files.
    stamps: [String; 2],
}

impl Snapshots {
    pub(super) fn newest(&self) -> Option<Newest> {
        serde_json::from_slice(&fs::read(self.folder.join(NEWEST)).ok()?).ok()
    }

    pub(super) fn remove_indexes_except(&self, starts: &[&Taken], newest: Option<&Taken>) {
        let is_kept = |name: &str| starts.iter().chain(&newest).any(|taken| taken.index == name);
        remove_files(&self.folder, |name| name.starts_with(INDEX_PREFIX) && !is_kept(name));
    }

    /// Takes a snapshot of the files that git tracks or does not ignore. `starts` are the earlier
    /// snapshots that [`Self::changes_between`] may yet be given.
    pub async fn take(&self, starts: &[&Taken]) -> Result<(Repository, Taken), Refusal> {
        let taken = self.take_with_retries().await;
        self.remove_indexes_except(starts, self.newest().as_ref().map(|newest| &newest.taken));
        taken
    }

    async fn take_with_retries(&self) -> Result<(Repository, Taken), Refusal> {
        let root = granted_root(&self.root).await?;
        root.filter(|root| *root == self.root).ok_or_else(no_repository)?;
        self.create().await?;
        // git gives up if a file changes its size or kind just as it is read. The last try trusts
        // nothing from before, in case a power cut has damaged it.
        for _ in 0..2 {
            match self.take_after(self.newest()).await {
                Err(refusal) if refusal.code != Code::TooLarge => {}
                taken => return taken,
            }
        }
        self.take_after(None).await
    }

    async fn take_after(&self, previous: Option<Newest>) -> Result<(Repository, Taken), Refusal> {
        let started_at = Timestamp::now();
        let index = Index::after(self, previous.as_ref())?;
        let ask_repository = async {
            let repository = Repository::at(self.root.clone()).await?;
            let git_folder = repository.git_folder.clone();
            let (stamps, usual) = disk::look(&self.root, move || settings_of(&git_folder)).await?;
            let is_same = |previous: &&Newest| {
                previous.stamps == stamps && previous.taken.head == repository.head
            };
            let lists = match previous.as_ref().filter(is_same) {
                Some(Newest { forced, taken, .. }) => {
                    (forced.iter().map(PathBuf::from).collect(), taken.dropped.clone())
                }
                None => tokio::try_join!(
                    ignored_entries(Git::new(&self.root, "ls-files")),
                    self.list_dropped(&repository),
                )?,
            };
            Ok((repository, stamps, usual, lists))
        };
        let (mut new, changed, (repository, stamps, usual, (forced, dropped))) = tokio::try_join!(
            index.in_repository("ls-files").args(["-o", "--exclude-standard"]).paths(),
            index.ours("diff-files").args(["--name-only"]).paths(),
            ask_repository,
        )?;
        if let Ok(ours) = self.left_out.canonicalize()
            && let Ok(ours) = ours.strip_prefix(&self.root)
        {
            new.retain(|path| !path.starts_with(ours));
        }
        if changed.len() + new.len() > MOST_FILES {
            return Err(Code::TooLarge.because(format!("it has over {MOST_FILES} files")));
        }
        let (repositories, new): (Vec<_>, Vec<_>) =
            new.into_iter().partition(|path| path.as_os_str().as_bytes().ends_with(b"/"));
        let mut paths: BTreeSet<PathBuf> = changed.into_iter().chain(new).collect();

        let (mut forced, mut ignored) = (BTreeSet::from_iter(forced), Vec::new());
        if let Some(previous) = &previous
            && (previous.stamps[1] != stamps[1] || paths.iter().any(|path| is_ignore_file(path)))
        {
            let tracked = ignored_entries(Git::new(&self.root, "ls-files"));
            let both = tokio::try_join!(tracked, ignored_entries(index.in_repository("ls-files")))?;
            (forced, ignored) = (BTreeSet::from_iter(both.0), both.1);
            ignored.retain(|path| !forced.contains(path));
        }

        let (mut notes, mut rechecks) = match &previous {
            Some(previous) => (
                self.read_notes(&previous.taken.snapshot.notes)?,
                self.read_notes(&previous.rechecks)?.0.into_keys().collect(),
            ),
            None => (Notes::with_usual(usual), BTreeSet::new()),
        };
        let listed = paths.clone();
        paths.extend(forced.iter().cloned());
        paths.append(&mut rechecks);
        for path in &ignored {
            paths.remove(path);
            notes.0.remove(path);
        }
        let files = disk_file::look(&self.root, &paths).await?;
        let files: Vec<(PathBuf, DiskFile)> = paths.into_iter().zip(files).collect();

        let earlier_notes = notes.clone();
        note(&mut notes, &files, repositories);
        let was_read = |path: &Path, file: &DiskFile| {
            previous.as_ref().is_some_and(|previous| {
                let known = previous.forced.binary_search_by(|known| Path::new(known).cmp(path));
                known.is_ok() && previous.taken.at.since(file.changed_at.latest) > SAME_SECOND
            })
        };
        let is_due = |(path, file): &&(PathBuf, DiskFile)| match file.kind {
            // Such a file is listed as new every time.
            Kind::Omitted(_) => earlier_notes.0.get(path) != notes.0.get(path),
            _ if listed.contains(path) => true,
            _ => forced.contains(path) && file.can_be_stored() && !was_read(path, file),
        };
        let (stored, gone): (Vec<_>, Vec<_>) =
            files.iter().filter(is_due).partition(|(_, file)| file.can_be_stored());
        let tree = match &previous {
            Some(previous) if stored.is_empty() && gone.is_empty() && ignored.is_empty() => {
                previous.taken.snapshot.tree.clone()
            }
            _ => {
                index.remove(gone.iter().map(|(path, _)| path).chain(&ignored)).await?;
                index.add(&repository, &stored).await?;
                write_tree(index.ours("write-tree")).await?
            }
        };

        let snapshot = Snapshot { tree, notes: self.write_notes(&notes)? };
        let changed_at = match &previous {
            Some(previous) if previous.taken.snapshot == snapshot => previous.taken.changed_at,
            // The files are looked at again, as one may have changed while git read the others.
            _ => {
                let paths = stored.iter().chain(&gone).map(|(path, _)| path.clone()).collect();
                let earlier = previous.as_ref().map(|previous| previous.taken.changed_at);
                let present = files.iter().filter(|(_, file)| file.kind != Kind::Missing);
                let of_rechecks = present.map(|(_, file)| file.changed_at).max();
                let latest = self.latest_change(paths, previous.is_none()).await?;
                latest.max(earlier).max(of_rechecks).unwrap_or_default()
            }
        };
        let is_recent = |file: &DiskFile| {
            file.can_be_stored() && started_at.since(file.changed_at.latest) < SAME_SECOND
        };
        let recent = files.into_iter().filter(|(_, file)| is_recent(file)).map(|(path, _)| path);
        let (head, at, index) = (repository.head.clone(), Timestamp::now(), index.name);
        let taken = Taken { snapshot, head, started_at, at, changed_at, index, dropped };
        let newest = Newest {
            taken: taken.clone(),
            rechecks: self.write_notes(&Notes::listing(recent))?,
            forced: forced.into_iter().filter_map(|path| path.to_str().map(Into::into)).collect(),
            stamps,
        };
        write_whole(&self.folder.join(NEWEST), &serde_json::to_vec(&newest).map_err(unwritable)?)?;
        Ok((repository, taken))
    }

    /// Returns [`Taken::dropped`].
    async fn list_dropped(&self, repository: &Repository) -> Result<String, Refusal> {
        let mut paths = Vec::new();
        if let Some(head) = &repository.head {
            let flags = ["--cached", "--name-only", "--diff-filter=D", "--ignore-submodules", head];
            paths = Git::new(&self.root, "diff-index").args(flags).paths().await?;
        }
        self.write_notes(&Notes::listing(paths))
    }

    /// When the last of `paths` changed. With no earlier snapshot to compare with, only a folder's
    /// time shows that a file has been deleted from it.
    async fn latest_change(
        &self,
        paths: Vec<PathBuf>,
        with_folders: bool,
    ) -> Result<Option<ChangeTime>, Refusal> {
        let files = disk_file::look(&self.root, &paths).await?;
        let mut looker = Looker::new(&self.root);
        let folders = disk::read(&self.root, move || {
            let paths = paths.iter().filter(|_| with_folders);
            paths.map(|path| looker.folder_of(path).changed_at).max()
        });
        Ok(files.iter().map(|file| file.changed_at).max().max(folders.await?))
    }
}

/// Brings `notes` up to date with `files`. Every omitted file is among those.
fn note(notes: &mut Notes, files: &[(PathBuf, DiskFile)], repositories: Vec<PathBuf>) {
    notes.0.retain(|_, note| !matches!(note, Note::Omitted(..)));
    for (path, file) in files {
        match file.kind {
            Kind::File(permissions) => notes.set_permissions(path, permissions),
            Kind::Omitted(why) => _ = notes.0.insert(path.clone(), Note::Omitted(why, file.stamp)),
            _ => _ = notes.0.remove(path),
        }
    }
    let omitted = Note::Omitted(Omission::Repository, 0);
    notes.0.extend(repositories.into_iter().map(|path| (path, omitted)));
}

pub(super) fn is_ignore_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == ".gitignore")
}

/// The entries of an index that match an ignore rule.
pub(super) async fn ignored_entries(ls_files: Git) -> Result<Vec<PathBuf>, Refusal> {
    ls_files.args(["-c", "-i", "--exclude-standard"]).paths().await
}

/// Returns [`Newest::stamps`], and the permissions that a new file gets in this checkout.
fn settings_of(git_folder: &Path) -> ([String; 2], u32) {
    // An added worktree shares the list of the repository that it belongs to.
    let common = fs::read_to_string(git_folder.join("commondir")).unwrap_or_default();
    let files = [git_folder.join("index"), git_folder.join(common.trim_end()).join("info/exclude")];
    let stamp = |path: PathBuf| {
        digest(path.metadata().ok().map(|facts| (facts.ino(), facts.ctime(), facts.ctime_nsec())))
    };
    (files.map(stamp), git_folder.join("HEAD").metadata().map_or(0o644, |facts| facts.mode()))
}

/// The index of the snapshot that is being taken.
struct Index<'a> {
    snapshots: &'a Snapshots,
    name: String,
    path: PathBuf,
}

impl<'a> Index<'a> {
    fn after(snapshots: &'a Snapshots, previous: Option<&Newest>) -> Result<Self, Refusal> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let name = format!("{INDEX_PREFIX}{:x}", now.as_nanos());
        let path = snapshots.folder.join(&name);
        // git replaces an index and never writes into it, so a link serves as a copy.
        if let Some(previous) = previous {
            fs::hard_link(snapshots.folder.join(&previous.taken.index), &path)
                .map_err(unwritable)?;
        }
        Ok(Self { snapshots, name, path })
    }

    fn ours(&self, subcommand: &str) -> Git {
        self.snapshots.git(subcommand).env("GIT_INDEX_FILE", &self.path)
    }

    /// A command of the repository's, which must read no file of the work tree.
    fn in_repository(&self, subcommand: &str) -> Git {
        let git = Git::new(&self.snapshots.root, subcommand).settings(PLAIN_INDEX);
        git.env("GIT_INDEX_FILE", &self.path).must_succeed()
    }

    async fn update<'p>(
        &self,
        flags: &[&str],
        paths: impl IntoIterator<Item = &'p PathBuf>,
    ) -> Result<(), Refusal> {
        let list = path_list(paths);
        if !list.is_empty() {
            let git = self.ours("update-index").args(flags).args(["-z", "--stdin"]);
            git.input(&list)?.text().await?;
        }
        Ok(())
    }

    async fn remove<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p PathBuf>,
    ) -> Result<(), Refusal> {
        self.update(&["--force-remove"], paths).await
    }

    async fn add(
        &self,
        repository: &Repository,
        files: &[&(PathBuf, DiskFile)],
    ) -> Result<(), Refusal> {
        const ADD: [&str; 3] = ["--add", "--remove", "--replace"];
        let mut copied = files.to_vec();
        if let Some(head) = repository.head.as_ref().filter(|_| files.len() > COPIED_FILES) {
            let all = files.iter().map(|(path, _)| path);
            self.update(&[&ADD[..], &["--info-only"]].concat(), all).await?;
            let compare = ["--cached", "--name-only", "--ignore-submodules", head];
            let differing = self.in_repository("diff-index").args(compare).paths().await?;
            let differing = BTreeSet::from_iter(differing);
            copied.retain(|(path, _)| differing.contains(path));
            self.remove(copied.iter().map(|(path, _)| path)).await?;
        }
        self.snapshots.check_size(copied.iter().map(|(_, file)| file.size).sum())?;
        self.update(&ADD, copied.iter().map(|(path, _)| path)).await
    }
}
