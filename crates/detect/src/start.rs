//! How an agent is started: the `[agent.start]` table of its profile.

use std::collections::BTreeMap;

use serde::Deserialize;

/// An agent's command line. A flag is listed as `--switch`, `--option VALUE` or `--option [VALUE]`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Start {
    /// The program's name, if that is not the agent's id.
    pub program: Option<String>,
    /// The arguments that make it ask before it acts, whatever its settings say.
    pub asking: Vec<String>,
    /// The variables that do the same, each as `NAME=value`.
    pub asking_variables: Vec<String>,
    /// The arguments of the mode in which it may do least, if there is a stricter one than that.
    pub strictest: Option<Vec<String>>,
    /// The arguments that go back to the conversation `{id}`. They come first.
    pub resume: Vec<String>,
    /// The flags that make it act without asking, with the value if only one does.
    pub skipping: Vec<String>,
    /// The flags that set what it may do.
    pub permissions: Vec<String>,
    /// The other flags that a restored agent gets again. None may hold a secret.
    pub kept: Vec<String>,
    /// The flags that a restored agent can do without.
    pub ignored: Vec<String>,
    /// The flags and subcommands with which it does one job and ends.
    pub one_off: Vec<String>,
    /// The variables that a restored agent gets again, besides the one that names its folder.
    pub variables: Vec<String>,
    /// The options whose value is the folder that it works in, if it does not move there itself.
    pub directory: Vec<String>,
    /// The option that sets its permission mode.
    pub mode_option: Option<String>,
    /// That option's value for each name of a mode on its screen. The name is empty for a mode that
    /// it does not name.
    pub modes: BTreeMap<String, String>,
}

impl Start {
    /// The folder that `arguments` tell it to work in.
    pub fn directory_in(&self, arguments: &[String]) -> Option<String> {
        let options = arguments.split(|word| word == "--").next()?;
        options.iter().enumerate().find_map(|(at, word)| {
            self.directory.iter().find_map(|name| match word.strip_prefix(name)? {
                "" => options.get(at + 1).cloned(),
                rest if name.starts_with("--") => rest.strip_prefix('=').map(str::to_owned),
                rest => Some(rest.trim_start_matches('=').to_owned()),
            })
        })
    }
}
