//! Where a text stands, which is what turns the paths in it into links and images.

use model::{
    PaneId,
    files::{mentioned_in, mentions},
};

use super::{Address, colour::Budget, escape::text};

/// The default makes no links.
#[derive(Default)]
pub struct Context {
    /// The pane, and the folder that paths start from.
    place: Option<(PaneId, String)>,
    /// Whether the text is a file, and not a message.
    pub(super) is_document: bool,
    pub(super) budget: Budget,
}

impl Context {
    pub fn of_conversation(pane: &PaneId, folder: &str) -> Self {
        Self { place: Some((pane.clone(), folder.to_owned())), ..Self::default() }
    }

    pub(super) fn of_document(pane: &PaneId, path: &str) -> Self {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        Self { is_document: true, ..Self::of_conversation(pane, folder) }
    }

    /// Where the file that is mentioned as `path` is shown.
    pub fn address(&self, path: &str) -> Option<Address> {
        let (pane, folder) = self.place.as_ref()?;
        let (whole, mut parts) = (mentioned_in(folder, path), Vec::new());
        for part in whole.split('/') {
            match part {
                "." => {}
                ".." => _ = parts.pop()?,
                name => parts.push(name),
            }
        }
        Some(Address::of_file(pane, &parts.join("/")))
    }

    /// `words` as HTML, in which each path is a link.
    pub(super) fn linked(&self, words: &str) -> String {
        let (mut html, mut end) = (String::new(), 0);
        for mention in mentions(words) {
            if let Some(address) = self.address(mention.path) {
                let href = Address { line: mention.line, ..address }.href();
                let (before, path) =
                    (&words[end..mention.range.start], &words[mention.range.clone()]);
                html += &format!("{}<a {href}>{}</a>", text(before), text(path));
                end = mention.range.end;
            }
        }
        html + &text(&words[end..])
    }
}
