//! Finds the pages that may have a text, without parsing the others.

use std::{io, iter};

use memchr::memmem::Finder;
use model::{Message, PageCursor};

use crate::{Transcript, backward::Backward, source::Source};

impl Transcript {
    /// The messages of some pages, newest first. No page that has `text` is left out. A page is
    /// empty if a long stretch of the transcript has had nothing, so that the caller can give up.
    pub fn pages_with(&self, text: &str) -> impl Iterator<Item = Vec<Message>> {
        // JSON may write any other character as an escape.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        let plain = text.split(|c| !is_plain(c)).max_by_key(|part| part.len());
        let (finder, source) = (Finder::new(plain.unwrap_or_default()), Source::open(self).ok());
        let mut end = source.as_ref().map_or(0, Source::len);
        iter::from_fn(move || {
            let source = source.as_ref().filter(|_| end > 0)?;
            let (start, messages) = self.last_page_with(source, &finder, end).ok()?;
            end = if start < end { start } else { 0 };
            Some(messages)
        })
    }

    /// Returns where the search goes on, and the page that ends with the last line that matches.
    fn last_page_with(
        &self,
        source: &Source,
        finder: &Finder,
        mut end: u64,
    ) -> io::Result<(u64, Vec<Message>)> {
        let mut lines = Backward::new(source, 0, end);
        while let Some((at, line)) = lines.next()? {
            if finder.find(&line).is_some() {
                let page = self.read(&PageCursor { before: Some(end), ..PageCursor::default() })?;
                return Ok((page.start.min(at), page.messages));
            }
            end = at;
        }
        Ok((lines.reached(), Vec::new()))
    }
}
