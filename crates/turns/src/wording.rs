//! The sentences about a turn that name files.

use std::{collections::BTreeMap, path::Path};

use git::snapshot::{Differences, FILE_BYTES, FileState, Omission};

/// How many files a sentence names.
const NAMED: usize = 5;

/// Such as `a.js, b.js and 3 more`.
pub fn names(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let mut paths = paths.into_iter();
    let mut names: Vec<String> =
        paths.by_ref().take(NAMED).map(|path| path.as_ref().display().to_string()).collect();
    names.extend(Some(paths.count()).filter(|more| *more > 0).map(|more| format!("{more} more")));
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        only => only.unwrap_or_default(),
    }
}

pub fn reason(omission: Omission) -> String {
    match omission {
        Omission::TooLarge => format!("over {} MiB", FILE_BYTES >> 20),
        Omission::Unreadable => "not readable".into(),
        Omission::Repository => "a repository of its own".into(),
        Omission::Ignored => "ignored by git, or outside the checkout, when the turn began".into(),
        Omission::Lost => "git has dropped the earlier version".into(),
    }
}

/// A sentence for each kind of changed file that the snapshots leave out.
pub fn omissions(changes: &Differences) -> Vec<String> {
    let mut by_kind: BTreeMap<Omission, Vec<&Path>> = BTreeMap::new();
    for (path, both) in changes {
        if let Some(why) = both.iter().find_map(FileState::omission) {
            by_kind.entry(why).or_default().push(path);
        }
    }
    let sentence = |(why, paths)| format!("Left out ({}): {}.", reason(why), names(paths));
    by_kind.into_iter().map(sentence).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_of_files_is_counted() {
        let listed = |count| names(["a", "b", "c", "d", "e", "f", "g"].into_iter().take(count));
        assert_eq!([1, 2, 7].map(listed), ["a", "a and b", "a, b, c, d, e and 2 more"]);
    }
}
