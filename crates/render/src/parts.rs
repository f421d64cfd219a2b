//! Small pieces of HTML that several views share.

use maud::{Markup, html};
use model::{Change, ChangedFile};

use crate::{Address, text::readable};

/// How many lines of a diff or a file are on one page.
pub const LINES_PER_PAGE: usize = 600;

pub fn note(words: &str) -> Markup {
    html! { p class="note" { (readable(words)) } }
}

pub fn warning(words: &str) -> Markup {
    html! { p class="refusal" role="status" { (readable(words)) } }
}

/// A clause from a refusal, as a sentence.
pub fn sentence(clause: &str) -> String {
    let (first, rest) = clause.split_at_checked(1).unwrap_or(("", clause));
    format!("{}{rest}.", first.to_uppercase())
}

/// A decorative icon, by its name in `style/icons.svg`.
pub fn icon(name: &str) -> Markup {
    html! { i class="icon" data-icon=(name) {} }
}

/// A block of code, with a button that copies it.
pub fn code_box(code: Markup) -> Markup {
    html! {
        div class="code" {
            button class="copy" aria-label="Copy code" {}
            pre tabindex="0" { code { (code) } }
        }
    }
}

/// A link that looks like an icon. Without an address, the link is dimmed.
pub fn tool(name: &str, icon_name: &str, to: Option<Address>) -> Markup {
    let icon = icon(icon_name);
    match to {
        Some(to) => html! { a class="tool" aria-label=(name) href=(to.url()) { (icon) } },
        None => {
            html! { a class="tool" aria-label=(name) role="link" aria-disabled="true" { (icon) } }
        }
    }
}

/// A row of links that look like buttons. A link without an address is left out, and so is an empty
/// row.
pub fn buttons<const N: usize>(links: [(&str, Option<Address>); N]) -> Markup {
    let links: Vec<_> = links.into_iter().filter_map(|(name, to)| Some((name, to?))).collect();
    html! {
        @if !links.is_empty() {
            p class="steps" {
                @for (name, to) in links { a class="button" href=(to.url()) { (readable(name)) } }
            }
        }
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

/// A file's name, with its folder and a `remark` in small print.
pub fn name(path: &str, remark: &str) -> Markup {
    let path = path.trim_end_matches('/');
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let details: Vec<&str> =
        [folder, remark].into_iter().filter(|detail| !detail.is_empty()).collect();
    html! { span { bdi { (readable(name)) } " " small { (readable(&details.join(" · "))) } } }
}

/// A changed file's name, with the kind of change and the counts of added and removed lines.
pub fn label(file: &ChangedFile) -> Markup {
    html! {
        (name(&file.path, &change(file.change, file.from.as_deref())))
        " " @if let Some(lines @ 1..) = file.added { ins { "+" (lines) } }
        " " @if let Some(lines @ 1..) = file.removed { del { "−" (lines) } }
    }
}

/// What happened to a file, in a word or a few. Empty if only its contents changed.
pub fn change(change: Change, from: Option<&str>) -> String {
    match (change, from) {
        (_, Some(from)) => format!("renamed from {from}"),
        (Change::Added, _) => "new".to_owned(),
        (Change::Deleted, _) => "deleted".to_owned(),
        (Change::Conflicted, _) => "conflict".to_owned(),
        (Change::Renamed, None) => "renamed".to_owned(),
        (Change::Modified, _) => String::new(),
    }
}
