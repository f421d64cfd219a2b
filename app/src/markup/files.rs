//! A folder of a repository, and one file.

use model::{
    FILES_PER_PAGE,
    files::{Content, File, Folder, is_markdown},
};

use super::{
    Address, Context,
    colour::{Budget, Highlighter},
    escape::exact,
    markdown,
    parts::{LINES_PER_PAGE, buttons, name, note, page_at, page_before, tool},
};

/// A bar with the name of `path`, and the way to the folder that it is in.
pub(super) fn bar(address: &Address, path: &str) -> String {
    if path.is_empty() {
        return String::new();
    }
    let above =
        path.trim_end_matches('/').rsplit_once('/').filter(|_| !path.starts_with(['/', '~']));
    let above = above.map(|(folder, _)| format!("{folder}/")).unwrap_or_default();
    let up = tool("Up one folder", "back", Some(Address::of_file(&address.pane, &above)));
    format!(r#"<div class="file-bar">{up}<p class="file">{}</p></div>"#, name(path, ""))
}

pub fn folder(address: &Address, folder: &Folder) -> String {
    let row = |path: &String| {
        let icon =
            if path.ends_with('/') { r#"<i class="icon" data-icon="folder"></i>"# } else { "" };
        let shown = path.strip_prefix(&format!("{}/", folder.path)).filter(|_| !folder.elsewhere);
        let href = Address::of_file(&address.pane, path).href();
        format!(r#"<a class="file" {href}>{icon}{}</a>"#, name(shown.unwrap_or(path), ""))
    };
    let remark = match (folder.elsewhere, folder.entries.is_empty()) {
        (true, _) => note("It is not there, but these files have that name."),
        (_, true) => note("There are no files here."),
        _ => String::new(),
    };
    let rows: String = folder.entries.iter().map(row).collect();
    let pages = buttons([
        ("Earlier files", page_before(address, address.from, FILES_PER_PAGE)),
        ("More files", folder.more.then(|| page_at(address, address.from + folder.entries.len()))),
    ]);
    format!(
        r#"{}{remark}<div class="files listing">{rows}</div>{pages}"#,
        bar(address, &folder.path)
    )
}

/// `from` is how many lines of the file were skipped.
pub fn file(address: &Address, file: &File, from: usize) -> String {
    let here = Address::of_file(&address.pane, &file.path);
    let size = file.size.div_ceil(1024);
    bar(address, &file.path)
        + &match &file.content {
            Content::Binary => note(&format!("A binary file of {size} KiB, which can't be shown.")),
            Content::Image { .. } => format!("<figure>{}</figure>", here.image(None, &file.path)),
            Content::Text { text, .. } if text.is_empty() => note("There are no lines here."),
            Content::Text { text, next }
                if is_markdown(&file.path) && address.line.is_none() && from == 0 =>
            {
                let source = Address { line: Some(1), ..here.clone() }.href();
                let cut = next.map(|_| {
                    note(&format!("It has {size} KiB, and is cut here. Its source has the rest."))
                });
                format!(
                    r#"<div class="file-header"><p></p><a {source}>Source, to comment on</a></div><div class="prose document">{}</div>{}"#,
                    markdown::html(text, &Context::of_document(&address.pane, &file.path)),
                    cut.unwrap_or_default()
                )
            }
            Content::Text { text, next } => lines(&here, &file.path, text, from, *next),
        }
}

fn lines(address: &Address, path: &str, text: &str, from: usize, next: Option<usize>) -> String {
    let budget = Budget::default();
    let mut highlighter = Highlighter::new(path, &budget);
    let row = |(index, line): (usize, &str)| {
        format!(
            r#"<div class="same" data-n="{}">{}</div>"#,
            from + index + 1,
            highlighter.line(line, &[])
        )
    };
    let rows: String = text.lines().take(LINES_PER_PAGE).enumerate().map(row).collect();
    let next = text.lines().nth(LINES_PER_PAGE).map(|_| from + LINES_PER_PAGE).or(next);
    let cut = next.map(|_| {
        note(if text.contains('\n') { "The file goes on." } else { "This line is cut here." })
    });
    format!(
        r#"{}<div class="diff" data-path="{}">{rows}</div>{}{}"#,
        buttons([("Earlier lines", page_before(address, from, LINES_PER_PAGE))]),
        exact(path),
        cut.unwrap_or_default(),
        buttons([("More lines", next.map(|from| page_at(address, from)))]),
    )
}
