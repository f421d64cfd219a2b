use model::{Line, Status};

use crate::{Evidence, Verdict};

const SHELLS: [&str; 5] = ["bash", "zsh", "fish", "sh", "dash"];
const PREVIEW_LINES: usize = 4;

/// The patterns that screens are read by.
#[derive(Debug)]
pub struct Rules {
    waiting: &'static [&'static str],
    failed: &'static [&'static str],
}

impl Rules {
    /// The rules that ship with the program.
    pub fn builtin() -> Self {
        Self { waiting: &["y/n", "do you want", "continue?"], failed: &["error", "failed"] }
    }
}

/// The state machine of one pane.
#[derive(Debug, Default)]
pub struct Tracker {}

impl Tracker {
    /// Weighs keywords near the end of the output, and the foreground command.
    pub fn observe(&mut self, rules: &Rules, evidence: &Evidence) -> Verdict {
        let rows = evidence.screen.rows.iter().filter(|row| !row.is_blank());
        let mut preview: Vec<String> = rows.rev().take(PREVIEW_LINES).map(Line::text).collect();
        preview.reverse();
        let end = preview.join("\n").to_lowercase();
        let found = |words: &[&str]| words.iter().any(|word| end.contains(word));
        let at_shell = SHELLS.contains(&evidence.command.as_str());
        let (status, reason) = match at_shell {
            false if found(rules.waiting) => (Status::Waiting, "asks a question"),
            false => (Status::Running, "a program is running"),
            true if found(rules.failed) => (Status::Failed, "ended with an error"),
            true => (Status::Idle, "at the shell prompt"),
        };
        Verdict {
            status,
            reason: reason.to_owned(),
            rule: "keywords".to_owned(),
            agent: None,
            prompt: None,
            question: false,
            accepts_text: true,
            draft: None,
            preview,
            recheck_in: None,
        }
    }
}
