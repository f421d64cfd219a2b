//! Runs a command only if tmux finds, in the same step, that its target is still what was seen.

use std::time::UNIX_EPOCH;

use crate::{Error, PaneState, ServerId, TIMEOUT, Tmux, client::Client};

/// What became of a guarded command.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum Outcome {
    Done,
    /// The target is no longer what was seen. Nothing was done.
    Changed,
    /// Nothing was done.
    Failed(Error),
    /// The command was handed to tmux, which did not say whether it ran.
    Unknown(Error),
}

/// A target, and the values that its format variables must have.
pub(crate) struct Guard {
    target: String,
    variables: String,
    values: String,
}

impl Guard {
    /// The same session, in the same life of the server.
    pub fn session(server: ServerId, number: u32) -> Self {
        Self::new(server, "session_id", format!("${number}"))
    }

    /// The same pane, not respawned, in the same life of the server.
    pub fn pane(pane: &PaneState) -> Self {
        Self::new(pane.server, "pane_id", format!("%{}", pane.number)).and("pane_pid", pane.pid)
    }

    /// The same pane, running the same program and able to take input. A paste into a dead pane
    /// crashes tmux 3.3a, and input to a disabled one is dropped without a word.
    pub fn input(pane: &PaneState) -> Self {
        let guard = Self::pane(pane)
            .and("pane_dead", 0)
            .and("pane_input_off", 0)
            .and("pane_synchronized", u8::from(pane.synchronized));
        // A program chooses its own name, so only a harmless one goes into a format.
        let harmless = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if pane.command.chars().all(harmless) {
            guard.and("pane_current_command", &pane.command)
        } else {
            guard
        }
    }

    fn new(server: ServerId, variable: &str, target: String) -> Self {
        let guard = Self { variables: format!("#{{{variable}}}"), values: target.clone(), target };
        guard.and("pid", server.pid).and("start_time", server.started)
    }

    fn and(mut self, variable: &str, value: impl ToString) -> Self {
        self.variables += &format!("/#{{{variable}}}");
        self.values += &format!("/{}", value.to_string());
        self
    }
}

impl Tmux {
    /// Runs `commands`, a `;` list, if the guard holds.
    pub(crate) async fn guarded(&self, guard: &Guard, commands: &str) -> Outcome {
        match self.script_client() {
            Ok(client) => client.guarded(guard, commands, "").await,
            Err(error) => Outcome::Failed(error),
        }
    }
}

impl Client {
    /// The same, and then `afterwards` in any case.
    pub async fn guarded(self, guard: &Guard, commands: &str, afterwards: &str) -> Outcome {
        let Guard { target, variables, values } = guard;
        // We end a client that takes too long, but one that has outlived us would wait for ever.
        let deadline = (UNIX_EPOCH.elapsed().unwrap_or_default() + TIMEOUT).as_secs();
        let in_time = format!("#{{e|<=:#{{T;l:%s}},{deadline}}}");
        let script = format!(
            "if-shell -F -t '{target}' '#{{==:{variables}/{in_time},{values}/1}}' \
             {{ {commands} ; display-message -p done }} {{ display-message -p changed }}\n\
             {afterwards}"
        );
        match self.run_script(&script).await.as_deref() {
            Ok("done\n") => Outcome::Done,
            Ok("changed\n") => Outcome::Changed,
            Ok(_) => Outcome::Unknown(Error::Failed("it did not finish the command".to_owned())),
            Err(Error::NoServer) => Outcome::Failed(Error::NoServer),
            Err(error) => Outcome::Unknown(error.clone()),
        }
    }
}
