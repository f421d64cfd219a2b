use std::{path::Path, sync::Arc};

use detect::{Profile, Rules};

use crate::{Error, agent, name::fits};

/// The launcher that starts Claude Code with agent teams on.
pub const TEAMS: &str = "claude-teams";

/// A command with a name. The app and the API start only launchers, never a command line.
#[derive(Clone, Debug, PartialEq)]
pub struct Launcher {
    pub name: String,
    pub(crate) words: Vec<String>,
    /// The agent that this launcher starts in the mode that asks, if the launcher was made from
    /// that agent's profile.
    pub agent: Option<Arc<Profile>>,
}

impl Launcher {
    /// Starts an agent in the mode that asks before it acts, in `conversation` or in a new
    /// conversation.
    pub fn asking(profile: &Arc<Profile>, conversation: Option<&str>) -> Option<Self> {
        let start = profile.start.as_ref()?;
        let words = agent::command(start, &[], profile.program(), conversation, &start.asking);
        Some(Self { name: profile.id.clone(), words, agent: Some(profile.clone()) })
    }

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
        let words = words.into_iter().map(expand).collect();
        Ok(Self { name: name.to_owned(), words, agent: None })
    }

    /// The words to run, with the caller's `arguments` last. Empty for a plain shell.
    pub fn command(&self, arguments: &[String]) -> Vec<String> {
        // Some programs refuse a switch that is given twice.
        let is_repeated_switch = |at: usize, word: &String| {
            let has_value = self.words.get(at + 1).is_some_and(|next| !next.starts_with('-'));
            word.starts_with("--") && !has_value && arguments.contains(word)
        };
        let kept =
            self.words.iter().enumerate().filter(|(at, word)| !is_repeated_switch(*at, word));
        let mut words: Vec<String> = kept.map(|(_, word)| word.clone()).collect();
        let sets_mode = |word: &String| word.split('=').next() == Some("--teammate-mode");
        if self.name == TEAMS && !words.iter().chain(arguments).any(sets_mode) {
            words.extend(["--teammate-mode", "auto"].map(str::to_owned));
        }
        words.extend_from_slice(arguments);
        words
    }
}

/// All launchers: one for each agent in the mode that asks, the profiles' own launchers, a plain
/// shell, and the launchers from the user's settings.
#[derive(Clone, Debug)]
pub struct Launchers(Vec<Launcher>);

impl Launchers {
    /// A launcher in `configured` replaces a profile's launcher of the same name.
    pub fn new(rules: &Rules, configured: &[Launcher]) -> Self {
        // The built-in launchers are subcommands too, and so stay even if their profile is off or
        // replaced.
        let profiles = rules.builtin_profiles().chain(rules.profiles());
        // Each agent's main launcher is listed before any agent's second.
        let mut own: Vec<_> =
            profiles.flat_map(|profile| profile.launchers.iter().enumerate()).collect();
        own.sort_by_key(|(rank, _)| *rank);
        let own = own.into_iter().map(|(_, launcher)| Launcher {
            name: launcher.name.clone(),
            words: launcher.command.clone(),
            agent: None,
        });
        let shell = Launcher { name: "shell".to_owned(), words: Vec::new(), agent: None };
        let asking = rules.profiles().filter_map(|profile| Launcher::asking(profile, None));
        let mut all: Vec<Launcher> = Vec::new();
        for launcher in asking.chain(own).chain([shell]).chain(configured.iter().cloned()) {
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
            Launchers::new(&Rules::builtin(), &[]).get(TEAMS).unwrap().command(&arguments).join(" ")
        };
        assert_eq!(command(&["--continue"]), "claude --teammate-mode auto --continue");
        assert_eq!(command(&["--teammate-mode", "tmux"]), "claude --teammate-mode tmux");
        assert_eq!(command(&["--teammate-mode=tmux"]), "claude --teammate-mode=tmux");
    }

    #[test]
    fn a_switch_that_the_launcher_has_already_is_passed_once() {
        let command = Launchers::new(&Rules::builtin(), &[])
            .get("cx")
            .unwrap()
            .command(&["--yolo".to_owned()]);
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
