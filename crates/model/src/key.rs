use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The keys that can be pressed by name. The list is fixed, because tmux would type an unknown name
/// as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum NamedKey {
    Enter,
    Escape,
    CtrlC,
    CtrlD,
    CtrlU,
    Up,
    Down,
    Left,
    Right,
    Tab,
    BackTab,
    Backspace,
    Delete,
    PageUp,
    PageDown,
    Home,
    End,
    Space,
    F6,
}

/// The keys' names in the API, which tmux knows too. A key with two names is serialized with the
/// first.
const NAMES: [(&str, NamedKey); 20] = [
    ("Enter", NamedKey::Enter),
    ("C-[", NamedKey::Escape),
    ("Escape", NamedKey::Escape),
    ("C-c", NamedKey::CtrlC),
    ("C-d", NamedKey::CtrlD),
    ("C-u", NamedKey::CtrlU),
    ("Up", NamedKey::Up),
    ("Down", NamedKey::Down),
    ("Left", NamedKey::Left),
    ("Right", NamedKey::Right),
    ("Tab", NamedKey::Tab),
    ("BTab", NamedKey::BackTab),
    ("BSpace", NamedKey::Backspace),
    ("DC", NamedKey::Delete),
    ("PageUp", NamedKey::PageUp),
    ("PageDown", NamedKey::PageDown),
    ("Home", NamedKey::Home),
    ("End", NamedKey::End),
    ("Space", NamedKey::Space),
    ("F6", NamedKey::F6),
];

impl NamedKey {
    /// The key's name in the API.
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(_, key)| *key == self).map_or("", |(name, _)| name)
    }

    /// Whether the key can only stop things, and so is safe whatever the pane shows by now.
    pub fn only_cancels(self) -> bool {
        matches!(self, Self::Escape | Self::CtrlC)
    }
}

impl FromStr for NamedKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = NAMES.iter().find(|(name, _)| *name == text).map(|(_, key)| *key);
        found.ok_or_else(|| format!("unknown key; use {}", NAMES.map(|(name, _)| name).join(" ")))
    }
}

impl TryFrom<String> for NamedKey {
    type Error = String;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<NamedKey> for String {
    fn from(key: NamedKey) -> Self {
        key.name().to_owned()
    }
}

/// One printable character, or a named key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Key {
    Char(char),
    Named(NamedKey),
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.parse::<char>() {
            Ok(c) if !c.is_control() => Ok(Self::Char(c)),
            _ => text.parse().map(Self::Named),
        }
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        match key {
            Key::Char(c) => c.into(),
            Key::Named(key) => key.into(),
        }
    }
}

/// A key with its modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Keystroke {
    pub key: Key,
    #[serde(default)]
    pub ctrl: bool,
    #[serde(default)]
    pub alt: bool,
    #[serde(default)]
    pub shift: bool,
}

impl Keystroke {
    /// A letter with Ctrl held.
    pub fn ctrl(letter: char) -> Self {
        Self { ctrl: true, ..letter.into() }
    }
}

impl From<char> for Keystroke {
    fn from(c: char) -> Self {
        Self { key: Key::Char(c), ctrl: false, alt: false, shift: false }
    }
}

impl From<NamedKey> for Keystroke {
    fn from(key: NamedKey) -> Self {
        Self { key: Key::Named(key), ctrl: false, alt: false, shift: false }
    }
}
