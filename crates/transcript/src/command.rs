//! Tells what a command line does, as far as a receipt needs to know.

use std::path::{Component, Path, PathBuf};

use crate::{
    opening::opening,
    test_command::{includes, runs_tests},
};

/// Commands that only prepare or report, and are not taken for the cause of a failure.
const HARMLESS: [&str; 7] = ["cd", "source", ".", "export", "unset", "set", "echo"];

pub struct CommandLine {
    /// The line's folder and command, joined as a path. Two runs of one command have the same
    /// subject.
    pub subject: String,
    pub tests: Option<Tests>,
}

/// The part of a command line that runs tests.
pub struct Tests {
    pub command: String,
    folder: PathBuf,
    /// Whether the line's exit status is 0 only if the tests' status was 0. A pipe or `;` after the
    /// tests breaks that link.
    decides_status: bool,
    /// Whether another command may have failed before the tests, or after the tests.
    others_before: bool,
    others_after: bool,
}

impl CommandLine {
    /// `start` is the folder that the line starts in, or empty if that folder is not known.
    pub fn parse(line: &str, start: &str) -> Self {
        let whole = line.trim().replace("2>&1", "").replace("\\\n", " ");
        let (line, here_documents) = split_here_documents(&whole);
        let all: Vec<_> = commands(line.trim_end()).collect();
        let test = all.iter().rposition(|(command, _)| runs_tests(command));
        let main = test.or(all.iter().position(|(command, _)| !command.starts_with("cd ")));
        let (before, from_main) = all.split_at(main.unwrap_or(0));
        let may_fail = |(command, _): &(&str, &str)| {
            !HARMLESS.contains(&command.split(' ').next().unwrap_or_default())
                && !runs_tests(command)
        };
        let moves = before.iter().filter_map(|(command, _)| command.strip_prefix("cd "));
        let folder = moves.fold(PathBuf::from(start), change_folder);
        let tests = from_main.first().filter(|_| test.is_some()).map(|(command, _)| Tests {
            command: opening(command),
            folder: folder.clone(),
            decides_status: from_main
                .iter()
                .all(|(_, rest)| rest.is_empty() || rest.starts_with("&&")),
            others_before: before.iter().any(|step| step.1.starts_with("&&") && may_fail(step)),
            others_after: from_main.iter().any(may_fail),
        });
        let command = match &tests {
            Some(tests) => tests.command.clone(),
            None => {
                let rest: Vec<&str> = from_main.iter().map(|(command, _)| *command).collect();
                opening(&[&rest.join(" && "), " ", &here_documents].concat())
            }
        };
        Self { subject: subject(&folder, &command), tests }
    }
}

impl Tests {
    /// The subject that `command` would have in the folder of these tests, if these tests include
    /// all that `command` runs.
    pub fn subject_if_included(&self, command: &str) -> Option<String> {
        includes(&self.command, command).then(|| subject(&self.folder, command))
    }

    /// Whether the tests passed, as far as the line's own success tells.
    pub fn passed(&self, succeeded: Option<bool>) -> Option<bool> {
        let is_theirs = |succeeded: &bool| *succeeded || !(self.others_before || self.others_after);
        succeeded.filter(|succeeded| self.decides_status && is_theirs(succeeded))
    }

    /// Whether the line is known to have reached the tests.
    pub fn ran(&self, succeeded: Option<bool>) -> bool {
        succeeded != Some(false) || !self.others_before
    }
}

fn subject(folder: &Path, command: &str) -> String {
    folder.join(command.trim_start_matches('/')).to_string_lossy().into_owned()
}

