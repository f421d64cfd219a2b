//! What is known about one agent besides its patterns: the `[agent]` table of its profile.

use std::path::PathBuf;

use model::{Abilities, AgentSummary, Keystroke, NamedKey};
use serde::Deserialize;

use crate::start::Start;

/// One agent's names, keys and abilities. Code elsewhere asks this, and never which agent it is.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    /// Its name in the API, and the start of the ids of its patterns and rules.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// For a fork, the id of the agent whose patterns and rules it starts with.
    pub(crate) based_on: Option<String>,
    #[serde(default)]
    pub(crate) screen: ScreenReader,
    pub transcript: Option<TranscriptFormat>,
    pub folder: Option<DataFolder>,
    #[serde(default)]
    pub keys: Keys,
    /// Whether it attaches an image when the file's path is pasted.
    #[serde(default)]
    pub images: bool,
    /// Whether it keeps `sessions/<pid>.json` and `keybindings.json` in its folder, as Claude Code does.
    #[serde(default)]
    pub status_file: bool,
    /// Whether it forms teams as Claude Code does.
    #[serde(default)]
    pub teams: bool,
    /// Whether its turns run in a daemon, and so go on when its pane is killed.
    #[serde(default)]
    pub daemon: bool,
    /// The command that goes back to an earlier conversation.
    pub resume: Option<String>,
    #[serde(default)]
    pub launchers: Vec<ProfileLauncher>,
    /// Without it, New session does not offer the agent by itself, and it is never restored.
    pub start: Option<Start>,
    /// Its built-in commands, without their slash, and what each does.
    #[serde(default)]
    pub commands: std::collections::BTreeMap<String, String>,
    #[serde(default)]
    pub command_folders: Vec<CommandFolder>,
}

impl Profile {
    /// The name of the program that starts it.
    pub fn program(&self) -> &str {
        self.start.as_ref().and_then(|start| start.program.as_deref()).unwrap_or(&self.id)
    }

    /// Whether some code was written for its screen.
    pub(crate) fn has_own_reader(&self) -> bool {
        self.screen != ScreenReader::General
    }

    /// What a page needs to know about it.
    pub fn summary(&self) -> AgentSummary {
        let abilities = Abilities {
            conversation: self.transcript.is_some(),
            images: self.images,
            stop: !self.keys.stop.is_empty(),
            mode: self.keys.mode.is_some(),
        };
        AgentSummary { id: self.id.clone(), name: self.name.clone(), abilities }
    }
}

/// The code that finds the input box and the dialogs on an agent's screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ScreenReader {
    /// The one that also reads programs with no profile.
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
    Qwen,
}

/// Where an agent keeps its files.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DataFolder {
    /// The environment variable that names another folder.
    pub variable: Option<String>,
    /// The usual folder, relative to the home folder.
    pub default: PathBuf,
}

/// Where people keep commands of their own for an agent.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandFolder {
    /// Relative to the agent's own folder, or to the home folder if it has none.
    pub user: Option<PathBuf>,
    /// Relative to the pane's folder, and to each above it in the repository.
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
    /// The same with `.toml`.
    Toml,
    /// `NAME/SKILL.md`.
    Skills,
}

/// A command that starts the agent, for New session.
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
    /// Interrupt a turn, pressed in this order. Empty if they are not known.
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

/// Reads a key such as `alt+enter`. Keys that a plain terminal can't tell apart from others, such
/// as `shift+enter`, give nothing.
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
