//! Carries out a plan, one whole file at a time, and never through a link.

use std::{
    ffi::OsStr,
    fs::{File, Permissions},
    io::{self, Write},
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    path::{Path, PathBuf},
};

use model::{Code, Refusal};
use rustix::fs::{AtFlags, Mode, OFlags, mkdirat, openat, renameat, symlinkat, unlinkat};

use super::{
    FileState, Snapshots, Step,
    disk_file::{Kind, Looker},
    turn::lines,
};
use crate::output::{Output, failed, text};

/// A file is written under this name, and then renamed. The name is always the same, so the next
/// try clears away what a kill has left.
const PARTIAL: &str = ".agent-monitor-partial";

/// Reads the contents of several objects, in the order in which they were asked for.
pub(super) struct Blobs(Output);

impl Blobs {
    pub async fn next(&mut self) -> Result<Vec<u8>, Refusal> {
        let size = self.0.next(b'\n').await?.and_then(|line| text(&line).parse::<usize>().ok());
        let size = size.ok_or_else(|| failed("a file is missing from the snapshot"))?;
        let mut contents = self.0.exactly(size + 1).await?;
        contents.pop();
        Ok(contents)
    }
}

impl Snapshots {
    pub(super) fn blobs<'a>(
        &self,
        objects: impl Iterator<Item = &'a str>,
    ) -> Result<Blobs, Refusal> {
        let git = self.git("cat-file").args(["--batch=%(objectsize)"]);
        Ok(Blobs(git.input(&lines(objects))?.start()?))
    }

    /// Takes each step, unless its file has changed since the plan was made. A folder that is left
    /// empty is removed, unless one of `in_use` is in it. After a failure the other steps are still
    /// taken, and the first failure is returned.
    pub async fn restore(&self, steps: &[Step], in_use: &[PathBuf]) -> Result<(), Refusal> {
        // A deleted file may make room for a folder, and a deleted folder for a file.
        let mut steps: Vec<&Step> = steps.iter().collect();
        steps.sort_by_key(|step| step.to != FileState::Missing);
        let objects = steps.iter().flat_map(|step| [&step.from, &step.to]);
        let mut blobs = self.blobs(objects.filter_map(FileState::object))?;
        let mut result = Ok(());
        for step in steps {
            // What is replaced is read too, as proof that the snapshot can give it back.
            let mut contents = Vec::new();
            for _ in [&step.from, &step.to].into_iter().filter_map(FileState::object) {
                contents = blobs.next().await?;
            }
            let (root, own, in_use) = (self.root.clone(), step.clone(), in_use.to_vec());
            let done =
                disk::read(&self.root, move || take(&root, &own, &contents, &in_use)).await?;
            result = result.and(done.map_err(|error| {
                Code::Unconfirmed.because(format!("can't change {}: {error}", step.path.display()))
            }));
        }
        result
    }
}

fn take(root: &Path, step: &Step, contents: &[u8], in_use: &[PathBuf]) -> io::Result<()> {
    let name = step.path.file_name().ok_or(io::ErrorKind::InvalidFilename)?;
    let is_unchanged = || {
        let now = Looker::new(root).look(&step.path);
        match step.from {
            FileState::Missing => now.kind == Kind::Missing,
            _ => now.stamp == step.stamp,
        }
    };
    if step.to == FileState::Missing {
        let folder = open_folder_of(root, &step.path, false)?;
        _ = unlinkat(&folder, PARTIAL, AtFlags::empty());
        if is_unchanged() {
            unlinkat(&folder, name, AtFlags::empty())?;
            remove_empty_folders(root, step.path.ancestors().skip(1), in_use);
        }
        return Ok(());
    }

    if Looker::new(root).look(&step.path).kind == Kind::Folder {
        let inside = walkdir::WalkDir::new(root.join(&step.path)).contents_first(true);
        let inside: Vec<PathBuf> =
            inside.into_iter().flatten().map(|entry| entry.into_path()).collect();
        remove_empty_folders(
            root,
            inside.iter().filter_map(|path| path.strip_prefix(root).ok()),
            in_use,
        );
    }
    let folder = open_folder_of(root, &step.path, true)?;
    _ = unlinkat(&folder, PARTIAL, AtFlags::empty());
    let replace = || -> io::Result<()> {
        if let FileState::File(_, permissions) = step.to {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut file = File::from(openat(&folder, PARTIAL, flags, Mode::RUSR | Mode::WUSR)?);
            file.write_all(contents)?;
            file.set_permissions(Permissions::from_mode(permissions))?;
        } else {
            symlinkat(OsStr::from_bytes(contents), &folder, PARTIAL)?;
        }
        if is_unchanged() {
            renameat(&folder, PARTIAL, &folder, name)?;
        }
        Ok(())
    };
    let result = replace();
    _ = unlinkat(&folder, PARTIAL, AtFlags::empty());
    result
}

/// Opens the folder that `path` is in. No part of the way may be a link.
fn open_folder_of(root: &Path, path: &Path, makes_missing: bool) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut folder = File::open(root)?;
    for name in path.parent().into_iter().flatten() {
        if makes_missing {
            _ = mkdirat(&folder, name, Mode::RWXU | Mode::RWXG | Mode::RWXO);
        }
        folder = openat(&folder, name, flags, Mode::empty())?.into();
    }
    Ok(folder)
}

/// Removes `folders` in their order, up to the first that is not empty or is in use.
fn remove_empty_folders<'a>(
    root: &Path,
    folders: impl Iterator<Item = &'a Path>,
    in_use: &[PathBuf],
) {
    let remove = |path: &Path| {
        let whole = root.join(path);
        let name =
            path.file_name().filter(|_| !in_use.iter().any(|used| used.starts_with(&whole)))?;
        unlinkat(open_folder_of(root, path, false).ok()?, name, AtFlags::REMOVEDIR).ok()
    };
    folders.map_while(remove).for_each(drop);
}
