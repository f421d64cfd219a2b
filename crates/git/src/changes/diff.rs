//! One changed file: its diff, and its contents before and after the change.

use std::path::{Path, PathBuf};

use model::{Area, Change, Diff, DiffPage, Refusal, files::Side};

use super::{
    Entry, Range,
    pager::{PAGE_BYTES, Pager},
    version::SUBMODULE,
};
use crate::{
    command::Git,
    output::{Output, text},
};

const LINK: &str = "120000";
const EXECUTABLE: &str = "100755";
const ABSENT: &str = "000000";

/// More lines than a file that git compares can have. A larger number overflows in git.
const MOST_CONTEXT: u32 = 10_000_000;

pub struct File<'a> {
    pub(super) range: Range<'a>,
    pub(super) entry: Entry,
    /// git at the start of the file's patch, if finding the file has started it.
    pub(super) patch: Option<Output>,
}

impl File<'_> {
    pub fn area(&self) -> Area {
        self.entry.file.area
    }

    /// Whether the file is only in the work tree, so that git has no earlier version to compare.
    fn is_new_to_git(&self) -> bool {
        self.area() == Area::Untracked && self.range.recorded.is_none()
    }

    /// A diff that shows `summary` instead of the file's lines.
    pub fn summarised(&self, summary: &str) -> Diff {
        self.named(Diff { summary: Some(summary.to_owned()), ..Diff::default() })
    }

    pub async fn diff(mut self, page: &DiffPage) -> Result<Diff, Refusal> {
        let patch = self.patch.take();
        let (Entry { file, modes, .. }, mut pager) = (&self.entry, Pager::new(page));
        if file.path.ends_with('/') {
            return Ok(self.summarised("A repository of its own."));
        }
        // git would follow a link to a folder, and show a file from the link's target.
        if self.is_new_to_git()
            && let Ok(target) = disk::look_at(&self.path(), Path::read_link).await?
        {
            _ = new_link(&target).into_iter().all(|line| pager.take(line));
            return Ok(Diff {
                notes: vec!["It is a symbolic link.".into()],
                ..self.named(pager.finish())
            });
        }
        let mut output = match patch {
            Some(patch) => patch,
            None => self.start(page).await?,
        };
        // git prints two patches for a file that became a link. Any further patches belong to a
        // folder that has taken the file's name.
        let mut patches_left = if kind(&modes[0]) == kind(&modes[1]) { 1 } else { 2 };
        if matches!(file.change, Change::Added | Change::Deleted) {
            patches_left = 1;
        }
        let (mut in_hunks, mut has_lines, mut is_binary) = (false, false, false);
        while let Some(line) = output.next(b'\n').await? {
            if line.starts_with(b"diff --git ") {
                if patches_left == 0 {
                    break;
                }
                (in_hunks, patches_left) = (false, patches_left - 1);
            }
            in_hunks |= line.starts_with(b"@@ ");
            has_lines |= in_hunks;
            is_binary |= line.starts_with(b"Binary files ");
            if in_hunks && !pager.take(text(&line)) {
                break;
            }
        }
        let diff = pager.finish();
        let summary = match (has_lines, diff.from, diff.next) {
            (false, ..) => Some(self.why_no_lines(is_binary).await),
            (_, 0, Some(_)) => {
                Some(format!("Only the first {} KiB of this diff are shown.", PAGE_BYTES / 1024))
            }
            _ => diff.summary,
        };
        Ok(self.named(Diff { summary, notes: notes(&self.entry), ..diff }))
    }

    /// Up to `limit` bytes of the file before or after the change. `None` means that the caller
    /// must read the file from the work tree.
    pub async fn side(&self, side: Side, limit: u64) -> Result<Option<Vec<u8>>, Refusal> {
        let object = match side {
            Side::After if self.area() != Area::Staged && self.range.recorded.is_none() => {
                return Ok(None);
            }
            Side::After => &self.entry.objects[1],
            Side::Before => &self.entry.objects[0],
        };
        if object.bytes().all(|digit| digit == b'0') {
            return Err(model::Code::NotFound.because("the file has no such side"));
        }
        let git = match &self.range.recorded {
            Some((snapshots, _)) => snapshots.git("cat-file"),
            None => Git::new(&self.range.repository.root, "cat-file"),
        };
        git.args(["blob", object]).start()?.bytes(limit).await.map(Some)
    }

    async fn start(&self, page: &DiffPage) -> Result<Output, Refusal> {
        let Entry { file, paths, .. } = &self.entry;
        let git = match file.area {
            _ if self.is_new_to_git() => self.range.repository.diff().await?,
            area => self.range.diff(area).await?,
        };
        let git = git.args([context_flag(page)]).args(match file.change {
            _ if self.is_new_to_git() => &["--no-index", "--", "/dev/null"][..],
            Change::Conflicted if self.range.start.is_none() => &["--ours", "--"],
            _ => &["--"],
        });
        // The dot keeps a file called `-` from meaning standard input.
        git.args(paths.iter().map(|path| Path::new(".").join(path))).start()
    }

    fn named(&self, diff: Diff) -> Diff {
        Diff { file: Some(self.entry.file.clone()), ..diff }
    }

    fn path(&self) -> PathBuf {
        self.range.repository.root.join(&self.entry.paths[0])
    }

    async fn why_no_lines(&self, is_binary: bool) -> String {
        let Entry { file, paths, modes, .. } = &self.entry;
        let (root, path) = (&self.range.repository.root, paths[0].clone());
        let facts = disk::look_at(root, move |root| crate::files::open(root, &path)?.metadata());
        let size = facts.await.ok().and_then(Result::ok).filter(|_| self.range.recorded.is_none());
        let size = size.map(|metadata| format!(" of {} KiB", metadata.len().div_ceil(1024)));
        match file.change {
            _ if is_binary => format!("A binary or huge file{}.", size.unwrap_or_default()),
            Change::Added | Change::Deleted => "An empty file.".into(),
            Change::Modified if modes[0] != modes[1] => "Only its permissions changed.".into(),
            _ => "No lines changed.".into(),
        }
    }
}

