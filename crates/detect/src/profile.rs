//! What is known about one agent besides its patterns: the `[agent]` table of its profile.

use std::path::PathBuf;

use model::{Abilities, AgentSummary, Keystroke, NamedKey};
use serde::Deserialize;

use crate::{Mode, Process, start::Start};

/// One agent's names, keys and abilities. Other code asks the profile what an agent can do, and
/// never checks which agent it is.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    /// The agent's name in the API. The ids of the agent's patterns and rules start with this id.
    pub id: String,
    /// The name that people know the agent by.
    pub name: String,
    /// For a fork, the id of the agent whose patterns and rules the fork starts with.
    pub(crate) based_on: Option<String>,
    #[serde(default)]
    pub(crate) screen: ScreenReader,
    pub transcript: Option<TranscriptFormat>,
    pub folder: Option<DataFolder>,
    /// Where the agent keeps its conversations, if its transcript's format is OpenCode's.
    pub store: Option<SessionStore>,
    #[serde(default)]
    pub keys: Keys,
    /// The modes that the key in `keys.mode` leads through.
    #[serde(default)]
    pub modes: Vec<Mode>,
    /// Whether the agent attaches an image when the file's path is pasted.
    #[serde(default)]
    pub images: bool,
    /// Whether the agent keeps `sessions/<pid>.json` and `keybindings.json` in its folder, as
    /// Claude Code does.
    #[serde(default)]
    pub status_file: bool,
    /// Whether the agent forms teams as Claude Code does.
    #[serde(default)]
    pub teams: bool,
    /// Whether the agent's turns run in a daemon, and so go on when the pane is killed.
    #[serde(default)]
    pub daemon: bool,
    /// The command that goes back to an earlier conversation.
    pub resume: Option<String>,
    #[serde(default)]
    pub launchers: Vec<ProfileLauncher>,
    /// Without this table, New task does not offer the agent by itself, and the agent is never
    /// restored.
    pub start: Option<Start>,
    /// The agent's built-in commands, without their slash, and what each command does.
    #[serde(default)]
    pub commands: std::collections::BTreeMap<String, String>,
    #[serde(default)]
    pub command_folders: Vec<CommandFolder>,
}

impl Profile {
    /// The name of the program that starts the agent.
    pub fn program(&self) -> &str {
        self.start.as_ref().and_then(|start| start.program.as_deref()).unwrap_or(&self.id)
    }

    /// Whether the agent's screen is read by code that was written for one agent.
    pub(crate) fn has_own_reader(&self) -> bool {
        self.screen != ScreenReader::General
    }

    /// What a page needs to know about the agent, which is among `processes`.
    pub fn summary(&self, processes: &[Process]) -> AgentSummary {
        let abilities = Abilities {
            conversation: self.transcript.is_some(),
            images: self.images,
            stop: !self.keys.stop.is_empty(),
            mode: self.keys.mode.is_some(),
        };
        let modes = self.modes.iter().filter(|mode| abilities.mode && mode.is_reachable(processes));
        let modes = modes.map(|mode| mode.name.clone()).collect();
        AgentSummary { id: self.id.clone(), name: self.name.clone(), abilities, modes }
    }
}

/// The code that finds the input box and the dialogs on an agent's screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ScreenReader {
    /// The general reading, which also reads programs with no profile.
    #[default]
    General,
    Claude,
    Codex,
    Gemini,
    Opencode,
}

/// How an agent's transcript is found and read.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TranscriptFormat {
    Claude,
    Codex,
    Copilot,
    Gemini,
    Opencode,
    Qwen,
}

/// Where an agent keeps its files.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DataFolder {
    /// The environment variable that names another folder.
    pub variable: Option<String>,
    /// The environment variable that the agent takes for the home folder, if it is set.
    pub home_variable: Option<String>,
    /// The environment variable that names another folder for the transcripts alone.
    pub transcripts_variable: Option<String>,
    /// The usual folder, relative to the home folder.
    pub default: PathBuf,
}

