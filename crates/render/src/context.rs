//! The pane and the folder that a text belongs to, which turn the paths in the text into links and
//! images.

use maud::{Markup, html};
use model::{
    Conversation, ConversationImage, Pane, PaneId, Status,
    files::{mentioned_in, mentions},
    view::Address,
};

use crate::{colour::Budget, text::readable};

/// Where a text comes from. With the default context, paths stay plain text.
#[derive(Default)]
pub struct Context {
    /// The pane, and the folder that paths start from.
    pub(crate) place: Option<(PaneId, String)>,
    /// The file that the text is, if it is not a message.
    pub(crate) document: Option<Address>,
    /// Whether headings get ids. Only one text on a page may have them.
    pub(crate) has_anchors: bool,
    /// While the pane waits for an answer, the command, diff or plan that its prompt shows.
    pub(crate) prompt: Option<String>,
    /// The conversation that a message's images are in.
    pub(crate) images: Option<ConversationImage>,
    pub(crate) budget: Budget,
}

impl Context {
    /// For the messages of `conversation`, which is that of the pane's agent or of its `subagent`.
    pub fn of_conversation(
        pane: &Pane,
        conversation: &Conversation,
        subagent: Option<&str>,
    ) -> Self {
        let detail = pane.prompt.as_ref().and_then(|prompt| prompt.detail.clone());
        let is_waiting = pane.status == Status::Waiting && subagent.is_none();
        let (conversation, subagent) = (conversation.id.clone(), subagent.map(Into::into));
        Self {
            prompt: is_waiting.then(|| detail.unwrap_or_default()),
            images: Some(ConversationImage { conversation, subagent, image: String::new() }),
            ..Self::in_folder(&pane.id, &pane.path)
        }
    }

    pub(crate) fn in_folder(pane: &PaneId, folder: &str) -> Self {
        Self { place: Some((pane.clone(), folder.to_owned())), ..Self::default() }
    }

    pub(crate) fn of_document(pane: &PaneId, path: &str) -> Self {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        Self { document: Some(Address::of_file(pane, path)), ..Self::in_folder(pane, folder) }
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

    /// Where the conversation's image with this `id` is loaded from.
    pub(crate) fn image_url(&self, id: &str) -> Option<String> {
        let image = ConversationImage { image: id.to_owned(), ..self.images.clone()? };
        Some(image.url(&self.place.as_ref()?.0))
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
