//! Shortens a program's path or a command line to the words that name it.

/// The last part of a program's path, without the dash that starts a login shell's name.
pub(crate) fn base_name(path: &str) -> &str {
    let program = path.split(' ').next().unwrap_or(path);
    let name = if path.starts_with('/') { path } else { program };
    name.rsplit('/').next().unwrap_or(name).trim_start_matches('-')
}

/// A command without the variables and wrappers in front, and without its program's folder.
pub(crate) fn bare_command(command: &str) -> String {
    const WRAPPERS: [&str; 7] = ["sudo", "time", "env", "nice", "exec", "command", "nohup"];
    let is_prefix = |word: &&str| word.contains('=') || WRAPPERS.contains(word);
    let mut words = command.split_whitespace().skip_while(is_prefix);
    words.next().map(base_name).into_iter().chain(words).collect::<Vec<_>>().join(" ")
}

/// The program and the plain words after it, such as `cargo test`. Options are left out, because
/// they may hold secrets.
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
