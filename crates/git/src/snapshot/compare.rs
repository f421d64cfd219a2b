//! Finds the files that differ between two snapshots, and makes a snapshot of given files.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use model::Refusal;

use super::{
    ChangeTime, Omission, Snapshot, Snapshots,
    disk_file::{self, DiskFile, Kind},
    notes::{Note, Notes},
    scratch, write_tree,
};
use crate::output::{Output, failed, text};

/// What a snapshot has at one path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FileState {
    Missing,
    /// The hash of the contents, and the permission bits.
    File(String, u32),
    /// The hash of the link's target.
    Link(String),
    /// The number changes when the file does.
    Omitted(Omission, u64),
}

/// The state of each changed file, before and after.
pub type Differences = BTreeMap<PathBuf, [FileState; 2]>;

impl FileState {
    pub(super) fn object(&self) -> Option<&str> {
        match self {
            Self::File(object, _) | Self::Link(object) => Some(object),
            Self::Missing | Self::Omitted(..) => None,
        }
    }

    pub fn omission(&self) -> Option<Omission> {
        match self {
            Self::Omitted(why, _) => Some(*why),
            _ => None,
        }
    }

    /// `object` is the hash of `file`. Returns `None` for what no snapshot can hold.
    pub(super) fn on_disk(file: &DiskFile, object: Option<String>) -> Option<Self> {
        match file.kind {
            Kind::Missing | Kind::Folder => Some(Self::Missing),
            Kind::File(permissions) => object.map(|id| Self::File(id, permissions)),
            Kind::Link => object.map(Self::Link),
            Kind::Special | Kind::Omitted(_) => None,
        }
    }

    /// `entry` is the file's mode and object, as git lists them.
    fn of(path: &Path, entry: Option<&[String; 2]>, notes: &Notes) -> Self {
        match (notes.0.get(path), entry) {
            (Some(Note::Omitted(why, stamp)), _) => Self::Omitted(*why, *stamp),
            (_, Some([mode, object])) => match mode.as_str() {
                "000000" => Self::Missing,
                "120000" => Self::Link(object.clone()),
                mode => Self::File(object.clone(), notes.permissions(path, mode == "100755")),
            },
            (_, None) => Self::Missing,
        }
    }
}

/// The net effect of `first` and then `second`, and whether a file changed between the two.
pub fn chained(mut first: Differences, second: Differences) -> (Differences, bool) {
    let mut has_gap = false;
    for (path, [before, after]) in second {
        let both = first.entry(path).or_insert_with(|| [before.clone(), before.clone()]);
        has_gap |= both[1] != before;
        both[1] = after;
    }
    first.retain(|_, [before, after]| before != after);
    (first, has_gap)
}

impl Snapshots {
    pub async fn differences(
        &self,
        before: &Snapshot,
        after: &Snapshot,
    ) -> Result<Differences, Refusal> {
        if before == after {
            return Ok(Differences::new());
        }
        let notes = [self.read_notes(&before.notes)?, self.read_notes(&after.notes)?];
        let git = self.git("diff-tree").args(["-r", "-z", &before.tree, &after.tree]);
        let (mut output, mut entries) = (git.start()?, BTreeMap::new());
        while let Some(record) = output.next(0).await? {
            let record = text(&record);
            let fields: Vec<&str> = record.trim_start_matches(':').split(' ').collect();
            let (&[old_mode, new_mode, old, new, _], Some(path)) =
                (&fields[..], output.next(0).await?)
            else {
                return Err(failed("its list of changes can't be read"));
            };
            let sides = [[old_mode, old], [new_mode, new]].map(|side| side.map(str::to_owned));
            entries.insert(PathBuf::from(OsStr::from_bytes(&path)), sides.map(Some));
        }

        // These files differ only in what git does not record.
        let noted = notes.iter().flat_map(|notes| notes.0.keys()).filter(|path| {
            !entries.contains_key(*path) && notes[0].0.get(*path) != notes[1].0.get(*path)
        });
        let noted: BTreeSet<PathBuf> =
            noted.filter(|path| *path != Path::new("")).cloned().collect();
        let mut same = self.entries(&after.tree, &noted).await?;
        for path in noted {
            let entry = same.remove(&path);
            entries.insert(path, [entry.clone(), entry]);
        }
        let states = entries.into_iter().map(|(path, sides)| {
            let states =
                [0, 1].map(|side| FileState::of(&path, sides[side].as_ref(), &notes[side]));
            (path, states)
        });
        Ok(states.filter(|(_, [before, after])| before != after).collect())
    }

