//! Builds an agent's command lines: the line that makes the agent ask before it acts, and the line
//! that starts the agent again.
//!
//! A command line may hold a prompt or a key, so only the flags that the profile lists are kept.

use std::{
    env,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use detect::{Profile, Start};

/// A service's PATH lacks what the user's shell adds. A relative path here starts at the home
/// folder.
const USUAL_FOLDERS: [&str; 10] = [
    ".local/bin",
    "bin",
    ".npm-global/bin",
    ".bun/bin",
    ".volta/bin",
    ".opencode/bin",
    ".local/share/mise/shims",
    ".asdf/shims",
    "/opt/homebrew/bin",
    "/usr/local/bin",
];
/// Longer than any model's name or folder's path that people type.
const VALUE_BYTES: usize = 200;

/// Whether the user's shell is likely to find `program`. Reads the disk, and so blocks the thread.
pub fn is_installed(program: &str, home: &Path) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let node_versions = home.join(".nvm/versions/node").read_dir().into_iter().flatten().flatten();
    let mut folders = env::split_paths(&path)
        .chain(USUAL_FOLDERS.map(|folder| home.join(folder)))
        .chain(node_versions.map(|version| version.path().join("bin")));
    folders.any(|folder: PathBuf| is_executable(&folder.join(program)))
}

/// Reads the disk, and so blocks the thread.
pub fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The words that start an agent. The agent resumes `conversation`, if its profile says how.
///
/// The words begin with `env`, so that no alias or function of the shell can add a flag.
/// `variables` are the arguments for `env`.
pub fn command(
    start: &Start,
    variables: &[String],
    program: &str,
    conversation: Option<&str>,
    arguments: &[String],
) -> Vec<String> {
    let resume =
        conversation.iter().flat_map(|id| start.resume.iter().map(|word| word.replace("{id}", id)));
    let variables = variables.iter().chain(&start.asking_variables).cloned();
    let before = ["env".to_owned()].into_iter().chain(variables).chain([program.to_owned()]);
    before.chain(resume).chain(arguments.iter().cloned()).collect()
}

/// The arguments that open the background session `job`, if the agent has such sessions.
pub fn attaching(start: &Start, job: &str) -> Option<Remembered> {
    let subcommand = start.attach.clone().filter(|_| is_plain(job) && !job.starts_with('-'))?;
    let arguments = vec![subcommand, job.to_owned()];
    Some(Remembered { arguments, is_reduced: false, left_out: None })
}

/// Formats a command for people to read, without its leading `env`.
pub fn shown(command: &[String]) -> String {
    let words = command.iter().skip_while(|word| *word == "env").cloned();
    crate::Shell::Bash.line(&words.collect::<Vec<_>>())
}

/// Whether `command` starts this agent with a flag that makes it act without asking.
pub fn skips_permissions(profile: &Profile, command: &[String]) -> bool {
    let Some(at) = command.iter().position(|word| Path::new(word).ends_with(profile.program()))
    else {
        return false;
    };
    let line = format!("{} ", command[at..].join(" ").replace('=', " "));
    profile
        .start
        .iter()
        .flat_map(|start| &start.skipping)
        .any(|flag| line.contains(&format!(" {flag} ")))
}

/// What is known of a running agent besides its arguments.
#[derive(Clone, Default)]
pub struct RunningState {
    /// The agent runs under another program, which may have restricted the agent.
    pub is_wrapped: bool,
    /// The agent now asks before it acts, however it was started.
    pub asks_now: bool,
    /// The value that [`Start::mode_option`] would have for the agent's current mode.
    pub mode: Option<String>,
}

/// The arguments with which an agent may be started again.
#[derive(Debug, PartialEq)]
pub struct Remembered {
    pub arguments: Vec<String>,
    /// Something that may have restricted the agent was left out, so the arguments select the
    /// agent's strictest mode.
    pub is_reduced: bool,
    /// The first flag that was left out. All later arguments were left out too.
    pub left_out: Option<String>,
}