impl DataFolder {
    /// Every variable that decides where the agent's files are.
    pub fn variables(&self) -> impl Iterator<Item = &String> {
        [&self.variable, &self.home_variable, &self.transcripts_variable].into_iter().flatten()
    }
}

/// The SQLite file with all of an agent's sessions, and how the agent names the one that it shows.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SessionStore {
    pub folder: DataFolder,
    /// The usual file, relative to `folder`.
    pub file: PathBuf,
    /// The environment variable that names another file, relative to the usual file's folder.
    pub variable: String,
    /// What comes before a session's title in the terminal's title.
    pub title_prefix: String,
    /// The terminal's title while the agent shows no session that has a title.
    pub plain_title: String,
}

/// Where people keep commands of their own for an agent.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandFolder {
    /// The folder of the user's commands, relative to the agent's own folder. If the agent has no
    /// folder, the path is relative to the home folder.
    pub user: Option<PathBuf>,
    /// The folder of a project's commands, relative to the pane's folder and to each of its parents
    /// in the repository.
    pub project: Option<PathBuf>,
    pub layout: CommandLayout,
    /// What is typed before a command's name, if not a slash.
    pub prefix: Option<String>,
}

/// How a folder holds commands.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CommandLayout {
    /// `NAME.md`, and `GROUP/NAME.md` for `GROUP:NAME`.
    Markdown,
    /// `NAME.toml`, and `GROUP/NAME.toml` for `GROUP:NAME`.
    Toml,
    /// `NAME/SKILL.md`.
    Skills,
}

/// A command that starts the agent, for New task.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProfileLauncher {
    pub name: String,
    pub command: Vec<String>,
}

/// The keys that a program with an input box takes.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "KeyNames")]
pub struct Keys {
    /// Sends what is in the input box.
    pub submit: Keystroke,
    /// The keys that interrupt a turn, pressed in this order. Empty if the keys are not known.
    pub stop: Vec<Keystroke>,
    /// Goes to the next mode, such as planning.
    pub mode: Option<Keystroke>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { submit: NamedKey::Enter.into(), stop: Vec::new(), mode: None }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KeyNames {
    submit: Option<String>,
    #[serde(default)]
    stop: Vec<String>,
    mode: Option<String>,
}

impl TryFrom<KeyNames> for Keys {
    type Error = String;

    fn try_from(names: KeyNames) -> Result<Self, String> {
        let parse = |name: &str| {
            parse_key(name).ok_or_else(|| {
                format!("{name:?} is no key; write it like enter, escape, shift+tab or ctrl+c")
            })
        };
        Ok(Self {
            submit: parse(names.submit.as_deref().unwrap_or("enter"))?,
            stop: names.stop.iter().map(|name| parse(name)).collect::<Result<_, _>>()?,
            mode: names.mode.as_deref().map(parse).transpose()?,
        })
    }
}

/// Parses a key such as `alt+enter`. Returns `None` for a key that a plain terminal can't tell
/// apart from another key, such as `shift+enter`.
pub fn parse_key(name: &str) -> Option<Keystroke> {
    let name = name.trim().to_lowercase();
    if let Some((modifier, rest)) = name.split_once('+') {
        return match modifier {
            "alt" | "meta" | "opt" | "option" => Some(Keystroke { alt: true, ..parse_key(rest)? }),
            "ctrl" | "control" => {
                rest.parse().ok().filter(char::is_ascii_lowercase).map(Keystroke::ctrl)
            }
            "shift" if rest == "tab" => Some(NamedKey::BackTab.into()),
            _ => None,
        };
    }
    match name.as_str() {
        "enter" | "return" => Some(NamedKey::Enter.into()),
        "escape" | "esc" => Some(NamedKey::Escape.into()),
        "tab" => Some(NamedKey::Tab.into()),
        "space" => Some(NamedKey::Space.into()),
        _ => name.parse::<char>().ok().map(Keystroke::from),
    }
}
