//! One repository, for the time of one request.

use std::{
    ffi::OsStr,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::Duration,
};

use model::{Code, Refusal};
use tempfile::TempDir;
use tokio::sync::OnceCell;

use crate::{
    command::Git,
    output::{Output, failed, text},
    push::Destination,
};

/// Shorter than the time that a fleet member has to answer.
const TIMEOUT: Duration = Duration::from_secs(8);

pub(crate) const DIFF_SETTINGS: &[&str] = &[
    // git treats a larger file as binary, and so never loads it to compare lines.
    "core.bigFileThreshold=4m",
    "diff.suppressBlankEmpty=false",
    // Without this setting, a file that was only touched is listed too. See `copy_index`.
    "diff.autoRefreshIndex=true",
];

pub struct Repository {
    pub root: PathBuf,
    /// `None` if the head is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<String>,
    /// Where git keeps this checkout's index and head.
    pub(crate) git_folder: PathBuf,
    index_copy: OnceCell<TempDir>,
}

impl Repository {
    /// The repository that `folder` is in, if any.
    pub async fn of(folder: impl AsRef<Path>) -> Result<Option<Self>, Refusal> {
        match granted_root(folder.as_ref()).await? {
            Some(root) => Self::at(root).await.map(Some),
            None => Ok(None),
        }
    }

    /// Like [`Self::of`], but refuses a folder that is not in a repository.
    pub async fn required(folder: impl AsRef<Path>) -> Result<Self, Refusal> {
        Self::of(folder).await?.ok_or_else(no_repository)
    }

    /// The repository at a root that [`granted_root`] has given.
    pub(crate) async fn at(root: PathBuf) -> Result<Self, Refusal> {
        let (branch, head, git_folder, index_copy) = Default::default();
        let unread = Self { root, branch, head, git_folder, index_copy };
        let (both, branch, head) = tokio::join!(
            unread.path(&["--show-toplevel", "--absolute-git-dir"]),
            unread.ask(&["symbolic-ref", "-q", "HEAD"]),
            unread.commit("HEAD"),
        );
        let (both, first_line) = (both?, [unread.root.as_os_str().as_bytes(), b"\n"].concat());
        let git_folder =
            both.as_os_str().as_bytes().strip_prefix(&*first_line).ok_or_else(|| {
                Code::BadRequest.because("this repository keeps its files in another folder")
            })?;
        let branch = branch.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()));
        Ok(Self { branch, head, git_folder: OsStr::from_bytes(git_folder).into(), ..unread })
    }

    /// See [`model::Changes::version`].
    pub(crate) fn version(&self, destination: Option<&Destination>) -> String {
        digest((&self.root, &self.branch, &self.head, destination))
    }

    /// Starts a command that reads no file of the work tree, and so needs no filter switched off.
    pub(crate) fn start(&self, arguments: &[&str]) -> Result<Output, Refusal> {
        Git::new(&self.root, arguments[0]).args(&arguments[1..]).start()
    }

    /// Like [`Self::start`], but returns the first line of the output, if there is one.
    pub(crate) async fn ask(&self, arguments: &[&str]) -> Option<String> {
        Git::new(&self.root, arguments[0]).args(&arguments[1..]).first_line().await
    }

    /// Like [`Self::start`], but returns all lines of a short answer.
    pub(crate) async fn lines(&self, arguments: &[&str]) -> Result<Vec<String>, Refusal> {
        let (mut output, mut lines) = (self.start(arguments)?, Vec::new());
        while let Some(line) = output.next(b'\n').await? {
            lines.push(text(&line));
        }
        Ok(lines)
    }

    /// The id of the commit that `name` stands for.
    pub(crate) async fn commit(&self, name: &str) -> Option<String> {
        if name.starts_with(['-', '^']) {
            return None;
        }
        self.ask(&["rev-parse", "-q", "--verify", &format!("{name}^{{commit}}")])
            .await
            .filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()) && !name.contains(".."))
    }

    /// `git diff`, for the caller to add arguments to.
    pub(crate) async fn diff(&self) -> Result<Git, Refusal> {
        let copy = self.index_copy.get_or_try_init(|| async {
            let index = self.git_folder.join("index");
            disk::read(&self.root, move || copy_index(&index)).await?.map_err(failed)
        });
        let index = copy.await?.path().join("index");
        let git = Git::without_filters(&self.root, DIFF_SETTINGS, "diff").await?;
        Ok(git.env("GIT_INDEX_FILE", index).args(["--no-color", "-M"]))
    }

    /// Like [`Self::diff`], but spares the copy of the index. So `--raw` lists a file that was only
    /// touched.
    pub(crate) async fn diff_with_touched_files(&self) -> Result<Git, Refusal> {
        let settings = [DIFF_SETTINGS, &["diff.autoRefreshIndex=false"]].concat();
        Ok(Git::without_filters(&self.root, &settings, "diff").await?.args(["--no-color"]))
    }

    pub(crate) async fn path(&self, flags: &[&str]) -> Result<PathBuf, Refusal> {
        // A path may have a line end in it, so all of the output is read at once.
        let printed =
            Git::new(&self.root, "rev-parse").args(flags).start()?.bytes(u64::MAX).await?;
        Ok(OsStr::from_bytes(printed.strip_suffix(b"\n").unwrap_or(&printed)).into())
    }
}

/// The root of the checkout that `folder` is in, if git may be run there. Starts no process.
pub(crate) async fn granted_root(folder: &Path) -> Result<Option<PathBuf>, Refusal> {
    disk::grants::require(folder).await?;
    // We find the root ourselves, because `core.worktree` can point git's answer at any folder.
    let Some(root) = crate::root(folder).await? else { return Ok(None) };
    // A worktree's history is in its repository's folder, which may need another grant.
    disk::grants::require(&crate::main_work_tree(&root).await?).await?;
    Ok(Some(root))
}

pub(crate) fn no_repository() -> Refusal {
    Code::NotFound.because("this pane's folder is not in a git repository")
}

/// Copies the index into a temporary folder. `git diff` leaves out files that were only touched
/// only if it may also write the index, and its lock on the real index could make the agent's own
/// git fail. The copy is locked already, so git does not write it.
fn copy_index(index: &Path) -> io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    fs::File::create(folder.path().join("index.lock"))?;
    match index.metadata() {
        Ok(original) if original.is_file() => {
            let mut copy = fs::File::create(folder.path().join("index"))?;
            io::copy(&mut fs::File::open(index)?, &mut copy)?;
            // git trusts a file's times only if they are older than the index's.
            copy.set_modified(original.modified()?)?;
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    Ok(folder)
}

/// A short name that changes when `value` does.
pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Gives up on reading a repository when a request's time is up.
pub async fn with_timeout<T>(work: impl Future<Output = Result<T, Refusal>>) -> Result<T, Refusal> {
    let slow = |_| Code::TooLarge.because("git took too long over this repository; try again");
    tokio::time::timeout(TIMEOUT, work).await.map_err(slow)?
}
