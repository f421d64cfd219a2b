use std::path::Path;

use crate::{Error, name::fits};

/// The launcher that starts Claude Code with agent teams on.
pub const TEAMS: &str = "claude-teams";

const DEFAULTS: &[(&str, &[&str])] = &[
    ("cc", &["claude", "--dangerously-skip-permissions"]),
    // With Codex's shared daemon, nothing says for sure which transcript is a pane's.
    ("cx", &["codex", "--yolo", "--no-daemon"]),
    (TEAMS, &["claude"]),
    ("shell", &[]),
];

/// A command with a name. The app and the API start only these, never a command line.
#[derive(Clone, Debug, PartialEq)]
pub struct Launcher {
    pub name: String,
    words: Vec<String>,
}

impl Launcher {
    /// Reads `NAME=COMMAND`. The command is split as a shell would, but only `~/` is expanded.
    pub fn parse(text: &str, home: &Path) -> Result<Self, Error> {
        let bad = |why: &str| Error::Launcher(format!("{text:?} {why}"));
        let (name, command) = text.split_once('=').ok_or_else(|| bad("is not NAME=COMMAND"))?;
        let name = name.trim();
        if name.is_empty() || !name.chars().all(fits) {
            return Err(bad("needs a name of letters, digits, _ and -"));
        }
        let words = shlex::split(command).ok_or_else(|| bad("has a quote that is not closed"))?;
        let expand = |word: String| match word.strip_prefix("~/") {
            Some(rest) => home.join(rest).to_string_lossy().into_owned(),
            None => word,
        };
        Ok(Self { name: name.to_owned(), words: words.into_iter().map(expand).collect() })
    }

    /// The words to run, with the caller's `arguments` last. Empty for a plain shell.
    pub fn command(&self, arguments: &[String]) -> Vec<String> {
        let mut words = self.words.clone();
        // Codex refuses a switch that is given twice.
        let is_switch = |word: &str| matches!(word, "--yolo" | "--no-daemon");
        words.retain(|word| !(is_switch(word) && arguments.contains(word)));
        let sets_mode = |word: &String| word.split('=').next() == Some("--teammate-mode");
        if self.name == TEAMS && !words.iter().chain(arguments).any(sets_mode) {
            words.extend(["--teammate-mode", "auto"].map(str::to_owned));
        }
        words.extend_from_slice(arguments);
        words
    }
}

/// The built-in launchers, and the user's.
#[derive(Clone, Debug)]
pub struct Launchers(Vec<Launcher>);

impl Launchers {
    /// One of `configured` takes the place of a built-in one with its name.
    pub fn with(configured: Vec<Launcher>) -> Self {
        let built_in = |(name, words): &(&str, &[&str])| Launcher {
            name: (*name).to_owned(),
            words: words.iter().map(|&word| word.to_owned()).collect(),
        };
        let mut all: Vec<Launcher> = DEFAULTS.iter().map(built_in).collect();
        for launcher in configured {
            match all.iter_mut().find(|known| known.name == launcher.name) {
                Some(known) => *known = launcher,
                None => all.push(launcher),
            }
        }
        Self(all)
    }

    pub fn all(&self) -> &[Launcher] {
        &self.0
    }

    pub fn get(&self, name: &str) -> Result<&Launcher, Error> {
        self.0.iter().find(|launcher| launcher.name == name).ok_or_else(|| {
            let names: Vec<&str> = self.0.iter().map(|launcher| launcher.name.as_str()).collect();
            Error::Launcher(format!("no launcher has that name; there are {}", names.join(", ")))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_team_gets_the_automatic_mode_unless_one_is_given() {
        let command = |arguments: &[&str]| {
            let arguments: Vec<String> = arguments.iter().map(|&word| word.to_owned()).collect();
            Launchers::with(vec![]).get(TEAMS).unwrap().command(&arguments).join(" ")
        };
        assert_eq!(command(&["--continue"]), "claude --teammate-mode auto --continue");
        assert_eq!(command(&["--teammate-mode", "tmux"]), "claude --teammate-mode tmux");
        assert_eq!(command(&["--teammate-mode=tmux"]), "claude --teammate-mode=tmux");
    }

    #[test]
    fn a_switch_that_the_launcher_has_already_is_passed_once() {
        let command = Launchers::with(vec![]).get("cx").unwrap().command(&["--yolo".to_owned()]);
        assert_eq!(command, ["codex", "--no-daemon", "--yolo"]);
    }

    #[test]
    fn a_launcher_that_cannot_be_read_says_why() {
        for (text, why) in [("claude", "NAME=COMMAND"), ("a b=c", "name"), ("a='b", "quote")] {
            let error = Launcher::parse(text, Path::new("/")).unwrap_err().to_string();
            assert!(error.contains(why), "{error}");
        }
    }
}
