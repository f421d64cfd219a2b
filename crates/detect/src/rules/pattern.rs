use std::sync::OnceLock;

use regex::{Captures, Match, Regex};

/// A regular expression. It is compiled at its first use, because few people run every agent. A
/// pattern that no file sets matches nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pattern {
    source: Option<String>,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        Self { source: Some(source.to_owned()), compiled: OnceLock::new() }
    }

    fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(self.source.as_ref()?).ok()).as_ref()
    }

    pub fn is_set(&self) -> bool {
        self.source.is_some()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        self.regex()?.find(text)
    }

    pub fn find_last<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        self.regex()?.find_iter(text).last()
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.regex()?.captures(text)
    }

    pub fn all_captures<'t>(&self, text: &'t str) -> impl Iterator<Item = Captures<'t>> {
        self.regex().into_iter().flat_map(move |regex| regex.captures_iter(text))
    }
}
