//! The list of changed files, and one file's diff. A button's `data-open` is the [`file_key`] of
//! the file that it opens, or empty for the list.

use model::{Area, Change, ChangedFile, Changes, Diff};

use crate::{
    diff,
    escape::{exact, text},
};

pub fn file_key(file: &ChangedFile) -> String {
    format!("{:?}:{}", file.area, file.path)
}

pub fn changes(changes: &Changes) -> String {
    let Some(root) = &changes.root else {
        return r#"<p class="note">This pane's folder is not in a git repository.</p>"#.to_owned();
    };
    let (branch, root) = (text(changes.branch.as_deref().unwrap_or("No branch")), text(root));
    let mut html = format!(r#"<p class="branch"><b>{branch}</b> <bdi>{root}</bdi></p>"#);
    for files in changes.files.chunk_by(|a, b| a.area == b.area) {
        html +=
            &format!(r#"<h4>{} · {}</h4><div class="files">"#, heading(files[0].area), files.len());
        for file in files {
            let key = exact(&file_key(file));
            html += &format!(r#"<button class="file" data-open="{key}">{}</button>"#, label(file));
        }
        html += "</div>";
    }
    html + match (changes.files.is_empty(), changes.more) {
        (true, _) => r#"<p class="note">Nothing has changed since the last commit.</p>"#,
        (_, true) => r#"<p class="note">More files have changed than can be listed.</p>"#,
        _ => "",
    }
}

/// The diff of `changes.files[index]`, under a bar that leads to its neighbours.
pub fn changed_file(changes: &Changes, index: usize, diff: &Diff) -> String {
    let button = |name: &str, icon: &str, key: Option<String>| {
        let target = key.map_or("disabled".into(), |key| format!(r#"data-open="{}""#, exact(&key)));
        format!(
            r#"<button class="tool" aria-label="{name}" {target}><i class="icon" data-icon="{icon}"></i></button>"#
        )
    };
    let key = |index: Option<usize>| changes.files.get(index?).map(file_key);
    let bar = [
        button("All changed files", "back", Some(String::new())),
        format!(r#"<p class="file">{}</p>"#, label(&changes.files[index])),
        button("Previous file", "up", key(index.checked_sub(1))),
        button("Next file", "down", key(Some(index + 1))),
    ];
    let rows = if diff.text.is_empty() { String::new() } else { diff::html(&diff.text) };
    let summary = diff.summary.iter().map(|it| format!(r#"<p class="note">{}</p>"#, text(it)));
    format!(r#"<div class="file-bar">{}</div>{rows}{}"#, bar.concat(), summary.collect::<String>())
}

fn heading(area: Area) -> &'static str {
    match area {
        Area::Staged => "Staged",
        Area::Changed => "Changed",
        Area::Untracked => "Untracked",
    }
}

fn label(file: &ChangedFile) -> String {
    let path = file.path.trim_end_matches('/');
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let change = match (file.change, &file.from) {
        (_, Some(from)) => format!("renamed from {from}"),
        (Change::Added, _) => "new".to_owned(),
        (Change::Deleted, _) => "deleted".to_owned(),
        (Change::Conflicted, _) => "conflict".to_owned(),
        (Change::Modified | Change::Renamed, _) => String::new(),
    };
    let details: Vec<&str> = [folder, &change].into_iter().filter(|it| !it.is_empty()).collect();
    let count = |tag: &str, sign: char, lines: Option<u32>| match lines {
        Some(lines @ 1..) => format!("<{tag}>{sign}{lines}</{tag}>"),
        _ => String::new(),
    };
    format!(
        "<span><bdi>{}</bdi> <small>{}</small></span> {} {}",
        text(name),
        text(&details.join(" · ")),
        count("ins", '+', file.added),
        count("del", '−', file.removed),
    )
}
