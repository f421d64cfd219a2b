//! What the process evidence says about the foreground job.

use crate::{
    Evidence, Rules,
    command_line::{base_name, short_command},
    rules::Agent,
};

/// The program that has the terminal.
pub(crate) struct Job<'a> {
    /// The base names of the job's programs, and of the scripts that they run.
    pub names: Vec<&'a str>,
    /// A few words of the job's command line.
    pub title: String,
    /// Whether the job is a shell that takes commands from the terminal.
    pub is_shell: bool,
    /// Whether every program in the job is a shell, so that only a shell can be blocked reading.
    pub only_shells: bool,
    /// Whether the job takes one expression or query at a time, as `node` and `psql` do.
    pub is_interpreter: bool,
    /// Whether the job may show the screen of a shell whose process we can't see, as `ssh` does.
    pub has_another_terminal: bool,
    pub agent: Option<&'a Agent>,
    pub reading: Option<bool>,
}

impl<'a> Job<'a> {
    pub fn of(rules: &'a Rules, evidence: &'a Evidence) -> Self {
        let patterns = &rules.program;
        let processes = evidence.foreground.as_ref().map_or(&[][..], |group| &group.processes);
        let mut names = vec![base_name(&evidence.command)];
        let mut only_shells = patterns.shell.is_match(names[0]);
        for own in processes.iter().map(|process| rules.names_of(process)) {
            only_shells &= own.first().is_none_or(|program| patterns.shell.is_match(program));
            names.extend(own);
        }
        let argv = processes.first().map_or(&[][..], |leader| &leader.argv);
        let leader = argv.first().map_or(names[0], |program| base_name(program));
        let is_shell = patterns.shell.is_match(leader) && is_interactive(argv);
        // A shell's own helpers, such as `git` for the prompt, share the shell's process group.
        let agent = rules.agent_named(&names).filter(|_| !is_shell);
        let title = Some(short_command(&argv.join(" "))).filter(|title| !title.is_empty());
        let nested = evidence.foreground.iter().flat_map(|group| &group.nested).next();
        let has_script = processes.first().is_some_and(|leader| rules.names_of(leader).len() > 1);
        Self {
            is_interpreter: patterns.interpreter.is_match(leader) && !has_script,
            has_another_terminal: nested.is_some()
                || names.iter().any(|name| patterns.relay.is_match(name)),
            title: title.unwrap_or_else(|| leader.to_owned()),
            names,
            is_shell,
            only_shells,
            agent,
            reading: evidence.foreground.as_ref().and_then(|group| group.reading_tty),
        }
    }
}

/// Whether a shell with this command line has neither a script nor `-c`.
fn is_interactive(argv: &[String]) -> bool {
    const TAKES_A_VALUE: [&str; 6] =
        ["--rcfile", "--init-file", "-o", "-O", "-C", "--init-command"];
    let mut words = argv.iter().skip(1);
    while let Some(word) = words.next() {
        let short_flags = word.strip_prefix('-').filter(|flags| !flags.starts_with('-'));
        if TAKES_A_VALUE.contains(&word.as_str()) {
            // Another user's command line may be split at its spaces, so the rest can't be told
            // from a script.
            if word == "-C" || words.next().is_none() {
                return true;
            }
        } else if !word.starts_with(['-', '+']) || short_flags.is_some_and(|f| f.contains('c')) {
            return false;
        }
    }
    true
}