/// Decides which of an agent's `arguments` to keep. Returns `None` if the agent was started for a
/// single job.
pub fn remember(start: &Start, arguments: &[String], known: &RunningState) -> Option<Remembered> {
    let is_one_off = |(at, word): (usize, &String)| {
        start.one_off.contains(word) && (at == 0 || word.starts_with('-'))
    };
    if arguments.iter().enumerate().take_while(|(_, word)| **word != "--").any(is_one_off) {
        return None;
    }
    let (mut flags, left_out) = listed_flags(start, arguments);
    let is_reduced = left_out.is_some() || known.is_wrapped;
    let sets_permissions = |flag: &Flag| find(&start.permissions, flag.name).is_some();
    let strictest = start.strictest.as_ref().unwrap_or(&start.asking);
    let is_strict = |flag: &Flag| {
        let words = flag.words();
        [&start.asking, strictest]
            .iter()
            .any(|mode| mode.windows(words.len()).any(|window| window == words))
    };
    let is_loosened = flags.iter().any(|flag| sets_permissions(flag) && !is_strict(flag));
    // A conversation that is resumed has its own mode. A new conversation would get the mode from
    // the agent's settings.
    let lacks_mode = start.resume.is_empty() && !flags.iter().any(sets_permissions);

    let current = start.mode_option.clone().zip(known.mode.clone().filter(|mode| is_plain(mode)));
    let current = current.map(|(option, mode)| vec![option, mode]);
    let skips = |words: &[String]| start.skipping.contains(&words.join(" "));
    let is_as_started = |mode: &Vec<String>| match flags.iter().any(sets_permissions) {
        true => flags
            .iter()
            .map(Flag::words)
            .any(|given| given == *mode || skips(&given) && skips(mode)),
        false => *mode == start.asking && !lacks_mode,
    };

    let mode = match () {
        () if is_reduced => Some(strictest),
        () if current.is_some() => current.as_ref().filter(|mode| !is_as_started(mode)),
        () if lacks_mode || (known.asks_now && is_loosened) => Some(&start.asking),
        () => None,
    };
    if let Some(mode) = mode {
        flags.retain(|flag| !sets_permissions(flag) && !mode.iter().any(|word| word == flag.name));
    }
    let arguments = flags.iter().flat_map(Flag::words).chain(mode.into_iter().flatten().cloned());
    // Even a flag's name may be part of a prompt.
    let is_name = |name: &&str| {
        (1..40).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
    };
    let left_out = left_out.map(|name| Some(name).filter(is_name).unwrap_or("a flag").to_owned());
    Some(Remembered { arguments: arguments.collect(), is_reduced, left_out })
}

/// The id of the conversation that `arguments` resume, if they name a conversation as [`command`]
/// does.
pub fn resumed(start: &Start, arguments: &[String]) -> Option<String> {
    const UUID_CHARS: usize = 36;
    let line = |words: &[String]| format!(" {}", words.join(" ").replace('=', " "));
    let (template, arguments) = (line(&start.resume), line(arguments));
    let id = arguments.strip_prefix(template.split_once("{id}")?.0)?.split(' ').next()?;
    let is_uuid = id.len() == UUID_CHARS && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    // OpenCode's ids are `ses_` and letters and digits.
    let is_session = id.starts_with("ses_") && is_plain(id);
    (is_uuid || is_session).then(|| id.to_owned())
}

struct Flag<'a> {
    name: &'a str,
    value: Option<&'a str>,
}

impl Flag<'_> {
    fn words(&self) -> Vec<String> {
        [self.name].into_iter().chain(self.value).map(str::to_owned).collect()
    }
}

/// What follows `name` in its entry of `list`: nothing, `VALUE` or `[VALUE]`.
fn find<'a>(list: &'a [String], name: &str) -> Option<&'a str> {
    let mut entries = list.iter().map(|entry| entry.split_once(' ').unwrap_or((entry, "")));
    entries.find(|(listed, _)| *listed == name).map(|(_, value)| value)
}

