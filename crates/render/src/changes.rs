//! The list of changed files, and the choice among them for a commit.
//!
//! The page's script finds a file by `data-file`, which holds the file's scope, area and path. The
//! script compares `data-version` to tell whether the file has changed since it was seen.

use std::collections::{BTreeSet, HashSet};

use maud::{Markup, html};
use model::{
    Accuracy, Area, ChangedFile, Changes, FILES_PER_COMMIT_FORM, FILES_PER_PAGE, Scope, counted,
};

use crate::{
    Address, View,
    parts::{buttons, icon, label, note, page_at, page_before, tool, warning},
    text::{exact, readable},
    turn,
};

/// The value of a file's `data-file` attribute.
pub fn file_key(address: &Address, file: &ChangedFile) -> Markup {
    let scope = address.comparison().scope;
    html! { (scope.as_str()) " " (file.area.as_str()) " " (exact(&file.path)) }
}

pub fn diff_address(address: &Address, file: &ChangedFile) -> Address {
    Address { file: Some(file.path.clone()), area: Some(file.area), ..address.list() }
}

/// The links to the three scopes.
pub fn scopes(address: &Address) -> Markup {
    let name = |scope| match scope {
        Scope::Turn => "Last turn",
        Scope::Uncommitted => "Uncommitted",
        Scope::Branch => "Branch",
    };
    html! {
        nav class="scopes" aria-label="Which changes" {
            @for scope in Scope::ALL {
                @let list = address.in_scope(scope);
                a href=(list.url()) aria-current=(address.scope == Some(scope)) { (name(scope)) }
            }
        }
    }
}

/// The list of changed files. When `changes` are those of the last turn, `uncommitted` has all the
/// uncommitted changes too.
pub fn changes(
    address: &Address,
    changes: &Changes,
    uncommitted: Option<&Changes>,
    may_act: bool,
) -> Markup {
    let Some(root) = &changes.root else {
        return note("This pane's folder is not in a git repository.");
    };
    let scope = address.comparison().scope;
    let listed = paths(changes);
    let uncommitted = paths(uncommitted.unwrap_or(changes));
    let rest = address.in_scope(Scope::Uncommitted);
    let rest = (!uncommitted.is_subset(&listed) && !is_paged(address, changes)).then_some(rest);
    // A push is offered only under the commits that it would send, so this button leads there.
    let unpushed = changes.push.as_ref().map_or(0, |push| push.unpushed);
    let branch = address.in_scope(Scope::Branch);
    let branch = (unpushed > 0 && scope != Scope::Branch).then_some(branch);
    let can_commit = may_act && scope != Scope::Branch && changes.commit_obstacle.is_none();
    let commit = Address { view: View::Commit, ..address.list() };
    let commit = (can_commit && !uncommitted.is_empty()).then_some(commit);
    // No scope is marked for an earlier turn, so that "Last turn" leads back.
    let is_earlier =
        address.turn.is_some() && changes.turn.as_ref().is_some_and(|turn| turn.later_turns > 0);
    html! {
        (scopes(&Address { scope: address.scope.filter(|_| !is_earlier), ..address.list() }))
        p class="branch" {
            b { (readable(changes.branch.as_deref().unwrap_or("No branch"))) }
            " " bdi { (readable(root)) }
        }
        @if let Some(obstacle) = &changes.commit_obstacle {
            (warning(&format!("Nothing can be committed from here: {obstacle}.")))
        }
        @if scope == Scope::Branch { (base(address, changes)) }
        (turn::about(address, changes))
        (files(address, changes))
        @if may_act { (turn::undo_buttons(address, changes)) }
        (buttons([("Other uncommitted files", rest)]))
        (commits(changes))
        @if let Some(obstacle) = changes.push_obstacle.as_ref().filter(|_| scope == Scope::Branch) {
            (warning(&format!("{obstacle}.")))
        }
        (buttons([(&format!("{} to push", counted(unpushed, "commit")), branch), ("Commit…", commit)]))
        (turn::others(address, changes))
    }
}

