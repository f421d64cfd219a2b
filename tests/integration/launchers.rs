//! `cc`, `cx` and `claude-teams`, with a stand-in agent that writes down how it was started.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::harness::{World, until};

const SHELLS: [&str; 3] = ["bash", "zsh", "fish"];

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "--", "--help", "two words", "", "it's", "\"", "$HOME `id` $(id)", "a\\", "\\'", "!!", "*", "~",
    "=ls", "{a,b}", "#{pid} #(id)", ";", "line\nbreak\n", "tab\t", "\x1b[201~\x03", "日本語", "%1",
];

/// Folder names, each with the text that stands for it in a session's name.
const FOLDERS: [(&str, &str); 5] = [
    ("my.app", "my_app"),
    ("a:b", "a_b"),
    ("a b", "a_b"),
    ("日本語", "___"),
    ("#(touch x)", "__touch_x_"),
];

fn init(shell: &str, flags: &str) -> String {
    match shell {
        "fish" => format!("agent-monitor shell-init fish {flags} | source"),
        _ => format!("eval \"$(agent-monitor shell-init {shell} {flags})\""),
    }
}

struct Desk {
    world: World,
    shell: String,
}

impl Desk {
    /// `rc` is what the shell runs at its start.
    fn new(shell: &str, rc: &str) -> Self {
        let world = World::new();
        let record = "printf '%s\\0' \"${0##*/}\" \"$CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS\" \"$@\"";
        for agent in ["claude", "codex"] {
            let script = format!("#!/bin/sh\n{record} >> started\necho agent ran\n");
            let path = world.write(&format!("bin/{agent}"), script);
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let ours = Path::new(env!("CARGO_BIN_EXE_agent-monitor")).parent().unwrap().display();
        // The stand-ins come first, whatever the system's profile does to PATH.
        let rc = format!("export PATH=\"$HOME/bin:{ours}:$PATH\"\n{rc}\n");
        for file in [".profile", ".zshrc", ".config/fish/config.fish"] {
            world.write(file, &rc);
        }
        let found = world.command("sh").args(["-c", &format!("command -v {shell}")]).output();
        let shell = String::from_utf8(found.unwrap().stdout).unwrap().trim().to_owned();
        assert!(!shell.is_empty(), "a shell is not installed");
        Self { world, shell }
    }

    fn folder(&self, name: &str) -> PathBuf {
        self.world.write(&format!("{name}/started"), "").parent().unwrap().to_owned()
    }

    fn detached(&self, launcher: &str, folder: &Path) -> Command {
        let mut command = self.world.command(env!("CARGO_BIN_EXE_agent-monitor"));
        command.args([launcher, "--detach"]).current_dir(folder).env("SHELL", &self.shell);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs a launcher, and returns the new session's name.
    #[track_caller]
    fn launch(&self, launcher: &str, folder: &Path, arguments: &[&str]) -> String {
        let output = self.detached(launcher, folder).args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// How the agent was started: its name, whether teams were on, and its arguments.
    #[track_caller]
    fn started(&self, session: &str, folder: &Path) -> Vec<String> {
        self.world.see(&format!("={session}:"), "agent ran");
        let record = fs::read_to_string(folder.join("started")).unwrap();
        record.split_terminator('\0').map(str::to_owned).collect()
    }
}

#[test]
fn every_argument_reaches_the_agent_as_it_was_given() {
    for shell in ["bash", "zsh", "fish", "sh"] {
        let desk = Desk::new(shell, "");
        let folder = desk.folder("shop");
        let session = desk.launch("cx", &folder, AWKWARD);
        let started = desk.started(&session, &folder);
        assert_eq!(started, [&["codex", "", "--yolo", "--no-daemon"], AWKWARD].concat(), "{shell}");
        desk.world.type_line(&format!("={session}:"), "echo shell-$(echo lives)");
        desk.world.see(&format!("={session}:"), "shell-lives");
    }
}

#[test]
fn an_awkward_directory_gets_a_plain_name_and_runs_nothing() {
    for shell in SHELLS {
        let desk = Desk::new(shell, "");
        for (name, plain) in FOLDERS {
            let folder = desk.folder(name);
            let session = desk.launch("cc", &folder, &[]);
            assert_eq!(session[..session.len() - 8], format!("cc_{plain}_"));
            assert_eq!(
                desk.started(&session, &folder),
                ["claude", "", "--dangerously-skip-permissions"]
            );
            assert!(!folder.join("x").exists() && !desk.world.home().join("x").exists());
        }
        assert_eq!(desk.world.sessions().len(), FOLDERS.len());
    }
}

#[test]
fn several_starts_at_once_and_one_through_a_link_share_one_agent() {
    for shell in SHELLS {
        let desk = Desk::new(shell, "");
        let (folder, link) = (desk.folder("shop"), desk.world.home().join("link"));
        symlink(&folder, &link).unwrap();
        let all = [(); 6].map(|()| desk.detached("cc", &folder).spawn().unwrap());
        let all = all.map(|child| child.wait_with_output().unwrap());
        let session = desk.launch("cc", &link, &[]);
        for output in all {
            assert_eq!(String::from_utf8_lossy(&output.stdout).trim_end(), session, "{output:?}");
        }
        assert_eq!(desk.started(&session, &folder).len(), 3);
        assert_eq!(desk.world.sessions(), [session]);
    }
}

#[test]
fn an_rc_file_that_is_slow_and_eats_input_does_not_lose_the_command() {
    for shell in SHELLS {
        let desk = Desk::new(shell, "echo loading; bash -c 'read -t 1 eaten'");
        let folder = desk.folder("shop");
        let session = desk.launch("cc", &folder, &["hello"]);
        assert_eq!(desk.started(&session, &folder).last().unwrap(), "hello", "{shell}");
    }
}

#[test]
fn it_attaches_from_outside_tmux_and_switches_the_client_from_inside() {
    for (shell, (name, plain)) in
        SHELLS.into_iter().flat_map(|shell| FOLDERS.map(|folder| (shell, folder)))
    {
        let desk = Desk::new(shell, &init(shell, ""));
        let (world, folder) = (&desk.world, desk.folder(name));
        let (cc, cx) = (format!("cc_{plain}_"), format!("cx_{plain}_"));
        // A pane of a second tmux server stands in for the terminal.
        let terminal = |arguments: &[&str]| world.tmux(&[&["-L", "terminal"], arguments].concat());
        let start =
            format!("cd '{name}'; exec env -u TMUX -u TMUX_PANE SHELL={0} {0} -l", desk.shell);
        terminal(&["new-session", "-d", "-x100", "-y30", &start]);
        until(|| terminal(&["capture-pane", "-p"]), |screen| screen.contains(['$', '#', '%', '>']));
        let attached = |prefix: &str| {
            let clients = || world.try_tmux(&["list-clients", "-F#{session_name}"]).stdout;
            let clients = || String::from_utf8(clients()).unwrap().trim_end().to_owned();
            until(clients, |clients| clients.starts_with(prefix) && !clients.contains('\n'))
        };
        terminal(&["send-keys", "cc 'from outside'", "Enter"]);
        assert_eq!(desk.started(&attached(&cc), &folder).last().unwrap(), "from outside");
        terminal(&["send-keys", "cx 'from inside'", "Enter"]);
        assert_eq!(desk.started(&attached(&cx), &folder).last().unwrap(), "from inside");
        terminal(&["send-keys", "agent-monitor cc", "Enter"]);
        attached(&cc);
        assert_eq!(world.sessions().len(), 2);
        assert!(!folder.join("x").exists() && !world.home().join("x").exists());
    }
}

#[test]
fn shell_init_can_leave_the_launchers_out() {
    let world = World::new();
    for shell in SHELLS {
        for (flags, defined) in [("", true), ("--no-launchers", false)] {
            let script = format!("{}; type cc", init(shell, flags));
            let output = world.command(shell).args(["-c", &script]).output().unwrap();
            let kind = String::from_utf8_lossy(&output.stdout);
            assert_eq!(kind.contains("function"), defined, "{shell}: {output:?}");
        }
    }
}

#[test]
fn the_config_can_drop_the_dangerous_flags() {
    let desk = Desk::new("bash", "");
    let config =
        "[launchers]\ncc = \"claude --model 'a b'\"\ncx = [\"~/bin/codex\", \"it's, x\"]\n";
    desk.world.write(".config/agent-monitor/config.toml", config);
    let (one, two) = (desk.folder("one"), desk.folder("two"));
    assert_eq!(desk.started(&desk.launch("cc", &one, &[]), &one), ["claude", "", "--model", "a b"]);
    assert_eq!(desk.started(&desk.launch("cx", &two, &[]), &two), ["codex", "", "it's, x"]);
}

#[test]
fn rules_that_are_wrong_or_switch_the_agent_off_leave_its_launcher() {
    let desk = Desk::new("bash", "");
    for (name, rules) in [("wrong", "[[rule"), ("off", "off = ['claude']")] {
        desk.world.write(".config/agent-monitor/rules.toml", rules);
        let folder = desk.folder(name);
        assert_eq!(desk.started(&desk.launch("cc", &folder, &[]), &folder)[0], "claude");
    }
}

#[test]
fn a_team_starts_with_teams_on_in_a_wide_window_of_its_own() {
    let desk = Desk::new("bash", "");
    let folder = desk.folder("shop");
    let session = desk.launch("claude-teams", &folder, &["--model", "sonnet"]);
    let expected = ["claude", "1", "--teammate-mode", "auto", "--model", "sonnet"];
    assert_eq!(desk.started(&session, &folder), expected);
    assert_eq!(
        desk.world.format(&format!("={session}:"), "#{window_panes} #{window_width}"),
        "1 240"
    );
}

#[test]
fn without_a_terminal_it_starts_nothing_and_names_the_way_round() {
    let desk = Desk::new("bash", "");
    let output = desk.world.run(&["cc"]);
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("--detach")
    );
    assert!(!desk.world.try_tmux(&["list-sessions"]).status.success());
}