/// The flags to keep, and the name of the first flag that was not understood.
fn listed_flags<'a>(start: &Start, arguments: &'a [String]) -> (Vec<Flag<'a>>, Option<&'a str>) {
    let mut words = arguments.iter().map(String::as_str).peekable();
    let (mut flags, mut expects_id) = (Vec::new(), false);
    while let Some(word) = words.next() {
        if !word.starts_with('-') || word == "--" {
            let is_subcommand =
                start.resume.first().is_some_and(|first| first == word) && !expects_id;
            let is_id = expects_id && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
            if is_subcommand || (is_id && word != "--") {
                expects_id = true;
                continue;
            }
            // `ps` splits a path at its spaces too, and the first part may be another folder.
            let is_path = |flag: &mut Flag| {
                flag.value.is_some_and(|value| value.starts_with(['/', '.', '~']))
            };
            if word != "--"
                && !word.contains(' ')
                && let Some(cut) = flags.pop_if(is_path)
            {
                return (flags, Some(cut.name));
            }
            // This word starts the prompt. `ps` splits a prompt at its spaces, so a later flag may
            // be part of the prompt.
            return (flags, words.find(|later| word != "--" && later.starts_with('-')).map(|_| ""));
        }
        let (name, attached) =
            word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let kept = find(&start.permissions, name).or(find(&start.kept, name));
        // A flag that names the working folder is dropped, because the agent is restored in that
        // folder.
        let directory = start.directory.iter().any(|option| option == name).then_some("VALUE");
        let value = match kept.or(find(&start.ignored, name)).or(directory) {
            None => return (flags, Some(name)),
            Some("") if attached.is_some() => return (flags, Some(name)),
            Some("") => None,
            Some(_) => attached.or_else(|| words.next_if(|next| !next.starts_with('-'))),
        };
        match kept {
            Some("VALUE") if value.is_none() => return (flags, Some(name)),
            Some(_) if !value.is_none_or(is_plain) => return (flags, Some(name)),
            Some(_) => flags.push(Flag { name, value }),
            None => {}
        }
    }
    (flags, None)
}

/// Whether a value is a name or a path. An address or a setting may hold a secret.
pub(crate) fn is_plain(value: &str) -> bool {
    let fits = |c: char| c.is_alphanumeric() || "_-./:,[]".contains(c);
    (1..=VALUE_BYTES).contains(&value.len()) && value.chars().all(fits) && !value.contains("://")
}

#[cfg(test)]
mod tests {
    use detect::Rules;

    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    fn profile(line: &str) -> std::sync::Arc<Profile> {
        Rules::builtin().profiles().find(|profile| line.starts_with(&profile.id)).unwrap().clone()
    }

    fn remembered(line: &str, known: RunningState) -> Option<(String, bool)> {
        let found = remember(profile(line).start.as_ref().unwrap(), &words(line)[1..], &known)?;
        Some((found.arguments.join(" "), found.is_reduced))
    }

    const CODEX_ASKING: &str = "--no-daemon --ask-for-approval on-request --sandbox read-only";

    #[test]
    fn listed_flags_are_kept_and_a_prompt_is_not() {
        for (line, kept) in [
            ("claude", ""),
            ("claude --dangerously-skip-permissions fix it", "--dangerously-skip-permissions"),
            ("claude --resume 1f --model=opus[1m] -c", "--model opus[1m]"),
            ("claude --resume --permission-mode plan -- -p", "--permission-mode plan"),
            ("codex --yolo resume 01a2-ff --no-daemon go on", "--yolo --no-daemon"),
            ("codex --cd ../other --no-daemon", "--no-daemon"),
            ("cline", "--auto-approve false"),
            ("opencode --session ses_1 --fork --auto", "--auto"),
        ] {
            assert_eq!(remembered(line, Default::default()), Some((kept.into(), false)), "{line}");
        }
    }

