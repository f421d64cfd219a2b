use serde::{Deserialize, Serialize};

use crate::is_default;

/// Turns one list of lines into the next, in the way that terminals change: lines scroll off
/// the top, and one stretch of the rest is rewritten.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Splice<T> {
    /// How many old lines went off the top.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scroll: usize,
    /// How many old lines are kept after the lines that scrolled off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep: usize,
    /// The new lines that follow the kept lines.
    pub insert: Vec<T>,
    /// How many lines are kept from the end of the old list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep_end: usize,
}

impl<T: Clone + PartialEq> Splice<T> {
    /// The splice that turns `old` into `new`. Both lists are bounded by
    /// [`crate::limits::TAIL_LINES`].
    pub fn between(old: &[T], new: &[T]) -> Self {
        let (mut scroll, mut keep) = (0, 0);
        for start in 0..old.len() {
            if old.len() - start <= keep {
                break;
            }
            let same = old[start..].iter().zip(new).take_while(|(a, b)| a == b).count();
            if same > keep {
                (scroll, keep) = (start, same);
            }
        }
        let (old, new) = (&old[scroll + keep..], &new[keep..]);
        let keep_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        Self { scroll, keep, insert: new[..new.len() - keep_end].to_vec(), keep_end }
    }
}

impl<T> Splice<T> {
    /// Applies the splice to `lines`, and returns the lines that scrolled off the top.
    pub fn apply(self, lines: &mut Vec<T>) -> Vec<T> {
        let scrolled = lines.drain(..self.scroll.min(lines.len())).collect();
        let start = self.keep.min(lines.len());
        let end = lines.len().saturating_sub(self.keep_end).max(start);
        lines.splice(start..end, self.insert);
        scrolled
    }

    /// The same splice over lines of another type, such as lines with keys for the DOM.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Splice<U> {
        let insert = self.insert.into_iter().map(convert).collect();
        Splice { scroll: self.scroll, keep: self.keep, insert, keep_end: self.keep_end }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn scrolling_sends_only_the_new_lines() {
        let splice = Splice::between(&[1, 2, 3, 4], &[3, 4, 5, 6]);
        assert_eq!(splice, Splice { scroll: 2, keep: 2, insert: vec![5, 6], keep_end: 0 });
    }

    #[test]
    fn a_spinner_sends_only_its_line() {
        assert_eq!(Splice::between(&[1, 2, 3, 4], &[1, 9, 3, 4]).insert, [9]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn applying_a_splice_gives_the_new_lines(mut old in vec(0..3, 0..12), new in vec(0..3, 0..12)) {
            Splice::between(&old, &new).apply(&mut old);
            prop_assert_eq!(old, new);
        }
    }
}
