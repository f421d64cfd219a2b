//! The list of changed files, and the choice among them for a commit.
//!
//! The page's script finds a file by `data-file`, which is its scope, area and path, and knows it
//! again by `data-version`.

use std::collections::{BTreeSet, HashSet};

use model::{
    Area, ChangedFile, Changes, Commit, FILES_PER_COMMIT_FORM, FILES_PER_PAGE, Scope, counted,
};

use super::{
    Address, View,
    escape::{exact, text},
    parts::{buttons, label, note, page_at, page_before, tool},
};

pub(super) fn identity(address: &Address, file: &ChangedFile) -> String {
    let key =
        format!("{} {} {}", address.comparison().scope.as_str(), file.area.as_str(), file.path);
    format!(r#"data-file="{}" data-version="{}""#, exact(&key), exact(&file.version))
}

pub(super) fn diff_address(address: &Address, file: &ChangedFile) -> Address {
    Address { file: Some(file.path.clone()), area: Some(file.area), ..address.list() }
}

/// The links to the three views.
pub(super) fn scopes(address: &Address) -> String {
    let link = |scope| {
        let name = match scope {
            Scope::Turn => "Last turn",
            Scope::Uncommitted => "Uncommitted",
            Scope::Branch => "Branch",
        };
        let href = Address { scope: Some(scope), ..address.list() }.href();
        format!(r#"<a {href} aria-current="{}">{name}</a>"#, address.scope == Some(scope))
    };
    format!(
        r#"<nav class="scopes" aria-label="Which changes">{}</nav>"#,
        Scope::ALL.map(link).concat()
    )
}

/// `uncommitted` is that scope's list, where `changes` are the last turn's.
pub fn changes(
    address: &Address,
    changes: &Changes,
    uncommitted: Option<&Changes>,
    may_act: bool,
) -> String {
    let Some(root) = &changes.root else {
        return note("This pane's folder is not in a git repository.");
    };
    let scope = address.comparison().scope;
    let (branch, root) = (text(changes.branch.as_deref().unwrap_or("No branch")), text(root));
    let mut html =
        scopes(address) + &format!(r#"<p class="branch"><b>{branch}</b> <bdi>{root}</bdi></p>"#);
    if let Some(obstacle) = &changes.commit_obstacle {
        html += &warning(&format!("Nothing can be committed from here: {obstacle}."));
    }
    if scope == Scope::Branch {
        html += &base(address, changes);
    }
    let is_paged = changes.more || address.from > 0;
    if is_paged && !changes.files.is_empty() {
        let (first, last) = (address.from + 1, address.from + changes.files.len());
        html += &note(&format!("Files {first} to {last} of {}", changes.total));
    }
    for files in changes.files.chunk_by(|a, b| a.area == b.area) {
        let heading = match files[0].area {
            Area::Staged => "Staged",
            Area::Changed => "Changed",
            Area::Untracked => "Untracked",
        };
        let rows: String = files.iter().map(|file| row(address, file)).collect();
        html += &format!(r#"<h4>{heading} · {}</h4><div class="files">{rows}</div>"#, files.len());
    }
    if changes.files.is_empty() {
        html += &note(match scope {
            Scope::Turn => "No changed file is known of the agent's last turn.",
            Scope::Branch if changes.base.is_some() => "Nothing differs from the base.",
            _ if !changes.dirty_submodules.is_empty() => "No file of its own has changed.",
            _ => "Nothing has changed since the last commit.",
        });
    }
    for path in &changes.dirty_submodules {
        html += &note(&format!(
            "The submodule {path} has uncommitted changes. A pane in that folder lists them."
        ));
    }
    html += &buttons([
        ("Earlier files", page_before(address, address.from, FILES_PER_PAGE)),
        ("More files", changes.more.then(|| page_at(address, address.from + changes.files.len()))),
    ]);
    let listed = paths(changes);
    let (own, others): (Vec<_>, Vec<_>) =
        paths(uncommitted.unwrap_or(changes)).into_iter().partition(|path| listed.contains(path));
    let rest = Address { scope: Some(Scope::Uncommitted), ..address.list() };
    html +=
        &buttons([("Other uncommitted files", (!others.is_empty() && !is_paged).then_some(rest))]);
    html += &commits(changes);
    if let Some(obstacle) = changes.push_obstacle.as_ref().filter(|_| scope == Scope::Branch) {
        html += &warning(&format!("{obstacle}."));
    }
    let can_commit = may_act && scope != Scope::Branch && changes.commit_obstacle.is_none();
    // A push is offered only under the commits that it would send.
    let unpushed = changes.push.as_ref().map_or(0, |push| push.unpushed);
    let branch = Address { scope: Some(Scope::Branch), ..address.list() };
    let commit = Address { view: View::Commit, ..address.list() };
    html + &buttons([
        (
            &format!("{} to push", counted(unpushed, "commit")),
            (unpushed > 0 && scope != Scope::Branch).then_some(branch),
        ),
        ("Commit…", (can_commit && !own.is_empty()).then_some(commit)),
    ])
}

fn warning(words: &str) -> String {
    format!(r#"<p class="refusal" role="status">{}</p>"#, text(words))
}

fn paths(changes: &Changes) -> HashSet<&str> {
    changes.files.iter().map(|file| file.path.as_str()).collect()
}

fn row(address: &Address, file: &ChangedFile) -> String {
    format!(
        r#"<div class="ticked"><a class="file" {}>{}</a><button class="tool seen" aria-label="Seen: {}" aria-pressed="false" {}><i class="icon" data-icon="done"></i></button></div>"#,
        diff_address(address, file).href(),
        label(file),
        exact(&file.path),
        identity(address, file),
    )
}

/// Names the base, and opens to offer others.
fn base(address: &Address, changes: &Changes) -> String {
    let link = |name: &String| {
        let href = Address { base: Some(name.clone()), ..address.list() }.href();
        format!(r#"<a class="file" {href}><span><bdi>{}</bdi></span></a>"#, text(name))
    };
    let others: String = changes.bases.iter().map(link).collect();
    let summary = match &changes.base {
        Some(base) => format!("Compared with <b>{}</b>", text(base)),
        None => "No base was found for this branch".to_owned(),
    };
    format!(
        r#"<details class="base"><summary><span>{summary}</span> <u>Change</u></summary><form action="{}"><input type="hidden" name="view" value="changes"><input type="hidden" name="scope" value="branch"><input class="field" name="base" aria-label="Base" placeholder="Branch, tag or HEAD~3" autocapitalize="none" autocorrect="off" required><button class="button">Compare</button></form><div class="files">{others}</div></details>"#,
        address.pane.page()
    )
}

fn commits(changes: &Changes) -> String {
    if changes.commits.is_empty() {
        return String::new();
    }
    let row = |commit: &Commit| {
        let is_marked = changes.push.is_some() && !commit.pushed;
        let mark = if is_marked { r#"<b class="tag">Not pushed</b>"# } else { "" };
        let [subject, id, author] =
            [&commit.subject, &commit.id, &commit.author].map(|part| text(part));
        format!(
            r#"<p class="file"><span><bdi>{subject}</bdi> <small>{id} · {author}</small></span> {mark}</p>"#
        )
    };
    let (latest, count) =
        (if changes.more_commits { "the latest " } else { "" }, changes.commits.len());
    let rows: String = changes.commits.iter().map(row).collect();
    format!(r#"<h4>Commits · {latest}{count}</h4><div class="files">{rows}</div>"#)
}

/// The check boxes of the commit form. Each one's value is the file's version, a colon and its path.
/// Only the `reviewed` paths start ticked, if there are such.
pub fn commit_choice(
    address: &Address,
    changes: &Changes,
    reviewed: Option<&BTreeSet<String>>,
) -> String {
    let back = Address { scope: Some(address.comparison().scope), ..address.list() };
    let mut html = format!(
        r#"<div class="file-bar">{}<p class="file"><span>Commit to <bdi>{}</bdi></span></p></div><div class="files">"#,
        tool("All changed files", "back", Some(back)),
        text(changes.branch.as_deref().unwrap_or_default()),
    );
    for file in &changes.files {
        html += &format!(
            r#"<label class="file"><input type="checkbox" name="files" value="{}:{}"{}>{}<b class="tag question" hidden>Changed since you looked</b></label>"#,
            exact(&file.version),
            exact(&file.path),
            if reviewed.is_none_or(|paths| paths.contains(&file.path)) { " checked" } else { "" },
            label(file),
        );
    }
    html += "</div>";
    html += &note("A file is committed whole. What is staged of the others stays staged.");
    let next = address.from + changes.files.len();
    if changes.more || address.from > 0 {
        let (first, total) = (address.from + 1, changes.total);
        html += &note(&format!(
            "Files {first} to {next} of {total}. A commit takes only those on one page."
        ));
    }
    html + &buttons([
        ("Earlier files", page_before(address, address.from, FILES_PER_COMMIT_FORM)),
        ("More files", changes.more.then(|| page_at(address, next))),
    ])
}