    /// The mode and object of each of `paths` that `tree` has.
    async fn entries(
        &self,
        tree: &str,
        paths: &BTreeSet<PathBuf>,
    ) -> Result<BTreeMap<PathBuf, [String; 2]>, Refusal> {
        if paths.is_empty() {
            return Ok(BTreeMap::new());
        }
        let listed = self.git("ls-tree").args(["-r", "-z", tree]).start()?;
        read_entries(listed, 2, |path| paths.contains(path)).await
    }

    /// Makes a snapshot that is `base`, or else empty, with these files changed.
    pub async fn amend<'a>(
        &self,
        base: Option<&Snapshot>,
        files: impl Iterator<Item = (&'a PathBuf, &'a FileState)>,
    ) -> Result<Snapshot, Refusal> {
        let folder = scratch()?;
        let git =
            |subcommand| self.git(subcommand).env("GIT_INDEX_FILE", folder.path().join("index"));
        let mut notes = Notes::default();
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        if let Some(base) = base {
            git("read-tree").args([&base.tree]).text().await?;
            notes = self.read_notes(&base.notes)?;
        }
        for (path, state) in files {
            notes.0.remove(path);
            let (list, entry) = match state {
                FileState::File(object, permissions) => {
                    notes.set_permissions(path, *permissions);
                    let mode = if permissions & 0o100 != 0 { "100755" } else { "100644" };
                    (&mut added, format!("{mode} {object}\t"))
                }
                FileState::Link(object) => (&mut added, format!("120000 {object}\t")),
                FileState::Missing | FileState::Omitted(..) => {
                    if let FileState::Omitted(why, stamp) = state {
                        notes.0.insert(path.clone(), Note::Omitted(*why, *stamp));
                    }
                    let Some(base) = base else { continue };
                    (&mut removed, format!("0 {}\t", "0".repeat(base.tree.len())))
                }
            };
            list.extend([entry.as_bytes(), path.as_os_str().as_bytes(), b"\0"].concat());
        }
        removed.append(&mut added);
        if !removed.is_empty() {
            git("update-index").args(["-z", "--index-info"]).input(&removed)?.text().await?;
        }
        Ok(Snapshot {
            tree: write_tree(git("write-tree")).await?,
            notes: self.write_notes(&notes)?,
        })
    }

    /// Moves out of `differences`, and returns, the files whose last change `is_late`. For a deleted
    /// file, the time is only the latest that is possible.
    pub async fn split_off_late(
        &self,
        differences: &mut Differences,
        is_late: impl Fn(ChangeTime) -> bool,
    ) -> Result<Differences, Refusal> {
        let files = disk_file::look(&self.root, differences.keys()).await?;
        let mut times = files.iter().map(|file| file.changed_at);
        let mut late: Differences =
            differences.extract_if(.., |_, _| times.next().is_some_and(&is_late)).collect();
        // A file keeps its time when its folder is renamed.
        let deleted = late.values().filter(|[_, after]| *after == FileState::Missing);
        let deleted: BTreeSet<String> =
            deleted.filter_map(|[before, _]| before.object().map(Into::into)).collect();
        late.extend(differences.extract_if(.., |_, [before, after]| {
            *before == FileState::Missing && after.object().is_some_and(|new| deleted.contains(new))
        }));
        Ok(late)
    }

    /// The submodules and other repositories inside the checkout, which no snapshot covers.
    pub fn inner_repositories(&self, snapshot: &Snapshot) -> Result<Vec<PathBuf>, Refusal> {
        let notes = self.read_notes(&snapshot.notes)?;
        let inner = notes.omitted().filter(|(_, why)| *why == Omission::Repository);
        Ok(inner.map(|(path, _)| path.clone()).collect())
    }
}

/// Reads the mode and object of each wanted path from `ls-tree` or `ls-files --stage`. They differ
/// in which field has the object.
pub(super) async fn read_entries(
    mut output: Output,
    object_field: usize,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<BTreeMap<PathBuf, [String; 2]>, Refusal> {
    let mut entries = BTreeMap::new();
    while let Some(record) = output.next(0).await? {
        let mut parts = record.splitn(2, |byte| *byte == b'\t');
        let (head, path) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let path = Path::new(OsStr::from_bytes(path));
        if is_wanted(path) {
            let head = text(head);
            let field = |index| head.split(' ').nth(index).unwrap_or_default().to_owned();
            entries.insert(path.to_owned(), [field(0), field(object_field)]);
        }
    }
    Ok(entries)
}
