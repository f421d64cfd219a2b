//! Tells whether a restored agent would be the same as the original: with the same provider, and
//! with no wider access.

use std::{sync::Arc, time::Duration};

use detect::Profile;
use launch::{
    agent,
    user_shell::{self, Environment},
    variables::Variables,
};
use model::{PaneUid, Refusal};
use watch::Config;

use crate::records::{Record, not_restorable};

/// How long the list of restorable agents waits for the user's shell. A restore asks the new pane's
/// shell in any case.
const SHELL_TIMEOUT: Duration = Duration::from_secs(3);

/// The variables that a running agent was given, and any sign that the agent was confined.
#[derive(Clone)]
pub struct Surroundings {
    pub variables: Variables,
    /// See [`Record::doubt`].
    pub doubt: Option<String>,
}

impl Surroundings {
    /// Reads the surroundings of the agent with this `pid`, which was started by `command`. The
    /// hashes are salted with `id`.
    pub async fn read(
        config: Arc<Config>,
        profile: Arc<Profile>,
        (pid, command): (u32, Vec<String>),
        id: &PaneUid,
    ) -> Option<Self> {
        let salt = id.to_string();
        let read = move || {
            let environment = probe::environment(config.system(), pid)?;
            let skips = agent::skips_permissions(&profile, &command);
            let doubt = probe::confinement(config.system(), &profile, pid, &environment, skips);
            Some(Self { variables: Variables::of(&profile, &environment, &salt), doubt })
        };
        disk::look(format!("the files of process {pid}"), read).await.ok()?
    }

    pub fn unknown() -> Self {
        let doubt = Some("its environment could not be read".to_owned());
        Self { variables: Variables::default(), doubt }
    }
}

impl Record {
    pub fn profile<'a>(&self, config: &'a Config) -> Result<&'a Arc<Profile>, Refusal> {
        config.rules.profiles().find(|profile| profile.id == self.agent).ok_or_else(not_restorable)
    }

    /// The variables that the agent would get from a shell with this environment.
    pub fn variables_in(&self, config: &Config, shell: &Environment) -> Result<Variables, Refusal> {
        Ok(Variables::of(self.profile(config)?, shell, self.id.as_str()))
    }

    /// The variables that the agent would get from a new shell, as far as they can be known without
    /// tmux. A shell is started only if the record has secret variables.
    pub async fn expected_variables(&self, config: &Config) -> Result<Expected, Refusal> {
        let mut shell = None;
        if self.variables.has_secrets() {
            let scratch = config.scratch("shell")?;
            shell = user_shell::environment(&scratch, &self.folder, SHELL_TIMEOUT).await.ok();
        }
        let is_asked = shell.is_some();
        let variables =
            self.variables_in(config, &shell.unwrap_or_else(|| std::env::vars_os().collect()))?;
        Ok(Expected { difference: self.difference_in(&variables).filter(|_| is_asked), variables })
    }

    /// How the agent would differ in a shell with the variables `now`, even after we have set every
    /// variable that we can.
    pub fn difference_in(&self, now: &Variables) -> Option<String> {
        let lost = self.variables.lost(now).join(", ");
        (!lost.is_empty()).then(|| format!("a new shell does not have the same {lost}"))
    }
}

pub struct Expected {
    pub variables: Variables,
    pub difference: Option<String>,
}
