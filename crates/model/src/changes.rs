//! What has changed in a pane's repository.

use serde::{Deserialize, Serialize};

use crate::GitRun;

/// How many changed files, or names in a folder, are listed at a time.
pub const FILES_PER_PAGE: usize = 500;

/// How many files the commit form lists at a time. With usual paths, they fit in one request.
pub const FILES_PER_COMMIT_FORM: usize = 5000;

/// Which changes are meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Scope {
    /// The files of the agent's last turn, against the last commit before that turn.
    Turn,
    #[default]
    Uncommitted,
    /// The work tree against the branch's merge base.
    Branch,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Turn, Self::Uncommitted, Self::Branch];

    /// Its name in JSON and in an address.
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
    /// For the scope `branch`: a branch, tag or commit, in place of the base that would be found.
    pub base: Option<String>,
}

/// Which part of which file's diff is wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct DiffPage {
    /// As the list of changed files has it.
    pub path: String,
    /// Matters only for a file that is listed twice.
    #[cfg_attr(feature = "schema", param(inline))]
    pub area: Option<Area>,
    /// How many lines of the diff to skip. The headings of hunks don't count.
    #[serde(default)]
    pub from: usize,
    /// How many unchanged lines stand around each change. The default is 3.
    pub context: Option<u32>,
    /// A line of the new file that the page must reach. More than `from` may be skipped for it.
    pub line: Option<u64>,
}

/// A page of the files that have changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Changes {
    /// The repository's folder. Null if the pane is in none.
    pub root: Option<String>,
    /// Null if the head is detached.
    pub branch: Option<String>,
    /// By area. A file that was staged and then changed again is here twice.
    pub files: Vec<ChangedFile>,
    /// Whether there are more after those that are listed.
    pub more: bool,
    /// How many there are on all pages.
    pub total: usize,
    /// Opaque. Differs for another repository, branch, last commit or remote.
    pub version: String,
    /// For the scope `branch`: what it is compared with. Null if nothing fits.
    pub base: Option<String>,
    /// For the scope `branch`: other branches that could be the base, the latest first.
    pub bases: Vec<String>,
    /// The latest commits of the branch or the turn, newest first.
    pub commits: Vec<Commit>,
    pub more_commits: bool,
    /// The submodules that have uncommitted changes of their own, which `files` leaves out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dirty_submodules: Vec<String>,
    /// Where a push would go. Null without a branch, a commit or a remote.
    pub push: Option<PushTarget>,
    /// Why nothing can be committed, such as `a rebase is in progress` or `HEAD is detached`.
    pub commit_obstacle: Option<String>,
    /// Why `push` is null although the branch has a remote.
    pub push_obstacle: Option<String>,
    /// The last commit or push that was started from here in this repository.
    pub run: Option<GitRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Commit {
    /// Abbreviated.
    pub id: String,
    pub subject: String,
    pub author: String,
    pub pushed: bool,
}

/// The branch that `git push` goes to, as of the last fetch or push.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PushTarget {
    /// A remote's name, or its address.
    pub remote: String,
    /// Its name there, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Whether the remote has that branch.
    pub exists: bool,
    /// How many commits it lacks.
    pub unpushed: usize,
}

/// One file, in one area.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChangedFile {
    /// From the repository's folder.
    pub path: String,
    pub area: Area,
    pub change: Change,
    /// Its path before it was renamed.
    pub from: Option<String>,
    /// Lines added and removed. Null for an untracked, binary or huge file.
    pub added: Option<u32>,
    pub removed: Option<u32>,
    /// Opaque. Differs once the file in the work tree does.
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

    /// Its name in JSON and in an address.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Staged => "staged",
            Self::Changed => "changed",
            Self::Untracked => "untracked",
        }
    }
}

/// What happened to a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Change {
    Added,
    Modified,
    Deleted,
    Renamed,
    Conflicted,
}

/// A page of one file's changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Diff {
    /// The hunks of a unified diff.
    pub text: String,
    /// Stands for what `text` leaves out, such as a binary or huge file.
    pub summary: Option<String>,
    /// What has changed besides its lines, such as its mode.
    pub notes: Vec<String>,
    /// How many lines of the diff come before `text`.
    pub from: usize,
    /// The `from` of the next page, if there is one.
    pub next: Option<usize>,
    /// The file itself, and its neighbours in the list. None has line counts.
    pub file: Option<ChangedFile>,
    pub preceding: Option<ChangedFile>,
    pub following: Option<ChangedFile>,
    /// How many files come before it in the list.
    pub index: usize,
}
