//! One file's diff, under a bar that leads to its neighbours.

use model::{
    Area, Change, ChangedFile, Diff, FILES_PER_PAGE, Scope,
    files::{Side, is_image, is_markdown},
};

use super::{
    Address,
    changes::{diff_address, identity},
    colour::Budget,
    diff,
    escape::{exact, text},
    parts::{LINES_PER_PAGE, buttons, label, name, note, page_at, page_before, tool},
};

pub fn changed_file(address: &Address, diff: &Diff) -> String {
    let path = address.file.as_deref().unwrap_or_default();
    let neighbour =
        |file: &Option<ChangedFile>| file.as_ref().map(|file| diff_address(address, file));
    let list = page_at(&address.list(), diff.index - diff.index % FILES_PER_PAGE);
    let (title, identity) = match &diff.file {
        Some(file) => (label(file), identity(address, file)),
        None => (name(path, ""), String::new()),
    };
    let mut html = format!(
        r#"<div class="file-bar" {identity}>{}<p class="file">{title}</p>{}{}</div>"#,
        tool("All changed files", "back", Some(list.clone())),
        tool("Previous file", "up", neighbour(&diff.preceding)),
        tool("Next file", "down", neighbour(&diff.following)),
    );
    let (lines, next) = first_lines(diff);
    html += &about(address, diff, lines);
    html += &buttons([("Earlier lines", page_before(address, diff.from, LINES_PER_PAGE))]);
    match &diff.file {
        Some(file) if lines.is_empty() && is_image(path) && !file.version.is_empty() => {
            html += &images(address, file)
        }
        _ if lines.is_empty() => html.extend(diff.summary.as_deref().map(note)),
        file => {
            let has_context = file
                .as_ref()
                .is_some_and(|file| !matches!(file.change, Change::Added | Change::Deleted));
            let rows = diff::rows(lines, path, has_context.then_some(address), &Budget::default());
            html += &format!(r#"<div class="diff" data-path="{}">{rows}</div>"#, exact(path));
            html.extend(diff.summary.as_deref().filter(|_| file.is_none()).map(note));
        }
    }
    let (onward, following) = (next.map(|from| page_at(address, from)), neighbour(&diff.following));
    html + &match (onward, following) {
        (Some(onward), _) => buttons([("More lines", Some(onward))]),
        (_, Some(following)) => buttons([("On to the next file", Some(following))]),
        _ => buttons([("Back to the list", Some(list))]),
    }
}

/// As much of the diff as a page shows, and the `from` of the rest.
fn first_lines(diff: &Diff) -> (&str, Option<usize>) {
    let (mut count, mut end) = (0, 0);
    for line in diff.text.split_inclusive('\n') {
        if count == LINES_PER_PAGE {
            return (&diff.text[..end], Some(diff.from + count));
        }
        count += usize::from(!line.starts_with("@@ "));
        end += line.len();
    }
    (&diff.text, diff.next)
}

/// Says which diff this is, and what has changed besides lines.
fn about(address: &Address, diff: &Diff, lines: &str) -> String {
    let file = diff.file.as_ref();
    let which = match (address.comparison().scope, file.map(|file| file.area).or(address.area)) {
        (_, Some(Area::Untracked)) => "Untracked.",
        (Scope::Uncommitted, Some(Area::Staged)) => "Staged.",
        (Scope::Uncommitted, _) => "Not staged.",
        (Scope::Turn, _) => "Since the last commit before the turn.",
        (Scope::Branch, _) => "Since the branch's base.",
    };
    let notes = diff.notes.iter().map(String::as_str).chain([diff::changed_line_ends(lines)]);
    let notes: String = notes
        .filter(|note| !note.is_empty())
        .map(|note| format!(" <b>{}</b>", text(note)))
        .collect();
    let open = file.filter(|file| file.change != Change::Deleted).map(|file| {
        let words = if is_markdown(&file.path) { "Read it rendered" } else { "Open file" };
        format!("<a {}>{words}</a>", Address::of_file(&address.pane, &file.path).href())
    });
    format!(r#"<div class="file-header"><p>{which}{notes}</p>{}</div>"#, open.unwrap_or_default())
}

fn images(address: &Address, file: &ChangedFile) -> String {
    let address = diff_address(address, file);
    let sides = [(Side::Before, "Before", Change::Added), (Side::After, "After", Change::Deleted)];
    let figure = |(side, name, _)| {
        format!(
            "<figure><figcaption>{name}</figcaption>{}</figure>",
            address.image(Some(side), name)
        )
    };
    sides.into_iter().filter(|(.., absent)| file.change != *absent).map(figure).collect()
}
