//! As much of a conversation as a page has, in HTML that the server rendered.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A message's place in the transcript, a hash of its HTML, and that HTML.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Piece(pub u64, pub u32, pub Arc<str>);

/// A [`model::Conversation`], rendered. HTML that is empty stands for nothing.
#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Chat {
    /// A hash of the answer that this came in.
    pub stamp: u32,
    pub id: String,
    pub start: u64,
    pub resume: u64,
    pub pieces: Vec<Piece>,
    pub unavailable: String,
    pub first_message: String,
}

impl Chat {
    /// Takes in what was asked for since [`Self::resume`]. If it does not join on, it is all there is.
    pub fn catch_up(&mut self, mut news: Self) {
        if news.id == self.id && news.start <= self.resume {
            self.pieces.retain(|piece| piece.0 < news.start);
            self.pieces.append(&mut news.pieces);
            news.pieces = std::mem::take(&mut self.pieces);
            news.start = news.start.min(self.start);
        }
        *self = news;
    }

    /// Takes in the page that was asked for `before` that place.
    pub fn extend_back(&mut self, before: u64, mut older: Self) {
        if older.id == self.id && before == self.start {
            older.pieces.append(&mut self.pieces);
            (self.pieces, self.start) = (older.pieces, older.start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chat(id: &str, start: u64, resume: u64, places: &[u64]) -> Chat {
        let pieces = places.iter().map(|&at| Piece(at, 0, "".into())).collect();
        Chat { id: id.into(), start, resume, pieces, ..Chat::default() }
    }

    #[test]
    fn news_joins_on_unless_there_is_a_gap_or_another_conversation() {
        let after = |news| {
            let mut shown = chat("a", 10, 20, &[10, 20]);
            shown.catch_up(news);
            (shown.start, shown.pieces.iter().map(|piece| piece.0).collect::<Vec<_>>())
        };
        assert_eq!(after(chat("a", 20, 40, &[30])), (10, vec![10, 30]));
        assert_eq!(after(chat("a", 90, 99, &[90])), (90, vec![90]));
        assert_eq!(after(chat("b", 15, 40, &[30])), (15, vec![30]));
    }
}
