//! The patterns that screens are read by, as data that a user can override.

mod file;
mod load;
mod pattern;

use std::sync::Arc;

use model::Status;
use serde::Deserialize;

pub use self::file::RulesError;
pub(crate) use self::pattern::{Captures, Pattern};
use crate::{Process, Profile, command_line::base_name, page::clip};

/// Declares a group of patterns. In a file, a field's `_` is written `-`.
macro_rules! patterns {
    ($(#[$doc:meta])* $group:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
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
        /// The name of the agent's program.
        process,
        /// Text that tells the agent's screen from another program's.
        signature,
        /// The row that a conversation starts after.
        banner,
        /// The row that marks the input box.
        input,
        /// What an empty input box says, for terminals with no styles.
        placeholder,
        /// The text under the input box.
        footer,
        /// The agent's mode, in the input box's label or in the footer. The first group that
        /// matches is the mode's name.
        mode,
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
        /// The first row of the dialog that puts an MCP server's question.
        form,
        /// Rows of a dialog that are neither question nor detail.
        heading,
        /// A row that asks a question. If several rows match, the last is the dialog's question.
        /// Without this pattern, the first row that ends with `?` is the question.
        question,
        /// The title of a request whose question does not say what is asked for. The first group
        /// captures the words that do.
        subject,
        /// The hint of a dialog in which a digit chooses.
        digits,
        /// The footer of a view that has no input box.
        viewer,
        /// The hint or the title of a sheet that is only to be read.
        page,
        /// The footer of an agent that has reached a usage limit, and will continue by itself. The
        /// first group captures the time.
        paused,
        /// A footer that may have lost its hint.
        cut,
        /// A draft that hides the footer's hint.
        hiding_draft,
        /// A row of a panel, which is an entry of its own.
        panel,
        /// The command in a dialog's text. The first group captures the command.
        command,
        /// An option that ends the turn, so that a reason for choosing it can be the next message.
        follow_up,
        /// A file that the open dialog would edit, anywhere on the screen. The first group captures
        /// the file.
        edited_file,
    }
}

/// The longest name of a mode that fits on a button.
const MODE_CHARS: usize = 20;

impl Layout {
    /// The mode that `text` names, starting with a capital letter.
    pub fn mode_in(&self, text: &str) -> Option<String> {
        let found = self.mode.captures(text)?;
        let name = clip(found.first_group()?.as_str(), MODE_CHARS);
        let mut chars = name.chars();
        Some(chars.next()?.to_uppercase().chain(chars).collect())
    }
}

patterns! {
    /// The parts of a menu, and what its labels mean.
    MenuPatterns {
        hint, choosing_hint, cut, more, note, caption, submit, key, hotkey, escape, shortcuts, radio, draft_lock,
        write, deny, always, allow, permanent, reason_field, request, command,
    }
}

patterns! {
    /// Programs that are no agent: their names, and the text before their cursor.
    ProgramPatterns {
        shell, launcher, viewer, host, relay, interpreter, filter, never_asks,
        confirm, implied_yes_no, yes_no, git_patch, secret, question, progress, repl,
        chat_prompt, local_chat_prompt, placeholder, user_message, spinner, stop_hint, status_line,
        error, http_status, interruption, viewer_screen, log_line,
    }
}

patterns! {
    /// A shell's prompt, and kinds of command.
    ShellPatterns {
        prompt, loose_prompt, first_line, second_line, continuation, select, search,
        asking, viewer, build,
    }
}

impl MenuPatterns {
    /// The label and the key of an option that names its key, as `[y] Approve` and `(N)o` do.
    pub fn hotkey_label(&self, text: &str) -> Option<(String, char)> {
        let found = self.hotkey.captures(text)?;
        let (key, rest) = (found.name("key")?.as_str(), found.name("rest")?.as_str());
        let label = rest.strip_prefix(' ').map_or_else(|| format!("{key}{rest}"), str::to_owned);
        Some((label.trim().to_owned(), key.to_lowercase().chars().next()?))
    }
}

/// One agent's profile, with its patterns and rules.
#[derive(Debug)]
pub(crate) struct Agent {
    pub profile: Arc<Profile>,
    pub layout: Layout,
}

/// The agents' profiles, and the patterns that screens are read by.
#[derive(Debug, Default)]
pub struct Rules {
    pub(crate) agents: Vec<Agent>,
    builtin_profiles: Vec<Arc<Profile>>,
    pub(crate) menu: MenuPatterns,
    pub(crate) program: ProgramPatterns,
    pub(crate) shell: ShellPatterns,
}

impl Rules {
    /// The profiles as they ship, before a user's file replaced any profile or switched it off.
    pub fn builtin_profiles(&self) -> impl Iterator<Item = &Arc<Profile>> {
        self.builtin_profiles.iter()
    }

    pub fn profiles(&self) -> impl Iterator<Item = &Arc<Profile>> {
        self.agents.iter().map(|agent| &agent.profile)
    }

    /// The profile of the agent that `process` runs, found by the name of the program or of its
    /// script.
    pub fn profile_of(&self, process: &Process) -> Option<&Arc<Profile>> {
        Some(&self.agent_named(&self.names_of(process))?.profile)
    }

    /// The files that an agent's open dialog would edit, as the screen writes them.
    pub fn edited_files(&self, agent: &str, screen: &str) -> Vec<String> {
        let Some(agent) = self.agent(agent) else { return Vec::new() };
        let found = agent.layout.edited_file.all_captures(screen);
        found.filter_map(|groups| Some(groups.get(1)?.as_str().trim().to_owned())).collect()
    }

    pub fn is_shell(&self, name: &str) -> bool {
        self.program.shell.is_match(name)
    }

    /// Whether the program called `name` can run another terminal inside its own.
    pub fn hosts_terminals(&self, name: &str) -> bool {
        self.program.host.is_match(name)
    }

    /// The base name of a process's program, and of the script that it runs.
    pub(crate) fn names_of<'a>(&self, process: &'a Process) -> Vec<&'a str> {
        let Some((program, arguments)) = process.argv.split_first() else { return Vec::new() };
        let program = base_name(program);
        let runs_script =
            self.program.launcher.is_match(program) && !arguments.iter().any(|word| word == "-c");
        let script = arguments.iter().find(|word| runs_script && !word.starts_with('-'));
        [program].into_iter().chain(script.map(|path| base_name(path))).collect()
    }

    pub(crate) fn agent(&self, id: &str) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.profile.id == id)
    }

    /// Finds the first of `names` that belongs to an agent, and returns that agent. Later names may
    /// be those of programs that the agent has started.
    pub(crate) fn agent_named(&self, names: &[&str]) -> Option<&Agent> {
        let by_name = |name| self.agents.iter().find(|agent| agent.layout.process.is_match(name));
        names.iter().copied().find_map(by_name)
    }

    /// The group that ids starting with `name` belong to, and the regions that its rules can read.
    fn group(&mut self, name: &str) -> Option<(&mut dyn Group, &'static [Region])> {
        use Region::*;
        Some(match name {
            "menu" => (&mut self.menu, &[]),
            "program" => (&mut self.program, &[Title, Footer]),
            "shell" => (&mut self.shell, &[Output, Complaint]),
            _ => {
                let agent = self.agents.iter_mut().find(|agent| agent.profile.id == name)?;
                (&mut agent.layout, &[Title, Footer, Placeholder, Turn, Last, Alert, Closing])
            }
        })
    }
}

/// Text in one part of the screen that decides a status.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub id: String,
    pub region: Region,
    pub pattern: Pattern,
    pub status: Status,
    /// The verdict's reason, which may name the pattern's groups as `$1` or `$name`.
    pub reason: String,
    /// Whether an earlier verdict on the same turn is better than this rule's verdict.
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
    /// The words of the turn's last entry, not counting the entry that ends the turn.
    Last,
    /// The words of that last entry, if they are red.
    Alert,
    /// The words of the entry that ends the turn.
    Closing,
    /// The lines that a shell's last command printed.
    Output,
    /// The last line that a shell's last command printed.
    Complaint,
}
