//! How an agent is started: the `[agent.start]` table of its profile.

use std::collections::BTreeMap;

use serde::Deserialize;

/// An agent's command line. A flag is listed as `--switch`, `--option VALUE` or `--option [VALUE]`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Start {
    /// The program's name, if that is not the agent's id.
    pub program: Option<String>,
    /// The arguments that make the agent ask before it acts, whatever its settings say.
    pub asking: Vec<String>,
    /// The variables that make the agent ask before it acts, each as `NAME=value`.
    pub asking_variables: Vec<String>,
    /// The arguments of the mode in which the agent may do least, if that mode is stricter than
    /// `asking`.
    pub strictest: Option<Vec<String>>,
    /// The arguments that go back to the conversation `{id}`. These arguments come first.
    pub resume: Vec<String>,
    /// The subcommand that opens a background session, whose id follows.
    pub attach: Option<String>,
    /// The flags that make the agent act without asking. A flag is listed with a value if only that
    /// value has the effect.
    pub skipping: Vec<String>,
    /// The flags that set what the agent may do.
    pub permissions: Vec<String>,
    /// The other flags that a restored agent gets again. None may hold a secret.
    pub kept: Vec<String>,
    /// The flags that a restored agent can do without.
    pub ignored: Vec<String>,
    /// The flags and subcommands with which the agent does one job and ends.
    pub one_off: Vec<String>,
    /// The variables that a restored agent gets again, besides the variable that names its folder.
    pub variables: Vec<String>,
    /// The options that name the agent's working folder, if the agent's process does not move to
    /// that folder.
    pub directory: Vec<String>,
    /// The option that sets the agent's permission mode.
    pub mode_option: Option<String>,
    /// The value of `mode_option` for each name of a mode on the agent's screen. The name is empty
    /// for a mode that the screen does not name.
    pub modes: BTreeMap<String, String>,
    /// The option that chooses the agent's model.
    pub model_option: Option<String>,
}

impl Start {
    /// The folder that `arguments` tell the agent to work in.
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
