//! Tells whether an agent that is started again would be the same: with the same provider, and
//! with no more reach.

use std::{sync::Arc, time::Duration};

use detect::Profile;
use launch::{
    agent,
    user_shell::{self, Environment},
    variables::Variables,
};
use model::{PaneUid, Refusal};
use watch::{Config, probe};

use crate::records::{Record, not_restorable};

/// How long a list of offers waits for the user's shell. A restore asks the real one in any case.
const SHELL_TIMEOUT: Duration = Duration::from_secs(3);

/// What a running agent was given.
#[derive(Clone)]
pub struct Surroundings {
    pub variables: Variables,
    /// See [`Record::doubt`].
    pub doubt: Option<String>,
}

impl Surroundings {
    /// Of the agent with this `pid`, which was started by `command`. The hashes are salted with `id`.
    pub async fn read(
        config: Arc<Config>,
        profile: Arc<Profile>,
        (pid, command): (u32, Vec<String>),
        id: &PaneUid,
    ) -> Option<Self> {
        let salt = id.to_string();
        let read = move || {
            let environment = probe::environment(&config, pid)?;
            let skips = agent::skips_permissions(&profile, &command);
            let doubt = probe::confinement(&config, &profile, pid, &environment, skips);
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

    /// What it would get from a shell with this environment.
    pub fn variables_in(&self, config: &Config, shell: &Environment) -> Result<Variables, Refusal> {
        Ok(Variables::of(self.profile(config)?, shell, self.id.as_str()))
    }

    /// What it would get from a new shell, as far as that can be told without tmux. The shell is
    /// asked only if a secret depends on it.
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

    /// How it would differ in a shell that has `now`, with all set that can be.
    pub fn difference_in(&self, now: &Variables) -> Option<String> {
        let lost = self.variables.lost(now).join(", ");
        (!lost.is_empty()).then(|| format!("a new shell does not have the same {lost}"))
    }
}

pub struct Expected {
    pub variables: Variables,
    pub difference: Option<String>,
}
