//! How an agent is started: the `[agent.start]` table of its profile.

use serde::Deserialize;

use crate::{Process, Profile, Rules, job};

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
}

impl Profile {
    /// The name of the program that starts it.
    pub fn program(&self) -> &str {
        self.start.as_ref().and_then(|start| start.program.as_deref()).unwrap_or(&self.id)
    }
}

/// How a running agent was started.
pub struct Invocation<'a> {
    pub pid: u32,
    /// The word of its command line that names it.
    pub program: &'a str,
    pub arguments: &'a [String],
    /// Whether it runs under another program, which may be a sandbox.
    pub is_wrapped: bool,
}

impl Rules {
    /// Finds the agent with the profile `id` among the processes of a job.
    pub fn invocation<'a>(&self, id: &str, processes: &'a [Process]) -> Option<Invocation<'a>> {
        let is_agent = |process| self.profile_of(process).is_some_and(|profile| profile.id == id);
        let index = processes.iter().position(is_agent)?;
        let Process { pid, argv } = &processes[index];
        let is_name = |word: &String| {
            self.agent_named(&[job::base_name(word)]).is_some_and(|agent| agent.profile.id == id)
        };
        let at = argv.iter().position(is_name)?;
        let is_shell = |process: &Process| {
            process.argv.first().is_some_and(|it| self.program.shell.is_match(job::base_name(it)))
        };
        let is_wrapped = !processes[..index].iter().all(is_shell);
        Some(Invocation { pid: *pid, program: &argv[at], arguments: &argv[at + 1..], is_wrapped })
    }
}
