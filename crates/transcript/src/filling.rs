//! Fills a page so that each call shows once, even if its start and its end are on two pages.

use std::io;

use crate::{Transcript, images::LineImages, kept_lines::KeptLines, page::Page, source::Source};

/// How far past a page the ends of its calls are looked for.
const AHEAD_BYTES: u64 = 2 * 1024 * 1024;

/// The last page in the bytes from `floor` to `end`, and the reader that has filled the page.
pub fn page<'a>(
    transcript: &'a Transcript,
    source: &'a Source,
    floor: u64,
    end: u64,
) -> io::Result<(Page, KeptLines<'a>)> {
    let fill = |mut page: Page, floor| {
        let mut lines = KeptLines::new(transcript, source, floor, end);
        while !page.is_full()
            && let Some((at, events)) = lines.next()?
        {
            page.add_line(at, events, LineImages::of(at, &lines.line));
        }
        io::Result::Ok((page, lines))
    };
    let is_past = end < source.len();
    let (page, lines) = fill(if is_past { Page::of_the_past() } else { Page::default() }, floor)?;
    if is_past && page.has_open_ends() {
        let mut page = Page::of_the_past();
        let mut later =
            KeptLines::new(transcript, source, end, source.len().min(end + AHEAD_BYTES));
        while let Some((_, events)) = later.next()?.filter(|(at, _)| *at >= end) {
            events.into_iter().for_each(|event| page.foresee(event));
        }
        return fill(page, floor);
    }
    // Codex may report the end of a command after its turn. The reader has that command already,
    // and must replace it.
    if !is_past && floor > 0 && matches!(transcript, Transcript::Codex(_)) && page.replaces_calls()
    {
        return fill(Page::default(), 0);
    }
    Ok((page, lines))
}
