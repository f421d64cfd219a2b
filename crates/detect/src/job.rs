//! What the process evidence says about the foreground job.

use crate::{Evidence, Process, Rules, rules::Agent};

/// The program that has the terminal.
pub(crate) struct Job<'a> {
    /// The base names of its programs, and of the scripts that they run.
    pub names: Vec<&'a str>,
    /// A few words of its command line.
    pub title: String,
    /// Whether it is a shell that takes commands from the terminal.
    pub is_shell: bool,
    /// Whether nothing in it but a shell can be what is blocked.
    pub only_shells: bool,
    /// Whether it takes one expression or query at a time, as `node` and `psql` do.
    pub is_interpreter: bool,
    /// Whether its screen may be that of a shell which we can't see, as with `ssh`.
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
        for own in processes.iter().map(|process| self::names(rules, process)) {
            only_shells &= own.first().is_none_or(|program| patterns.shell.is_match(program));
            names.extend(own);
        }
        let argv = processes.first().map_or(&[][..], |leader| &leader.argv);
        let leader = argv.first().map_or(names[0], |program| base_name(program));
        let is_shell = patterns.shell.is_match(leader) && is_interactive(argv);
        // A shell's own helpers, such as `git` for its prompt, share its group.
        let agent = rules.agent_named(&names).filter(|_| !is_shell);
        let title = Some(short_command(&argv.join(" "))).filter(|title| !title.is_empty());
        let nested = evidence.foreground.iter().flat_map(|group| &group.nested).next();
        let has_script =
            processes.first().is_some_and(|leader| self::names(rules, leader).len() > 1);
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

/// The base name of a process's program, and of the script that it runs.
pub(crate) fn names<'a>(rules: &Rules, process: &'a Process) -> Vec<&'a str> {
    let Some((program, arguments)) = process.argv.split_first() else { return Vec::new() };
    let program = base_name(program);
    let runs_script =
        rules.program.launcher.is_match(program) && !arguments.iter().any(|word| word == "-c");
    let script = arguments.iter().find(|word| runs_script && !word.starts_with('-'));
    [program].into_iter().chain(script.map(|path| base_name(path))).collect()
}

/// The last part of a program's path, without the dash that starts a login shell's name.
pub(crate) fn base_name(path: &str) -> &str {
    let program = path.split(' ').next().unwrap_or(path);
    let name = if path.starts_with('/') { path } else { program };
    name.rsplit('/').next().unwrap_or(name).trim_start_matches('-')
}

/// Whether a shell with this command line has neither a script nor `-c`.
fn is_interactive(argv: &[String]) -> bool {
    const TAKES_A_VALUE: [&str; 6] =
        ["--rcfile", "--init-file", "-o", "-O", "-C", "--init-command"];
    let mut words = argv.iter().skip(1);
    while let Some(word) = words.next() {
        let short_flags = word.strip_prefix('-').filter(|flags| !flags.starts_with('-'));
        if TAKES_A_VALUE.contains(&word.as_str()) {
            // `ps` splits the value at its spaces, so the rest can't be told from a script.
            if word == "-C" || words.next().is_none() {
                return true;
            }
        } else if !word.starts_with(['-', '+']) || short_flags.is_some_and(|f| f.contains('c')) {
            return false;
        }
    }
    true
}

/// A command without the variables and wrappers before it, or its program's folder.
pub(crate) fn bare_command(command: &str) -> String {
    const WRAPPERS: [&str; 7] = ["sudo", "time", "env", "nice", "exec", "command", "nohup"];
    let is_prefix = |word: &&str| word.contains('=') || WRAPPERS.contains(word);
    let mut words = command.split_whitespace().skip_while(is_prefix);
    words.next().map(base_name).into_iter().chain(words).collect::<Vec<_>>().join(" ")
}

/// The program and the plain words after it, such as `cargo test`. Options may hold secrets.
pub(crate) fn short_command(command: &str) -> String {
    const WORDS: usize = 3;
    const WORD_CHARS: usize = 20;
    let command = bare_command(command);
    let mut words = command.split(' ').filter(|word| *word != "-m");
    let program = words.next();
    let is_path = |word: &str| word.starts_with('/') || word.starts_with("./");
    let arguments = words.map(|word| if is_path(word) { base_name(word) } else { word });
    let is_plain = |word: &&str| {
        word.len() <= WORD_CHARS
            && word.starts_with(char::is_alphanumeric)
            && word.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
    };
    program
        .into_iter()
        .chain(arguments.take_while(is_plain))
        .take(WORDS)
        .collect::<Vec<_>>()
        .join(" ")
}
