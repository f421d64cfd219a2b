//! Finds the words that differ between a removed line and the one that replaces it.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::colour::LONGEST_LINE;

/// The byte ranges that differ, in the old line and in the new line. Both lists are empty if the
/// lines have too little in common to compare.
pub fn changed(old: &str, new: &str) -> [Vec<Range<usize>>; 2] {
    let mut changed: [Vec<Range<usize>>; 2] = Default::default();
    if old.len().max(new.len()) > LONGEST_LINE {
        return changed;
    }
    let words = [old, new].map(split);
    let offset =
        |side: usize, word: usize| words[side][..word].iter().map(|earlier| earlier.len()).sum();
    let mut kept = 0;
    for step in capture_diff_slices(Algorithm::Myers, &words[0], &words[1]) {
        let (tag, before, after) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            kept += words[0][before].iter().map(|word| word.trim().len()).sum::<usize>();
            continue;
        }
        for (side, range) in
            [before, after].into_iter().enumerate().filter(|change| !change.1.is_empty())
        {
            changed[side].push(offset(side, range.start)..offset(side, range.end));
        }
    }
    if kept * 3 < old.trim().len().min(new.trim().len()) { Default::default() } else { changed }
}

/// Splits a line into runs of letters and digits, and single other characters.
fn split(line: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
        let (word, after) = rest.split_at(end.max(first.len_utf8()));
        words.push(word);
        rest = after;
    }
    words
}
