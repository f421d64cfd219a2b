//! The part of a conversation that a page has loaded, in HTML that the server rendered.

use std::sync::Arc;

use model::steps::Step;
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct RenderedMessage {
    /// The message's place in the transcript.
    pub at: u64,
    /// The hash of `html`, which changes when a tool call gets its result.
    pub hash: u32,
    pub html: Arc<str>,
    /// Set for a tool call that is folded into a run.
    pub step: Option<Step>,
}

/// A [`model::Conversation`] with its text as HTML. That type describes the fields that both have.
#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct RenderedConversation {
    /// The hash of the last response, or 0 until there has been a response.
    pub hash: u32,
    pub id: String,
    pub start: u64,
    pub resume: u64,
    pub messages: Vec<RenderedMessage>,
    /// `unavailable` and `first_message` are remarks in HTML, and are empty when there is nothing
    /// to say.
    pub unavailable: String,
    pub first_message: String,
    /// The to-do list and the subagents in HTML, in one line and in full. Both are empty when the
    /// last turn has neither.
    pub inside_heading: String,
    pub inside: String,
    /// The last turn's receipt in HTML. Empty while a turn is under way.
    pub receipt: String,
}

impl RenderedConversation {
    /// Adds what was read since [`Self::resume`]. If there is a gap, or the conversation is
    /// another, `newer` replaces all the messages.
    pub fn append(&mut self, mut newer: Self) {
        if newer.id == self.id && newer.start <= self.resume {
            self.messages.retain(|message| message.at < newer.start);
            self.messages.append(&mut newer.messages);
            newer.messages = std::mem::take(&mut self.messages);
            newer.start = newer.start.min(self.start);
        }
        *self = newer;
    }

    /// Adds an older page, which was read up to the place `before`.
    pub fn prepend(&mut self, before: u64, mut older: Self) {
        if older.id == self.id && before == self.start {
            older.messages.append(&mut self.messages);
            (self.messages, self.start) = (older.messages, older.start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(id: &str, start: u64, resume: u64, places: &[u64]) -> RenderedConversation {
        let message = |&at| RenderedMessage { at, hash: 0, html: "".into(), step: None };
        let messages = places.iter().map(message).collect();
        RenderedConversation { id: id.into(), start, resume, messages, ..Default::default() }
    }

    #[test]
    fn a_newer_page_joins_on_unless_there_is_a_gap_or_another_conversation() {
        let after = |newer| {
            let mut shown = page("a", 10, 20, &[10, 20]);
            shown.append(newer);
            (shown.start, shown.messages.iter().map(|message| message.at).collect::<Vec<_>>())
        };
        assert_eq!(after(page("a", 20, 40, &[30])), (10, vec![10, 30]));
        assert_eq!(after(page("a", 90, 99, &[90])), (90, vec![90]));
        assert_eq!(after(page("b", 15, 40, &[30])), (15, vec![30]));
    }
}
