//! Regular expressions that take little memory.
//!
//! A server has about a hundred in use, and runs each on a few short lines. The `regex` crate's
//! defaults suit long texts: they keep three automata for each pattern, and caches for each thread.

use std::sync::OnceLock;

use regex_automata::{
    Input, Span,
    meta::{self, Regex},
    util::{captures, iter::Searcher},
};

/// A regular expression. It is compiled at its first use, because few people run every agent. A
/// pattern that no file sets matches nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pattern {
    source: Option<String>,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    /// For a `source` that is known to be valid.
    pub fn new(source: &str) -> Self {
        Self { source: Some(source.to_owned()), compiled: OnceLock::new() }
    }

    /// Like [`Self::new`], but returns what is wrong with an invalid `source`.
    pub fn checked(source: &str) -> Result<Self, String> {
        compile(source).map(|_| Self::new(source))
    }

    fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| compile(self.source.as_ref()?).ok()).as_ref()
    }

    pub fn is_set(&self) -> bool {
        self.source.is_some()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        let regex = self.regex()?;
        let found = regex.search_with(&mut regex.create_cache(), &Input::new(text))?;
        Some(Match { text, span: found.span() })
    }

    pub fn find_last<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        self.all_captures(text).last()?.get(0)
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.all_captures(text).next()
    }

    pub fn all_captures<'t>(&self, text: &'t str) -> impl Iterator<Item = Captures<'t>> {
        self.regex().into_iter().flat_map(move |regex| {
            let (mut cache, groups) = (regex.create_cache(), regex.create_captures());
            let all =
                Searcher::new(Input::new(text)).into_captures_iter(groups, move |input, groups| {
                    regex.search_captures_with(&mut cache, input, groups);
                    Ok(())
                });
            all.infallible().map(move |groups| Captures { text, groups })
        })
    }
}

fn compile(source: &str) -> Result<Regex, String> {
    let config = meta::Config::new().hybrid(false).onepass(false).dfa(false);
    let built = Regex::builder().configure(config).build(source);
    built.map_err(|error| error.syntax_error().map_or(error.to_string(), ToString::to_string))
}

/// A part of a text that a pattern or one of its groups has matched.
#[derive(Clone, Copy)]
pub(crate) struct Match<'t> {
    text: &'t str,
    span: Span,
}

impl<'t> Match<'t> {
    pub fn as_str(&self) -> &'t str {
        &self.text[self.span]
    }

    pub fn start(&self) -> usize {
        self.span.start
    }

    pub fn end(&self) -> usize {
        self.span.end
    }
}

/// What a pattern's groups have matched.
pub(crate) struct Captures<'t> {
    text: &'t str,
    groups: captures::Captures,
}

impl<'t> Captures<'t> {
    /// Group 0 is the whole match.
    pub fn get(&self, index: usize) -> Option<Match<'t>> {
        Some(Match { text: self.text, span: self.groups.get_group(index)? })
    }

    pub fn name(&self, name: &str) -> Option<Match<'t>> {
        Some(Match { text: self.text, span: self.groups.get_group_by_name(name)? })
    }

    /// The first group that has matched.
    pub fn first_group(&self) -> Option<Match<'t>> {
        (1..self.groups.group_len()).find_map(|index| self.get(index))
    }

    /// `template`, with each group's text in place of its `$1` or `$name`.
    pub fn expand(&self, template: &str) -> String {
        self.groups.interpolate_string(self.text, template)
    }
}