    #[test]
    fn what_is_not_understood_leads_to_the_strictest_mode() {
        for (line, kept) in [
            (
                "claude --dangerously-skip-permissions --disallowedTools Bash",
                "--permission-mode plan",
            ),
            ("claude explain --dangerously-skip-permissions", "--permission-mode plan"),
            ("claude --model opus --settings {\"key\":1}", "--model opus --permission-mode plan"),
            ("claude --add-dir /Users/me/Projects Archive", "--permission-mode plan"),
            ("claude --model https://me:secret@host", "--permission-mode plan"),
            ("claude --dangerously-skip-permissions=false", "--permission-mode plan"),
            ("codex --no-daemon --yolo -c key=secret", CODEX_ASKING),
        ] {
            assert_eq!(remembered(line, Default::default()), Some((kept.into(), true)), "{line}");
        }
        let wrapped = RunningState { is_wrapped: true, ..Default::default() };
        assert_eq!(remembered("codex --yolo", wrapped), Some((CODEX_ASKING.into(), true)));
    }

    #[test]
    fn an_agent_that_asks_by_now_goes_on_asking() {
        let asks = RunningState { asks_now: true, ..Default::default() };
        for (line, kept) in [
            ("claude --dangerously-skip-permissions", "--permission-mode default"),
            ("claude --permission-mode plan", "--permission-mode plan"),
            ("codex --yolo --no-daemon", CODEX_ASKING),
        ] {
            assert_eq!(remembered(line, asks.clone()), Some((kept.into(), false)), "{line}");
        }
    }

    #[test]
    fn an_agent_comes_back_in_the_mode_that_it_is_in() {
        for (line, mode, kept) in [
            ("claude --permission-mode default", "plan", "--permission-mode plan"),
            (
                "claude --permission-mode acceptEdits",
                "acceptEdits",
                "--permission-mode acceptEdits",
            ),
            ("claude", "acceptEdits", "--permission-mode acceptEdits"),
            ("claude", "default", ""),
            ("claude --dangerously-skip-permissions", "default", "--permission-mode default"),
            ("gemini --yolo", "yolo", "--yolo"),
        ] {
            let now = RunningState { mode: Some(mode.into()), asks_now: true, is_wrapped: false };
            assert_eq!(remembered(line, now), Some((kept.into(), false)), "{line}");
        }
    }

    #[test]
    fn the_conversation_is_read_back_from_a_restored_command() {
        let id = "01a2b32e-4807-7f42-b571-f05852d8ebb9";
        let session = "ses_d2a0101dcffeYf3zDlFZpIGZpO";
        for (agent, id) in [("codex", id), ("copilot", id), ("gemini", id), ("kilo", session)] {
            let start = profile(agent).start.clone().unwrap();
            let restored = command(&start, &[], agent, Some(id), &start.asking);
            let arguments = &restored[2 + start.asking_variables.len()..];
            assert_eq!(resumed(&start, arguments).as_deref(), Some(id), "{agent}");
            assert_eq!(resumed(&start, &words(&format!("--key {id}"))), None);
        }
    }

    #[test]
    fn a_single_job_is_not_remembered() {
        for line in ["claude --model opus -p hello", "codex exec hello"] {
            assert_eq!(remembered(line, Default::default()), None);
        }
    }

    #[test]
    fn a_command_that_skips_permissions_is_known() {
        for (line, skips) in [
            ("claude --permission-mode=bypassPermissions", true),
            ("claude --allow-dangerously-skip-permissions", false),
            ("codex -a never", true),
            ("codex -a on-request", false),
            ("opencode --auto", true),
            ("opencode --dangerously-skip-permissions", true),
            ("opencode --agent auto", false),
            ("kilo --continue --auto", true),
            ("kilo --yolo", true),
        ] {
            assert_eq!(skips_permissions(&profile(line), &words(line)), skips, "{line}");
        }
    }
}
