//! Finds a running agent's command line among the processes of a job.

use crate::{Process, Rules, command_line::base_name};

/// How a running agent was started.
pub struct Invocation<'a> {
    pub pid: u32,
    /// The word of the command line that names the agent.
    pub program: &'a str,
    pub arguments: &'a [String],
    /// The program that the agent runs under, which may be a sandbox.
    pub wrapper: Option<&'a str>,
}

impl Rules {
    /// Finds the agent with the profile `id` among the processes of a job.
    pub fn invocation<'a>(&self, id: &str, processes: &'a [Process]) -> Option<Invocation<'a>> {
        let is_agent = |process| self.profile_of(process).is_some_and(|profile| profile.id == id);
        let program = |process: &'a Process| Some(base_name(process.argv.first()?));
        let is_shell = |name: &str| self.program.shell.is_match(name);
        // A script with the agent's name may add variables and flags, and then start the real
        // agent.
        let is_real = |process| is_agent(process) && !program(process).is_some_and(is_shell);
        let index = processes.iter().position(is_real);
        let index = index.or_else(|| processes.iter().position(is_agent))?;
        let Process { pid, argv } = &processes[index];
        let is_name = |word: &String| {
            self.agent_named(&[base_name(word)]).is_some_and(|agent| agent.profile.id == id)
        };
        let at = argv.iter().position(is_name)?;
        let wrapper = processes[..index].iter().filter_map(program).find(|name| !is_shell(name));
        Some(Invocation { pid: *pid, program: &argv[at], arguments: &argv[at + 1..], wrapper })
    }

    /// Whether a program of this name only runs others, as a shell or `node` does.
    pub fn is_launcher(&self, name: &str) -> bool {
        self.program.shell.is_match(name) || self.program.launcher.is_match(name)
    }
}