/// One page of files under a heading for each area, with the links to the other pages.
fn files(address: &Address, changes: &Changes) -> Markup {
    let next = address.from + changes.files.len();
    // A diff stays with its turn, also once another turn has followed.
    let turn = changes.turn.as_ref().and_then(|turn| turn.id.clone());
    let of_rows = Address { turn, ..address.list() };
    let is_turn = address.comparison().scope == Scope::Turn;
    let heading = |area| match area {
        Area::Staged => "Staged",
        Area::Changed => "Changed",
        Area::Untracked => "Untracked",
    };
    let why_empty = match address.comparison().scope {
        Scope::Turn => match &changes.turn {
            Some(turn) if turn.accuracy == Accuracy::Exact && turn.notes.is_empty() => {
                if turn.is_under_way {
                    "The turn has changed no file yet."
                } else {
                    "The turn changed no file."
                }
            }
            _ => "No changed file is known of the agent's last turn.",
        },
        Scope::Branch if changes.base.is_some() => "Nothing differs from the base.",
        _ if !changes.dirty_submodules.is_empty() => "No file of its own has changed.",
        _ => "Nothing has changed since the last commit.",
    };
    html! {
        @if changes.files.is_empty() {
            (note(why_empty))
        } @else if is_paged(address, changes) {
            (note(&format!("Files {} to {next} of {}", address.from + 1, changes.total)))
        }
        @for files in changes.files.chunk_by(|a, b| is_turn || a.area == b.area) {
            h4 { (if is_turn { "Files" } else { heading(files[0].area) }) " · " (files.len()) }
            div class="files" { @for file in files { (row(&of_rows, file)) } }
        }
        @for path in &changes.dirty_submodules {
            (note(&format!(
                "The submodule {path} has uncommitted changes. A pane in that folder lists them."
            )))
        }
        (pages(address, changes, FILES_PER_PAGE))
    }
}

fn is_paged(address: &Address, changes: &Changes) -> bool {
    changes.more || address.from > 0
}

/// The links to the previous page and the next, where a page has `size` files.
fn pages(address: &Address, changes: &Changes, size: usize) -> Markup {
    buttons([
        ("Earlier files", page_before(address, address.from, size)),
        ("More files", changes.more.then(|| page_at(address, address.from + changes.files.len()))),
    ])
}

fn paths(changes: &Changes) -> HashSet<&str> {
    changes.files.iter().map(|file| file.path.as_str()).collect()
}

fn row(address: &Address, file: &ChangedFile) -> Markup {
    html! {
        div class="ticked" {
            a class="file" href=(diff_address(address, file).url()) { (label(file)) }
            button class="tool seen" aria-label={ "Seen: " (exact(&file.path)) } aria-pressed="false"
                data-file=(file_key(address, file)) data-version=(exact(&file.version))
            { (icon("done")) }
        }
    }
}

/// Names the base that the branch is compared with, and opens to offer other bases.
fn base(address: &Address, changes: &Changes) -> Markup {
    html! {
        details class="base" {
            summary {
                span {
                    @match &changes.base {
                        Some(base) => { "Compared with " b { (readable(base)) } }
                        None => { "No base was found for this branch" }
                    }
                }
                " " u { "Change" }
            }
            form action=(address.pane.page()) {
                input type="hidden" name="view" value="changes";
                input type="hidden" name="scope" value="branch";
                input class="field" name="base" aria-label="Base" placeholder="Branch, tag or HEAD~3"
                    autocapitalize="none" autocorrect="off" required;
                button class="button" { "Compare" }
            }
            div class="files" {
                @for name in &changes.bases {
                    @let list = Address { base: Some(name.clone()), ..address.list() };
                    a class="file" href=(list.url()) { span { bdi { (readable(name)) } } }
                }
            }
        }
    }
}

fn commits(changes: &Changes) -> Markup {
    if changes.commits.is_empty() {
        return Markup::default();
    }
    html! {
        h4 { "Commits · " @if changes.more_commits { "the latest " } (changes.commits.len()) }
        div class="files" {
            @for commit in &changes.commits {
                p class="file" {
                    span {
                        bdi { (readable(&commit.subject)) } " "
                        small { (readable(&commit.id)) " · " (readable(&commit.author)) }
                    }
                    " "
                    @if changes.push.is_some() && !commit.pushed { b class="tag" { "Not pushed" } }
                }
            }
        }
    }
}

/// The check boxes of the commit form. A box's value is the file's version, a colon and the file's
/// path. The files in `of_last_turn` are marked.
pub fn commit_choice(
    address: &Address,
    changes: &Changes,
    of_last_turn: &BTreeSet<String>,
) -> Markup {
    let back = Address { scope: Some(address.comparison().scope), ..address.list() };
    let branch = changes.branch.as_deref().unwrap_or_default();
    let (first, last, total) =
        (address.from + 1, address.from + changes.files.len(), changes.total);
    html! {
        div class="file-bar" {
            (tool("All changed files", "back", Some(back)))
            p class="file" { span { "Commit to " bdi { (readable(branch)) } } }
        }
        div class="files" {
            label class="file all" { input type="checkbox" checked; span { "Select all" } }
            @for file in &changes.files {
                label class="file" {
                    input type="checkbox" name="files"
                        value={ (exact(&file.version)) ":" (exact(&file.path)) }
                        checked;
                    (label(file))
                    @if of_last_turn.contains(&file.path) { b class="tag" { "Last turn" } }
                    b class="tag question" hidden { "Changed since you looked" }
                }
            }
        }
        (note("A file is committed whole. What is staged of the others stays staged."))
        @if is_paged(address, changes) {
            (note(&format!(
                "Files {first} to {last} of {total}. A commit takes only those on one page."
            )))
        }
        (pages(address, changes, FILES_PER_COMMIT_FORM))
    }
}