pub(super) fn context_flag(page: &DiffPage) -> String {
    format!("-U{}", page.context.unwrap_or(3).min(MOST_CONTEXT))
}

fn kind(mode: &str) -> &'static str {
    match mode {
        LINK => "a symbolic link",
        SUBMODULE => "a submodule",
        _ => "a file",
    }
}

/// Describes in words what git says in a patch's header, such as a change of mode.
fn notes(Entry { file, modes: [old, new], .. }: &Entry) -> Vec<String> {
    let is_there = |mode: &str| !mode.is_empty() && mode != ABSENT;
    let mode = if is_there(new) { new } else { old };
    let both = is_there(old) && is_there(new);
    let note = match mode.as_str() {
        _ if file.change == Change::Conflicted => "It has a conflict that is not resolved.".into(),
        _ if both && kind(old) != kind(new) => {
            format!("It was {}, and is {} now.", kind(old), kind(new))
        }
        _ if both && old != new => {
            let now = if new == EXECUTABLE { "executable now" } else { "no longer executable" };
            format!("Its mode changed from {old} to {new}: it is {now}.")
        }
        LINK | SUBMODULE => format!("It is {}.", kind(mode)),
        EXECUTABLE if file.change == Change::Added => "It is executable.".into(),
        _ => return Vec::new(),
    };
    vec![note]
}

/// Builds the diff that git would print for a new link: the link's target, as added text.
fn new_link(target: &Path) -> Vec<String> {
    let mut lines: Vec<_> =
        target.to_string_lossy().lines().map(|line| format!("+{line}")).collect();
    let range = if lines.len() == 1 { "1".to_owned() } else { format!("1,{}", lines.len()) };
    lines.insert(0, format!("@@ -0,0 +{range} @@"));
    lines.push("\\ No newline at end of file".to_owned());
    lines
}
