//! What the views of a repository have in common.

use model::{Change, ChangedFile};

use super::{Address, escape::text};

/// How many lines of a diff or a file are on one page.
pub const LINES_PER_PAGE: usize = 600;

pub fn note(words: &str) -> String {
    format!(r#"<p class="note">{}</p>"#, text(words))
}

/// An icon that leads somewhere, or is dimmed.
pub fn tool(name: &str, icon: &str, to: Option<Address>) -> String {
    let link = to.map_or(r#"role="link" aria-disabled="true""#.to_owned(), |to| to.href());
    format!(
        r#"<a class="tool" aria-label="{name}" {link}><i class="icon" data-icon="{icon}"></i></a>"#
    )
}

/// A row of links that look like buttons. It is empty if none leads anywhere.
pub fn buttons<const N: usize>(links: [(&str, Option<Address>); N]) -> String {
    let button = |(name, to): (&str, Option<Address>)| {
        Some(format!(r#"<a class="button" {}>{}</a>"#, to?.href(), text(name)))
    };
    match links.into_iter().filter_map(button).collect::<String>() {
        links if links.is_empty() => links,
        links => format!(r#"<p class="steps">{links}</p>"#),
    }
}

/// The address of the page that starts at `from`.
pub fn page_at(address: &Address, from: usize) -> Address {
    Address { from, line: None, ..address.clone() }
}

/// The address of the page before the one that starts at `from`.
pub fn page_before(address: &Address, from: usize, size: usize) -> Option<Address> {
    (from > 0).then(|| page_at(address, from.saturating_sub(size)))
}

/// A file's name, above its folder and a `remark`.
pub fn name(path: &str, remark: &str) -> String {
    let path = path.trim_end_matches('/');
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let details: Vec<&str> =
        [folder, remark].into_iter().filter(|detail| !detail.is_empty()).collect();
    format!("<span><bdi>{}</bdi> <small>{}</small></span>", text(name), text(&details.join(" · ")))
}

/// The same, with what happened to it.
pub fn label(file: &ChangedFile) -> String {
    let change = match (file.change, &file.from) {
        (_, Some(from)) => format!("renamed from {from}"),
        (Change::Added, _) => "new".to_owned(),
        (Change::Deleted, _) => "deleted".to_owned(),
        (Change::Conflicted, _) => "conflict".to_owned(),
        (Change::Modified | Change::Renamed, _) => String::new(),
    };
    let count = |tag: &str, sign: char, lines: Option<u32>| match lines {
        Some(lines @ 1..) => format!("<{tag}>{sign}{lines}</{tag}>"),
        _ => String::new(),
    };
    format!(
        "{} {} {}",
        name(&file.path, &change),
        count("ins", '+', file.added),
        count("del", '−', file.removed)
    )
}
