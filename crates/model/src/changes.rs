//! What has changed in a pane's repository.

use serde::{Deserialize, Serialize};

use crate::{GitRun, ListedTurn, TurnHeading, view::Address};

/// How many changed files, or names in a folder, are listed at a time.
pub const FILES_PER_PAGE: usize = 500;

/// How many files the commit form lists at a time. With paths of usual length, that many fit in one
/// request.
pub const FILES_PER_COMMIT_FORM: usize = 5000;

/// Which changes to show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Scope {
    /// The work tree at the end of an agent's turn, compared with the work tree at its start.
    Turn,
    #[default]
    Uncommitted,
    /// The work tree, compared with the branch's merge base.
    Branch,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Turn, Self::Uncommitted, Self::Branch];

    /// The scope's name in JSON and in a URL.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Turn => "turn",
            Self::Uncommitted => "uncommitted",
            Self::Branch => "branch",
        }
    }
}

/// What the work tree is compared with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Comparison {
    #[serde(default)]
    #[cfg_attr(feature = "schema", param(inline))]
    pub scope: Scope,
    /// For the scope `branch`: the branch, tag or commit to compare with. By default, the server
    /// finds a base.
    pub base: Option<String>,
    /// For the scope `turn`: the `id` of the turn. The default is the last turn.
    pub turn: Option<String>,
}

/// Which part of which file's diff is wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct DiffPage {
    /// The file's path, as given in the list of changed files.
    pub path: String,
    /// The area of the change. Needed only for a file that is listed twice.
    #[cfg_attr(feature = "schema", param(inline))]
    pub area: Option<Area>,
    /// How many lines of the diff to skip. The headings of hunks don't count.
    #[serde(default)]
    pub from: usize,
    /// How many unchanged lines to show around each change. The default is 3.
    pub context: Option<u32>,
    /// A line number in the new file that the page must reach. To reach that line, more than `from`
    /// lines may be skipped.
    pub line: Option<u64>,
}

/// A page of the files that have changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Changes {
    /// The repository's folder. Null if the pane is not in a repository.
    pub root: Option<String>,
    /// The current branch. Null if `HEAD` is detached.
    pub branch: Option<String>,
    /// The changed files, grouped by area. A file that was staged and then changed again is listed
    /// twice.
    pub files: Vec<ChangedFile>,
    /// Whether more files follow this page.
    pub more: bool,
    /// How many files there are on all pages.
    pub total: usize,
    /// An opaque value that changes with the repository, the branch, the last commit or the remote.
    /// For the scope `turn`, it names the turn too.
    pub version: String,
    /// For the scope `turn`: the turn that is listed. Null if no turn is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<ListedTurn>,
    /// For the scope `turn`: the pane's latest 50 turns that changed a file, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<TurnHeading>,
    /// For the scope `branch`: the base that the branch is compared with. Null if no base was
    /// found.
    pub base: Option<String>,
    /// For the scope `branch`: other branches that could be the base, the latest first.
    pub bases: Vec<String>,
    /// The latest commits of the branch or the turn, newest first.
    pub commits: Vec<Commit>,
    pub more_commits: bool,
    /// The submodules that have uncommitted changes of their own, which `files` leaves out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dirty_submodules: Vec<String>,
    /// Where a push would go. Null if there is no branch, no commit or no remote.
    pub push: Option<PushTarget>,
    /// Why nothing can be committed, such as `a rebase is in progress` or `HEAD is detached`.
    pub commit_obstacle: Option<String>,
    /// Why `push` is null although the branch has a remote.
    pub push_obstacle: Option<String>,
    /// The last commit or push that Agent Monitor started in this repository.
    pub run: Option<GitRun>,
}

impl Changes {
    /// The index of the file that `address` names. Without an area, that is its last listing.
    pub fn position_of(&self, address: &Address) -> Option<usize> {
        self.files.iter().rposition(|file| {
            Some(&file.path) == address.file.as_ref()
                && address.area.is_none_or(|area| area == file.area)
        })
    }

    /// `list` with the id of the turn that is listed, so that a diff stays with its turn once another
    /// turn has followed.
    pub fn pinned(&self, list: &Address) -> Address {
        Address { turn: self.turn.as_ref().and_then(|turn| turn.id.clone()), ..list.list() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Commit {
    /// The commit's abbreviated hash.
    pub id: String,
    pub subject: String,
    pub author: String,
    pub pushed: bool,
}

/// The branch that `git push` goes to, as of the last fetch or push.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PushTarget {
    /// The remote's name, or its URL.
    pub remote: String,
    /// The branch's name on the remote, if that differs from the local name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Whether the remote has that branch.
    pub exists: bool,
    /// How many commits the remote lacks.
    pub unpushed: usize,
}

/// One changed file, in one area.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChangedFile {
    /// The file's path, relative to the repository's folder.
    pub path: String,
    pub area: Area,
    pub change: Change,
    /// The file's earlier path, if the file was renamed.
    pub from: Option<String>,
    /// How many lines were added. This field and `removed` are null for a binary or huge file, and
    /// outside a turn's list for an untracked file.
    pub added: Option<u32>,
    pub removed: Option<u32>,
    /// An opaque value that changes when the file in the work tree changes.
    #[serde(default)]
    pub version: String,
}

/// How far a change is on its way to a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Area {
    Staged,
    Changed,
    Untracked,
}

impl Area {
    pub const ALL: [Self; 3] = [Self::Staged, Self::Changed, Self::Untracked];

    /// The area's name in JSON and in a URL.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Staged => "staged",
            Self::Changed => "changed",
            Self::Untracked => "untracked",
        }
    }
}

/// What happened to a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Change {
    Added,
    #[default]
    Modified,
    Deleted,
    Renamed,
    Conflicted,
}

impl Change {
    /// The change in a word or a few, for a file that was at `from` if it was renamed. Empty if
    /// only the file's contents changed.
    pub fn describe(self, from: Option<&str>) -> String {
        match (self, from) {
            (_, Some(from)) => format!("renamed from {from}"),
            (Self::Added, _) => "new".to_owned(),
            (Self::Deleted, _) => "deleted".to_owned(),
            (Self::Conflicted, _) => "conflict".to_owned(),
            (Self::Renamed, None) => "renamed".to_owned(),
            (Self::Modified, _) => String::new(),
        }
    }
}

/// A page of one file's changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Diff {
    /// The hunks of a unified diff.
    pub text: String,
    /// A description of what `text` leaves out, such as a binary or huge file.
    pub summary: Option<String>,
    /// What has changed besides the file's lines, such as the file's mode.
    pub notes: Vec<String>,
    /// How many lines of the diff come before `text`.
    pub from: usize,
    /// The `from` of the next page. Null on the last page.
    pub next: Option<usize>,
    /// The file that the diff is of, without its line counts.
    pub file: Option<ChangedFile>,
}
