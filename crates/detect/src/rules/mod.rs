//! The patterns that screens are read by, as data that a user can override.

mod file;
mod pattern;

use model::{Agent, Status};
use serde::Deserialize;

pub use self::file::RulesError;
pub(crate) use self::pattern::Pattern;
use crate::Verdict;

const BUILTIN: [(&str, &str); 6] = [
    ("claude.toml", include_str!("../../rules/claude.toml")),
    ("codex.toml", include_str!("../../rules/codex.toml")),
    ("gemini.toml", include_str!("../../rules/gemini.toml")),
    ("opencode.toml", include_str!("../../rules/opencode.toml")),
    ("programs.toml", include_str!("../../rules/programs.toml")),
    ("shell.toml", include_str!("../../rules/shell.toml")),
];

/// Declares a group of patterns. In a file, a field's `_` is written `-`.
macro_rules! patterns {
    ($(#[$doc:meta])* $group:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Default)]
        pub(crate) struct $group {
            $($(#[$field_doc])* pub $field: Pattern,)*
            pub rules: Vec<Rule>,
        }

        impl Group for $group {
            fn pattern(&mut self, name: &str) -> Option<&mut Pattern> {
                match name.replace('-', "_").as_str() {
                    $(stringify!($field) => Some(&mut self.$field),)*
                    _ => None,
                }
            }

            fn rules(&mut self) -> &mut Vec<Rule> {
                &mut self.rules
            }
        }
    };
}

trait Group {
    fn pattern(&mut self, name: &str) -> Option<&mut Pattern>;
    fn rules(&mut self) -> &mut Vec<Rule>;
}

patterns! {
    /// How one agent draws its screen.
    Layout {
        /// Its program's name.
        process,
        /// Text that tells its screen from another program's.
        signature,
        /// The row that a conversation starts after.
        banner,
        /// The row that marks the input box.
        input,
        /// What an empty input box says, for terminals with no styles.
        placeholder,
        /// What stands under the input box.
        footer,
        /// The first row of any entry in the transcript.
        block,
        /// The first row of the person's message.
        user,
        /// The first row of the agent's message.
        answer,
        /// The entry that ends a turn.
        closing,
        /// A message that starts no turn, such as a slash command.
        aside,
        /// Rows that are no part of the conversation.
        noise,
        /// The first row of a dialog that has no frame.
        opening,
        /// Rows of a dialog that are neither question nor detail.
        heading,
        /// The hint of a dialog in which a digit chooses.
        digits,
        /// The footer of a view that has no input box.
        viewer,
        /// A footer that may have lost its hint.
        cut,
    }
}

patterns! {
    /// The parts of a menu, and what its labels mean.
    MenuPatterns { hint, cut, more, note, submit, key, draft_lock, write, deny, always, allow, }
}

patterns! {
    /// Programs that are no agent: their names, and the text before their cursor.
    ProgramPatterns {
        shell, launcher, viewer, never_asks,
        confirm, implied_yes_no, secret, question, progress, repl,
    }
}

patterns! {
    /// A shell's prompt, and kinds of command.
    ShellPatterns {
        prompt, loose_prompt, first_line, second_line, continuation, select,
        asking, viewer, build,
    }
}

/// The patterns that screens are read by.
#[derive(Debug, Default)]
pub struct Rules {
    claude: Layout,
    codex: Layout,
    gemini: Layout,
    opencode: Layout,
    pub(crate) menu: MenuPatterns,
    pub(crate) program: ProgramPatterns,
    pub(crate) shell: ShellPatterns,
}

impl Rules {
    /// The rules that ship with the program.
    pub fn builtin() -> Self {
        let mut rules = Self::default();
        for (name, text) in BUILTIN {
            file::apply(&mut rules, name, text, file::Origin::Builtin)
                .expect("a test loads the built-in rules");
        }
        rules
    }

    /// The built-in rules, changed by a user's file. `name` is for error messages.
    pub fn with_overrides(name: &str, text: &str) -> Result<Self, RulesError> {
        let mut rules = Self::builtin();
        file::apply(&mut rules, name, text, file::Origin::User)?;
        Ok(rules)
    }

    /// The text of the built-in rule files, by name.
    pub fn builtin_files() -> &'static [(&'static str, &'static str)] {
        &BUILTIN
    }

    pub(crate) fn layout(&self, agent: Agent) -> &Layout {
        match agent {
            Agent::Claude => &self.claude,
            Agent::Codex => &self.codex,
            Agent::Gemini => &self.gemini,
            Agent::Opencode => &self.opencode,
        }
    }

    /// The group that ids starting with `name` belong to, and the regions that its rules can read.
    fn group(&mut self, name: &str) -> Option<(&mut dyn Group, &'static [Region])> {
        use Region::*;
        let agent = &[Title, Footer, Placeholder, Turn, Last, Alert, Closing];
        Some(match name {
            "claude" => (&mut self.claude, agent),
            "codex" => (&mut self.codex, agent),
            "gemini" => (&mut self.gemini, agent),
            "opencode" => (&mut self.opencode, agent),
            "menu" => (&mut self.menu, &[]),
            "program" => (&mut self.program, &[Title, Footer]),
            "shell" => (&mut self.shell, &[Output, Complaint]),
            _ => return None,
        })
    }
}

/// Text in one part of the screen that decides a status.
#[derive(Debug)]
pub(crate) struct Rule {
    pub id: String,
    pub region: Region,
    pub pattern: Pattern,
    pub status: Status,
    /// May name the pattern's groups, as `$1` or `$name`.
    pub reason: String,
    /// Whether an earlier verdict on the same turn is better than this one.
    pub keep: bool,
}

/// A part of the screen.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Region {
    Title,
    /// The words under the input box, or of a program's last rows.
    Footer,
    /// The faint text in an empty input box.
    Placeholder,
    /// The rows since the person's last message.
    Turn,
    /// The words of the turn's last entry, but for the closing one.
    Last,
    /// The same, if they are red.
    Alert,
    /// The words of the entry that ends the turn.
    Closing,
    /// The lines that a shell's last command printed.
    Output,
    /// The last of those lines.
    Complaint,
}

impl Rule {
    /// The verdict, if the rule matches `text`.
    pub fn judge(&self, text: &str) -> Option<Verdict> {
        let mut reason = String::new();
        self.pattern.captures(text)?.expand(&self.reason, &mut reason);
        Some(Verdict::new(self.status, &reason, &self.id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_builtin_pattern_compiles() {
        for (name, text) in BUILTIN {
            Rules::with_overrides(name, text).unwrap();
        }
    }
}
