//! Recognises the programs that Kiro CLI, Amazon Q and Fig put in place of each shell. Such a
//! wrapper runs the real shell on a second terminal, and passes all input and output through.

const WRAPPERS: [&str; 4] = ["kiro-cli-term", "qterm", "cwterm", "figterm"];

/// Whether a command line is a wrapper's, which starts like `zsh (kiro-cli-term)`.
pub fn is_wrapper(command_line: &str) -> bool {
    let second = command_line.split(' ').nth(1).unwrap_or_default();
    let name = second.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    name.is_some_and(|name| WRAPPERS.contains(&name))
}
