//! Finds where a shell's prompt ends and unsent text begins.
//!
//! Patterns know the usual prompts. The rest is learnt from the pane: text that was not there when
//! the cursor came to its line has been typed, and text that comes back after a command is a
//! prompt.

use super::line::Lines;
use crate::{Evidence, Rules, command_line::base_name};

/// How many prompts are remembered. Prompts differ by folder and branch.
const REMEMBERED: usize = 16;

/// What one pane has shown of its prompts.
#[derive(Debug, Default)]
pub(crate) struct Prompts {
    /// The shortest text that each line was seen to have. Such a text is a prompt, or starts with a
    /// prompt.
    starts: Vec<String>,
    /// Texts that are certainly prompts, because they came back after a command had been typed
    /// behind them, or could not be erased.
    proven: Vec<String>,
    /// The row of the cursor's line when last seen, counted from the start of the history, and the
    /// shortest text that the line has had.
    current: (u64, String),
    /// What stands before the cursor on the latest screen.
    pub(super) latest: Option<String>,
}

/// The text that stands unsent at a prompt.
#[derive(Default)]
pub(super) struct Unsent {
    pub text: Option<String>,
    /// Whether `text` may be part of the prompt, or there may be unsent text although none was
    /// found.
    pub is_unsure: bool,
}

impl Prompts {
    /// Learns from a screen on which a line editor may have the cursor.
    pub(super) fn note(&mut self, lines: &Lines, evidence: &Evidence) {
        let (row, typed) = (lines.row as u64 + u64::from(evidence.screen.scrolled), &lines.typed);
        self.latest = Some(typed.clone());
        let (last_row, least) = &self.current;
        let is_same_line = row == *last_row && !least.is_empty() && typed.starts_with(least);
        if is_same_line || typed.trim().is_empty() {
            return;
        }
        let was_used = lines.above.iter().rfind(|line| line.starts_with(typed.trim_end()));
        if typed == least
            && was_used.is_some_and(|line| line.len() > typed.len())
            && self.shorter(typed).is_none()
        {
            remember(&mut self.proven, typed);
        }
        if !typed.ends_with(char::is_alphanumeric) {
            remember(&mut self.starts, typed);
        }
        self.current = (row, typed.clone());
    }

    pub fn prove_latest(&mut self) {
        if let Some(typed) = self.latest.take().filter(|typed| !typed.trim().is_empty()) {
            remember(&mut self.proven, &typed);
        }
    }

    /// The prompt that `typed` starts with.
    pub(super) fn find<'t>(&self, rules: &Rules, typed: &'t str) -> Option<&'t str> {
        let proven =
            self.proven.iter().filter(|prompt| typed.starts_with(*prompt)).map(String::len).max();
        let usual = rules.shell.prompt.find(typed).map(|found| found.end());
        let loose = || rules.shell.loose_prompt.find(typed).map(|found| found.end());
        let end =
            proven.max(usual).or_else(|| loose().into_iter().chain(self.shorter(typed)).min());
        end.map(|end| &typed[..end])
    }

    /// Finds the unsent text at the prompt. `after` is the text that follows the cursor.
    pub(super) fn unsent(
        &self,
        rules: &Rules,
        lines: &Lines,
        after: &str,
        evidence: &Evidence,
    ) -> Unsent {
        let typed = &lines.typed;
        let Some(prompt) = self.find(rules, typed) else {
            return Unsent { text: self.several_lines(rules, lines, after), is_unsure: true };
        };
        let rest = &typed[prompt.len()..];
        let text = Some(format!("{rest}{after}").trim().to_owned()).filter(|text| !text.is_empty());
        let least = &self.current.1;
        let has_grown = typed.len() > least.len() && typed.starts_with(least);
        if text.is_none() || has_grown || !after.is_empty() {
            return Unsent { text, is_unsure: false };
        }
        // The prompt may be longer than the part that was matched.
        let folder = base_name(&evidence.path);
        let last = rest.strip_suffix(' ').and_then(|rest| rest.chars().next_back());
        let was_shorter = self.shorter(typed).is_some();
        match last {
            Some(mark) if !mark.is_ascii() && !mark.is_alphanumeric() => Unsent::default(),
            _ if was_shorter => Unsent { text, is_unsure: true },
            Some(_) if rest.trim() == folder || rest.trim() == "~" => Unsent::default(),
            Some('$' | '%') => Unsent::default(),
            // These marks may end a prompt, but they also start a redirection and a comment.
            Some('>' | '#') => Unsent { text: None, is_unsure: true },
            _ => Unsent { text, is_unsure: last.is_some() },
        }
    }

    /// The length of the shortest line that was seen before and that `typed` continues.
    fn shorter(&self, typed: &str) -> Option<usize> {
        let goes_on = |start: &&String| {
            typed.strip_prefix(*start).is_some_and(|rest| !rest.trim().is_empty())
        };
        self.starts.iter().filter(goes_on).map(String::len).min()
    }

    /// The text of an unsent command of several lines, from the nearest prompt above to the
    /// cursor's line.
    fn several_lines(&self, rules: &Rules, lines: &Lines, after: &str) -> Option<String> {
        let prompt_end = |line: &str| {
            rules.shell.prompt.find(line).map(|prompt| prompt.end()).or(self.shorter(line))
        };
        let first = lines.above.iter().rposition(|line| prompt_end(line).is_some())?;
        // A prompt that we don't know yet looks the same as the prompt above.
        lines.above[first].strip_prefix(&lines.typed).is_none().then_some(())?;
        let whole = format!("{}\n{}{after}", lines.above[first..].join("\n"), lines.typed);
        Some(whole[prompt_end(&lines.above[first])?..].trim().to_owned())
    }
}

fn remember(texts: &mut Vec<String>, text: &str) {
    texts.retain(|other| other != text);
    texts.push(text.to_owned());
    texts.drain(..texts.len().saturating_sub(REMEMBERED));
}