/// Splits a script into the lines that are commands and the lines that are the text of a
/// here-document.
fn split_here_documents(whole: &str) -> (String, String) {
    let (mut commands, mut texts, mut lines) = (String::new(), String::new(), whole.lines());
    while let Some(line) = lines.next() {
        commands.extend([line, "\n"]);
        let after =
            line.split_once("<<").map(|(_, rest)| rest).filter(|rest| !rest.starts_with('<'));
        let ends_word = |c: char| c.is_whitespace() || "'\";&|<>)".contains(c);
        let word = after.map(|rest| rest.trim_start_matches(['-', ' ', '\'', '"', '\\']));
        if let Some(end) = word.and_then(|word| word.split(ends_word).next()) {
            let text = lines.by_ref().take_while(|line| line.trim() != end);
            texts.extend(text.flat_map(|line| [line, "\n"]));
        }
    }
    (commands, texts)
}

/// Where `cd` leads from `folder`.
fn change_folder(mut folder: PathBuf, argument: &str) -> PathBuf {
    for part in PathBuf::from(argument.trim_matches([' ', '"', '\''])).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = folder.pop(),
            _ => folder.push(part),
        }
    }
    folder
}

pub fn commits(line: &str) -> bool {
    commands(&split_here_documents(line).0).any(|(command, _)| {
        let mut words = command.split_whitespace();
        words.next() == Some("git") && words.take(5).any(|word| word == "commit")
    })
}

/// Each simple command, with the rest of the line after that command. Separators inside quotes are
/// text.
fn commands(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut quote = None;
    let is_separator = move |&(_, c): &(usize, char)| {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && matches!(c, '&' | '|' | ';' | '\n')
    };
    let ends = line.char_indices().filter(is_separator).map(|(at, _)| at).chain([line.len()]);
    let all = ends.scan(0, move |start, end| {
        let command = &line[std::mem::replace(start, end + 1)..end];
        Some((command.trim_matches([' ', '\t', '(', ')']), &line[end..]))
    });
    all.filter(|(command, _)| !command.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lines_status_counts_for_its_tests_only_where_it_must_be_theirs() {
        // What is known of the tests if the line succeeds, and if it fails.
        let (both, neither) = ([Some(true), Some(false)], [None, None]);
        for (line, expected) in [
            ("cd shop && npm test 2>&1", Some(("npm test", both))),
            (
                "CI=1 uv run python -m pytest -q && echo ok",
                Some(("CI=1 uv run python -m pytest -q", both)),
            ),
            ("npm test && npm run lint", Some(("npm test", [Some(true), None]))),
            ("npm run build && npm test", Some(("npm test", [Some(true), None]))),
            ("npm run build; npm test", Some(("npm test", both))),
            ("cargo test 2>&1 | tail -5", Some(("cargo test", neither))),
            ("go test ./... || true", Some(("go test ./...", neither))),
            ("test -f a && cat tests/test.py", None),
            ("git commit -m 'Fix it; npm test passes'", None),
            (
                "npm test && git commit -m \"$(cat <<'END'\nFix\nEND\n)\"",
                Some(("npm test", [Some(true), None])),
            ),
            ("cat > run.sh <<END\npytest\nEND", None),
            ("python - <<'END'\nprint(\"it's\")\nEND\nnpm test", Some(("npm test", both))),
        ] {
            let found = CommandLine::parse(line, "").tests;
            let known = |tests: &Tests| [true, false].map(|status| tests.passed(Some(status)));
            assert_eq!(
                found.as_ref().map(|tests| (&*tests.command, known(tests))),
                expected,
                "{line}"
            );
        }
        assert!(commits("git add . && git -c a=b commit -qm x") && !commits("echo 'git commit'"));
    }

    #[test]
    fn a_subject_has_the_folder_that_the_command_ran_in() {
        for (line, start, subject) in [
            ("npm test", "", "npm test"),
            ("cd ../api && . env.sh && npm test | tail", "/shop/web", "/shop/api/npm test"),
            ("(cd '/my shop' && make)", "/home", "/my shop/make"),
            ("cd api && make && make install", "/shop", "/shop/api/make && make install"),
        ] {
            assert_eq!(CommandLine::parse(line, start).subject, subject);
        }
    }
}
