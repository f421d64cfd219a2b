//! Runs a command only if tmux finds, in the same step, that its target is still what was seen.

use std::time::UNIX_EPOCH;

use tokio::time::Instant;

use crate::{
    Error, PaneState, ServerId, TIMEOUT, Tmux,
    client::{print, quote},
};

const DONE: &str = "agent-monitor-done";
const CHANGED: &str = "agent-monitor-changed";

/// What became of a guarded command.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum GuardedResult {
    Done,
    /// The target is no longer what was seen. Nothing was done.
    Changed,
    /// Nothing was done.
    Failed(Error),
    /// The command was handed to tmux, which did not say whether it ran.
    Unknown(Error),
}

impl GuardedResult {
    /// Reads the output of a script that has a [`Guard::around`]. The user's hooks may print too.
    pub(crate) fn read(output: Result<String, Error>) -> Self {
        match output {
            Ok(output) if output.lines().any(|line| line == DONE) => Self::Done,
            Ok(output) if output.lines().any(|line| line == CHANGED) => Self::Changed,
            Ok(_) => Self::Unknown(Error::Failed("it did not finish the command".to_owned())),
            Err(error @ (Error::NoServer | Error::NotInstalled)) => Self::Failed(error),
            Err(error) => Self::Unknown(error),
        }
    }

    /// Writes the result to the debug log. `command` is only a name, and never has typed text.
    pub(crate) fn logged(self, command: &str, target: &str, started: Instant) -> Self {
        let took = started.elapsed();
        tracing::debug!(command, on = target, result = ?self, ?took, "ran a guarded command");
        self
    }
}

/// A target, and the values that its format variables must have.
pub(crate) struct Guard {
    pub target: String,
    variables: String,
    values: String,
}

impl Guard {
    /// Requires the same session, in the same run of the tmux server.
    pub fn session(server: ServerId, number: u32) -> Self {
        Self::new(server, "session_id", format!("${number}"))
    }

    /// Requires the same pane, not respawned, in the same run of the tmux server.
    pub fn pane(pane: &PaneState) -> Self {
        Self::new(pane.server, "pane_id", format!("%{}", pane.number))
            .and("?pane_pid,#{pane_pid},0", pane.pid)
    }

    /// Requires the same pane, running the same program and able to take input. A paste into a dead
    /// pane crashes tmux 3.3a, and tmux drops input to a disabled pane without an error.
    pub fn input(pane: &PaneState) -> Self {
        // A program chooses its own name, so only the harmless characters of the name go into a
        // format.
        let harmless = |c: &char| c.is_ascii_alphanumeric() || "._".contains(*c);
        let command: String = pane.command.chars().filter(harmless).collect();
        Self::pane(pane)
            .and("pane_dead", 0)
            .and("pane_input_off", 0)
            .and("pane_synchronized", u8::from(pane.synchronized))
            .and(&format!("s/[^{HARMLESS}]+//:pane_current_command"), command)
    }

    fn new(server: ServerId, variable: &str, target: String) -> Self {
        let guard = Self { variables: format!("#{{{variable}}}"), values: target.clone(), target };
        guard.and("pid", server.pid).and("start_time", server.started)
    }

    pub fn and(mut self, variable: &str, value: impl ToString) -> Self {
        self.variables += &format!("/#{{{variable}}}");
        self.values += &format!("/{}", value.to_string());
        self
    }

    /// A command that runs `commands`, a `;` list, if the guard holds, and prints whether the guard
    /// held.
    ///
    /// Only the first of `commands` is sure to run in the same step as the check: a user's
    /// `after-*` hook runs after each command, and can take any time.
    pub fn around(&self, commands: &str) -> String {
        let Self { target, variables, values } = self;
        // We end a client that takes too long, but a client that has outlived us would wait for
        // ever. So the guard has a deadline of its own.
        let deadline = (UNIX_EPOCH.elapsed().unwrap_or_default() + TIMEOUT).as_secs();
        let in_time = format!("#{{e|<=:#{{T;l:%s}},{deadline}}}");
        let holds = format!("#{{==:{variables}/{in_time},{values}/1}}");
        branch(target, &holds, &format!("{commands} ; {}", print(DONE)), &refuse())
    }
}

/// The characters are spelt out, because a range in a regular expression depends on the locale.
const HARMLESS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// A command that runs `then` if the format `condition` is true of `target`, or else `otherwise`.
pub(crate) fn branch(target: &str, condition: &str, then: &str, otherwise: &str) -> String {
    format!("if-shell -F -t {} {} {{ {then} }} {{ {otherwise} }}", quote(target), quote(condition))
}

/// A command that reports [`GuardedResult::Changed`].
pub(crate) fn refuse() -> String {
    print(CHANGED)
}

impl Tmux {
    /// Runs `command` if the guard holds.
    pub(crate) async fn guarded(&self, guard: &Guard, command: &str) -> GuardedResult {
        let (name, started) = (command.split(' ').next().unwrap_or_default(), Instant::now());
        let output = self.script(&guard.around(command)).await;
        GuardedResult::read(output).logged(name, &guard.target, started)
    }
}
