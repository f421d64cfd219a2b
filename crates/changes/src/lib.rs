//! What has changed in a repository, read through [`git::command`], which runs none of its code.
//!
//! A diff is made only of a file that `git status` lists, so no path can lead out of the repository
//! or to a file that it ignores.

mod run;
mod status;

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::Duration,
};

use model::{Area, Change, Changes, Code, Diff, Refusal};

use self::{
    run::{Printed, git},
    status::{Entry, Status},
};

/// More than anyone reviews on a phone.
const FILES: usize = 500;
const DIFF_BYTES: usize = 192 * 1024;

/// Enough for the status of some 10,000 files.
const LIST_BYTES: usize = 2 * 1024 * 1024;

/// Two of these fit in the 10 s within which a query is answered.
const PATIENCE: Duration = Duration::from_millis(4800);

/// The changes in the repository that `folder` is in.
pub async fn list(folder: &str) -> Result<Changes, Refusal> {
    let Some((root, mut status)) = in_time(survey(folder)).await? else {
        return Ok(Changes::default());
    };
    let more = status.cut || status.entries.len() > FILES;
    status.entries.truncate(FILES);
    for (area, flags) in [(Area::Staged, &["--cached"][..]), (Area::Changed, &[])] {
        if status.entries.iter().any(|entry| entry.file.area == area) {
            let arguments = ["--numstat", "-z", "-M"].iter().chain(flags);
            let counted = git(&root, "diff", arguments, LIST_BYTES);
            // The list is of use without its numbers too.
            if let Ok(Ok(counts)) = tokio::time::timeout(PATIENCE / 2, counted).await {
                status.count_lines(area, &counts.bytes);
            }
        }
    }
    let files = status.entries.into_iter().map(|entry| entry.file).collect();
    Ok(Changes { root: Some(root.display().to_string()), branch: status.branch, files, more })
}

/// One file that has changed.
pub struct File {
    root: PathBuf,
    entry: Entry,
}

/// The file that [`list`] calls `path`. Without an area, the last that has it.
pub async fn find(folder: &str, path: &str, area: Option<Area>) -> Result<File, Refusal> {
    let is_it = |it: &Entry| it.file.path == path && area.is_none_or(|area| area == it.file.area);
    let found = in_time(survey(folder)).await?.and_then(|(root, status)| {
        Some(File { root, entry: status.entries.into_iter().rfind(is_it)? })
    });
    found.ok_or_else(|| {
        Code::NotFound.because("that is not a changed file of the pane's repository")
    })
}

impl File {
    pub fn area(&self) -> Area {
        self.entry.file.area
    }

    pub async fn diff(&self) -> Result<Diff, Refusal> {
        let Entry { file, paths } = &self.entry;
        let summarised = |summary: &str| Diff { summary: Some(summary.into()), ..Diff::default() };
        if file.path.ends_with('/') {
            return Ok(summarised("A repository of its own."));
        }
        let flags: &[&str] = match file.area {
            Area::Staged => &["--cached", "-M", "--"],
            Area::Changed if file.change == Change::Conflicted => &["--ours", "--"],
            Area::Changed => &["--"],
            Area::Untracked => &["--no-index", "--", "/dev/null"],
        };
        // The dot keeps a file called `-` from meaning standard input.
        let paths = paths.iter().map(|path| Path::new(".").join(path).into_os_string());
        let arguments = ["--no-color"].iter().chain(flags).map(Into::into).chain(paths);
        let Printed { bytes, cut } =
            in_time(git(&self.root, "diff", arguments, DIFF_BYTES)).await?;
        let printed = String::from_utf8_lossy(&bytes);
        let Some(start) = printed.find("\n@@ ") else {
            let size = self.root.join(&self.entry.paths[0]).symlink_metadata().map(|it| it.len());
            let size = size.map(|bytes| format!(" of {} KiB", bytes.div_ceil(1024)));
            return Ok(summarised(&match printed.contains("\nBinary files ") {
                true => format!("A binary or huge file{}.", size.unwrap_or_default()),
                false if printed.contains("\nnew mode ") => "Only its permissions changed.".into(),
                false => "No lines changed.".into(),
            }));
        };
        let limit = DIFF_BYTES / 1024;
        let summary = cut.then(|| format!("Only the first {limit} KiB of this diff are shown."));
        Ok(Diff { text: printed[start + 1..].to_owned(), summary })
    }
}

/// The repository's folder and its status, unless `folder` is in none.
async fn survey(folder: &str) -> Result<Option<(PathBuf, Status)>, Refusal> {
    // Not git's own answer, which `core.worktree` can point at any folder.
    let Some(root) = &git::root(Path::new(folder)) else { return Ok(None) };
    let top = git(root, "rev-parse", ["--show-toplevel"], LIST_BYTES).await?.bytes;
    if Path::new(OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top))) != root {
        return Err(Code::BadRequest.because("this repository keeps its files in another folder"));
    }
    let arguments =
        ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all"];
    let status = git(root, "status", arguments, LIST_BYTES).await?;
    Ok(Some((root.to_owned(), Status::parse(&status))))
}

async fn in_time<T>(work: impl Future<Output = Result<T, Refusal>>) -> Result<T, Refusal> {
    let slow = |_| Code::TooLarge.because("git took too long over this repository; try again");
    tokio::time::timeout(PATIENCE, work).await.map_err(slow)?
}
