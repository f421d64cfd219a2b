//! A folder of a repository, and one file.

use maud::{Markup, html};
use model::{
    FILES_PER_PAGE,
    files::{Content, File, Folder, is_markdown},
};

use crate::{
    Address, Context,
    colour::{Budget, Highlighter},
    markdown,
    parts::{LINES_PER_PAGE, buttons, icon, name, note, page_at, page_before, tool},
    text::exact,
};

/// A bar with the name of `path`, and a link to the folder above it.
pub fn bar(address: &Address, path: &str) -> Markup {
    if path.is_empty() {
        return Markup::default();
    }
    let above =
        path.trim_end_matches('/').rsplit_once('/').filter(|_| !path.starts_with(['/', '~']));
    let above = above.map(|(folder, _)| format!("{folder}/")).unwrap_or_default();
    html! {
        div class="file-bar" {
            (tool("Up one folder", "back", Some(Address::of_file(&address.pane, &above))))
            p class="file" { (name(path, "")) }
        }
    }
}

pub fn folder(address: &Address, folder: &Folder) -> Markup {
    let (prefix, next) = (format!("{}/", folder.path), address.from + folder.entries.len());
    html! {
        (bar(address, &folder.path))
        @if folder.elsewhere {
            (note("It is not there, but these files have that name."))
        } @else if folder.entries.is_empty() {
            (note("There are no files here."))
        }
        div class="files listing" {
            @for path in &folder.entries {
                @let shown = path.strip_prefix(&prefix).filter(|_| !folder.elsewhere);
                a class="file" href=(Address::of_file(&address.pane, path).url()) {
                    @if path.ends_with('/') { (icon("folder")) }
                    (name(shown.unwrap_or(path), ""))
                }
            }
        }
        (buttons([
            ("Earlier files", page_before(address, address.from, FILES_PER_PAGE)),
            ("More files", folder.more.then(|| page_at(address, next))),
        ]))
    }
}

/// `from` is how many lines of the file were skipped.
pub fn file(address: &Address, file: &File, from: usize) -> Markup {
    let here = Address::of_file(&address.pane, &file.path);
    let size = file.size.div_ceil(1024);
    let is_document = is_markdown(&file.path) && address.line.is_none() && from == 0;
    let content = match &file.content {
        Content::Binary => note(&format!("A binary file of {size} KiB, which can't be shown.")),
        Content::Image { .. } => html! { figure { (here.image(None, &file.path)) } },
        Content::Text { text, .. } if text.is_empty() => note("There are no lines here."),
        Content::Text { text, next } if is_document => html! {
            @let source = Address { line: Some(1), ..here };
            div class="file-header" { p {} a href=(source.url()) { "Source, to comment on" } }
            div class="prose document" {
                (markdown::html(text, &Context::of_document(&address.pane, &file.path)))
            }
            @if next.is_some() {
                (note(&format!("It has {size} KiB, and is cut here. Its source has the rest.")))
            }
        },
        Content::Text { text, next } => lines(&here, &file.path, text, from, *next),
    };
    html! { (bar(address, &file.path)) (content) }
}

fn lines(address: &Address, path: &str, text: &str, from: usize, next: Option<usize>) -> Markup {
    let budget = Budget::default();
    let mut highlighter = Highlighter::new(path, &budget);
    let next = text.lines().nth(LINES_PER_PAGE).map(|_| from + LINES_PER_PAGE).or(next);
    html! {
        (buttons([("Earlier lines", page_before(address, from, LINES_PER_PAGE))]))
        div class="diff" data-path=(exact(path)) {
            @for (index, line) in text.lines().take(LINES_PER_PAGE).enumerate() {
                div class="same" data-n=(from + index + 1) { (highlighter.line(line, &[])) }
            }
        }
        @if next.is_some() {
            (note(if text.contains('\n') { "The file goes on." } else { "This line is cut here." }))
        }
        (buttons([("More lines", next.map(|from| page_at(address, from)))]))
    }
}
