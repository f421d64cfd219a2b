//! The pane and the folder that a text belongs to, which turn the paths in the text into links and
//! images.

use maud::{Markup, html};
use model::{
    PaneId,
    files::{mentioned_in, mentions},
};

use crate::{Address, colour::Budget, text::readable};

/// Where a text comes from. With the default context, paths stay plain text.
#[derive(Default)]
pub struct Context {
    /// The pane, and the folder that paths start from.
    place: Option<(PaneId, String)>,
    /// Whether the text is a file, and not a message.
    pub(crate) is_document: bool,
    pub(crate) budget: Budget,
}

impl Context {
    pub fn of_conversation(pane: &PaneId, folder: &str) -> Self {
        Self { place: Some((pane.clone(), folder.to_owned())), ..Self::default() }
    }

    pub(crate) fn of_document(pane: &PaneId, path: &str) -> Self {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        Self { is_document: true, ..Self::of_conversation(pane, folder) }
    }

    /// The address of the file that the text mentions as `path`.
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

    /// The address of the conversation of the subagent with this `id`.
    pub(crate) fn subagent(&self, id: &str) -> Option<Address> {
        Some(Address::of_subagent(&self.place.as_ref()?.0, id))
    }

    /// `words` as HTML, in which each path is a link.
    pub(crate) fn linked(&self, words: &str) -> Markup {
        let (mut links, mut end) = (Vec::new(), 0);
        for mention in mentions(words) {
            if let Some(address) = self.address(mention.path) {
                let url = Address { line: mention.line, ..address }.url();
                links.push((&words[end..mention.range.start], url, &words[mention.range.clone()]));
                end = mention.range.end;
            }
        }
        html! {
            @for (before, url, path) in links { (readable(before)) a href=(url) { (readable(path)) } }
            (readable(&words[end..]))
        }
    }
}
