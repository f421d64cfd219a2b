//! Puts words to the letters that `git add -p` offers. `checkout`, `restore`, `reset`, `stash` and
//! `commit` ask in the same way.

use model::ChoiceRole;

use crate::{Rules, dialog::Item};

/// Gives `items` labels in words, if `question` is git's question about a hunk.
pub(super) fn label(rules: &Rules, question: &str, items: &mut [Item]) {
    let Some(verb) = rules.program.git_patch.captures(question).and_then(|found| found.get(1))
    else {
        return;
    };
    for item in items {
        let label = match item.key.as_str() {
            "q" => "Quit",
            "a" => &format!("{} the rest of this file", verb.as_str()),
            "d" => "Skip the rest of this file",
            "j" => "Next undecided hunk",
            "J" => "Next hunk",
            "k" => "Previous undecided hunk",
            "K" => "Previous hunk",
            "g" => "Go to a hunk",
            "s" => "Split this hunk",
            "e" => "Edit this hunk",
            "p" => "Show this hunk again",
            "P" => "Show this hunk in the pager",
            _ => continue,
        };
        (item.choice.label, item.choice.role) = (label.to_owned(), ChoiceRole::Plain);
    }
}
