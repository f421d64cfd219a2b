//! Lists a repository's files, and opens a file without following a link.

use std::{
    collections::BTreeSet,
    fs::File,
    io,
    path::{Component, Path},
};

use model::{Code, FILES_PER_PAGE, Refusal, files::Folder};
use rustix::fs::{Mode, OFlags, openat};

use crate::{
    Repository,
    command::Git,
    output::{Output, text},
};

/// A list stops after this many files.
const LISTED_FILES: usize = 200_000;

/// The files in and under `folder` that git tracks or does not ignore, as paths relative to
/// `folder`. Outside a repository there are none.
pub async fn list(folder: &Path) -> Result<Vec<String>, Refusal> {
    let mut names = Vec::new();
    if Repository::of(folder).await?.is_some() {
        let arguments = ["-z", "--cached", "--others", "--exclude-standard"];
        let mut output = Git::new(folder, "ls-files").args(arguments).start()?;
        while names.len() < LISTED_FILES
            && let Some(name) = output.next(0).await?
        {
            names.extend(String::from_utf8(name));
        }
    }
    // A file with a conflict is listed once for each side.
    names.dedup();
    Ok(names)
}

/// Opens the regular file at `path` under `folder`. No part of `path` may be `..` or a link. Blocks
/// the thread.
pub fn open(folder: &Path, path: &Path) -> io::Result<File> {
    // Without NONBLOCK, opening a named pipe would wait for a writer.
    let flags =
        OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let mut file = File::open(folder)?;
    for part in path.components() {
        let Component::Normal(name) = part else { return Err(io::ErrorKind::NotFound.into()) };
        file = openat(&file, name, flags, Mode::empty())?.into();
    }
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::NotFound.into()) }
}

impl Repository {
    /// Makes `path` relative to the repository's root. Returns `None` if it leads outside.
    pub fn relative(&self, path: &str) -> Option<String> {
        let path = Path::new(path).strip_prefix(&self.root).unwrap_or(Path::new(path));
        let name = |part| match part {
            Component::Normal(name) => name.to_str().filter(|name| !name.contains('\0')),
            _ => None,
        };
        Some(path.components().map(name).collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// Whether git tracks the file. If `with_untracked` is set, an untracked file that is not
    /// ignored counts too.
    pub async fn has_file(&self, path: &str, with_untracked: bool) -> Result<bool, Refusal> {
        let first = self.files_under(path, with_untracked)?.next(0).await?;
        Ok(first.is_some_and(|first| first == path.as_bytes()))
    }

    /// The names in a folder, after the first `from`.
    pub async fn folder(
        &self,
        path: &str,
        from: usize,
        with_untracked: bool,
    ) -> Result<Folder, Refusal> {
        let missing = || Code::NotFound.because("the pane's repository has no such file or folder");
        let path = self.relative(path).ok_or_else(missing)?;
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let child = |file: &str| {
            let name = file.strip_prefix(&prefix)?.split_inclusive('/').next()?;
            Some(format!("{prefix}{name}"))
        };
        let end = from.saturating_add(FILES_PER_PAGE);
        let mut names = first_names(self.files_under(&path, with_untracked)?, end, child).await?;
        // An agent often mentions a file by its name alone.
        let elsewhere = names.is_empty() && !path.is_empty();
        if elsewhere {
            let name = path.rsplit('/').next();
            let namesake = |file: &str| {
                (file != path && file.rsplit('/').next() == name).then(|| file.to_owned())
            };
            names = first_names(self.files_under("", with_untracked)?, end, namesake).await?;
            if names.is_empty() {
                return Err(missing());
            }
        }
        let more = names.len() > end;
        let entries = names.into_iter().take(end).skip(from).map(|(_, name)| name).collect();
        Ok(Folder { path, entries, more, elsewhere })
    }

    fn files_under(&self, path: &str, with_untracked: bool) -> Result<Output, Refusal> {
        let untracked: &[&str] = if with_untracked { &["-o", "--exclude-standard"] } else { &[] };
        self.start(&[&["ls-files", "-z", "-c"], untracked, &["--", &format!("./{path}")]].concat())
    }
}

/// Maps each file through `name`, and keeps the first `count` results, with folders first. One more
/// is kept, to show that the list goes on.
async fn first_names(
    mut files: Output,
    count: usize,
    name: impl Fn(&str) -> Option<String>,
) -> Result<BTreeSet<(bool, String)>, Refusal> {
    let mut names = BTreeSet::new();
    while let Some(file) = files.next(0).await? {
        names.extend(name(&text(&file)).map(|name| (!name.ends_with('/'), name)));
        if names.len().saturating_sub(1) > count {
            names.pop_last();
        }
    }
    Ok(names)
}
