use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::until;

/// A home folder with a tmux server of its own, which starts with the first session.
pub struct World {
    home: TempDir,
}

impl World {
    pub fn new() -> Self {
        // On macOS, TMPDIR is too long for the paths of the sockets under it.
        let home = tempfile::Builder::new().prefix("am-").tempdir_in("/tmp").unwrap();
        // Without these folders, fish reads every man page in the background, which takes a core
        // for minutes.
        for folder in [".local/share", ".cache"] {
            fs::create_dir_all(home.path().join(folder).join("fish/generated_completions"))
                .unwrap();
        }
        Self { home }
    }

    pub fn home(&self) -> PathBuf {
        self.home.path().canonicalize().unwrap()
    }

    /// Writes a file under the home folder.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Writes a shell script that our commands find on `PATH`, before any real `name`.
    pub fn stand_in(&self, name: &str, script: &str) {
        let source = self.write(&format!("{name}.sh"), format!("#!/bin/sh\n{script}\n"));
        fs::create_dir_all(self.home().join("stand-ins")).unwrap();
        // `install` makes the copy. If this process wrote it, another test's fork could hold it
        // open for writing, and then it could not be run.
        let mut install = self.command("install");
        succeeded(install.arg(source).arg(format!("stand-ins/{name}")).output().unwrap());
    }

    /// A command that has nothing of the caller's environment but `PATH`, with our binary first.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let ours = Path::new(env!("CARGO_BIN_EXE_agent-monitor")).parent().unwrap();
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.home()).stdin(Stdio::null());
        let (home, path) = (self.home(), std::env::var("PATH").unwrap());
        command.env("PATH", format!("{}/stand-ins:{}:{path}", home.display(), ours.display()));
        command.env("HOME", self.home()).env("TMUX_TMPDIR", self.home()).env("SHELL", "/bin/sh");
        // A bash that ends after the home folder was emptied would leave its history there.
        command.env("HISTFILE", "");
        command.env("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });
        command
    }

    /// Runs `agent-monitor` to its end.
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(env!("CARGO_BIN_EXE_agent-monitor")).args(arguments).output().unwrap()
    }

    /// Runs `agent-monitor`, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn cli(&self, arguments: &[&str]) -> String {
        succeeded(self.run(arguments))
    }

    /// Runs tmux as the person at the desk would, and asserts that the command succeeds.
    #[track_caller]
    pub fn tmux(&self, arguments: &[&str]) -> String {
        succeeded(self.try_tmux(arguments))
    }

    pub fn try_tmux(&self, arguments: &[&str]) -> Output {
        self.command("tmux").args(["-u", "-f", "/dev/null"]).args(arguments).output().unwrap()
    }

    /// Starts an 80x24 session that runs `command`, and returns its pane's id.
    #[track_caller]
    pub fn session(&self, name: &str, command: &str) -> String {
        self.tmux(&["new-session", "-dP", "-F#{pane_id}", "-x80", "-y24", "-s", name, command])
    }

    /// Starts a session with a plain bash, and waits for its prompt.
    pub fn shell(&self, name: &str) -> String {
        let pane = self.session(name, "PS1='desk$ ' exec bash --norc --noprofile");
        self.see(&pane, "desk$");
        pane
    }

    /// A command that runs `shell` as Kiro CLI does: on a second terminal, under a wrapper that is
    /// named like `zsh (kiro-cli-term)`.
    pub fn wrapped(&self, shell: &str) -> String {
        let log = self.wrapper_log();
        let arguments = match cfg!(target_os = "macos") {
            true => format!("-q {log} {shell}"),
            false => format!("-qc 'exec {shell}' {log}"),
        };
        let script = format!("SHELL=/bin/sh exec -a 'zsh (kiro-cli-term)' script {arguments}");
        format!("bash {}", self.write("wrapper.sh", script).display())
    }

    /// The file that this world's wrappers write to. Its name tells them from those of other tests.
    fn wrapper_log(&self) -> String {
        self.home().join("wrapper.log").display().to_string()
    }

    /// Starts a session that records every byte typed in it, after running `setup`.
    pub fn recorder(&self, name: &str, setup: &str) -> Recorder {
        self.record(&["new-session", "-d", "-x80", "-y24", "-s", name], setup)
    }

    /// Like [`World::recorder`], in a pane that the tmux command `create` makes.
    pub fn record(&self, create: &[&str], setup: &str) -> Recorder {
        let command = format!("{setup}; : > \"typed$TMUX_PANE\"; exec cat >> \"typed$TMUX_PANE\"");
        let pane = self.tmux(&[create, &["-P", "-F#{pane_id}", &command]].concat());
        until(|| self.format(&pane, "#{pane_current_command}"), |command| command == "cat");
        Recorder { file: self.home().join(format!("typed{pane}")), pane }
    }

    pub fn format(&self, target: &str, format: &str) -> String {
        self.tmux(&["display-message", "-p", "-t", target, format])
    }

    /// The children of the process `parent` whose names match `pattern`.
    pub fn children(&self, parent: impl ToString, pattern: &str) -> Vec<Pid> {
        self.processes(&["-P", &parent.to_string(), pattern])
    }

    fn processes(&self, pgrep_arguments: &[&str]) -> Vec<Pid> {
        let found = self.command("pgrep").args(pgrep_arguments).output();
        let found = String::from_utf8(found.unwrap().stdout).unwrap();
        found.lines().filter_map(|pid| Pid::from_raw(pid.parse().unwrap())).collect()
    }

    pub fn screen(&self, pane: &str) -> String {
        self.tmux(&["capture-pane", "-p", "-J", "-t", pane])
    }

    /// Waits until tmux itself shows `text` in the pane.
    #[track_caller]
    pub fn see(&self, pane: &str, text: &str) -> String {
        until(|| self.screen(pane), |screen| screen.contains(text))
    }

    /// Types a line at the desk.
    pub fn type_line(&self, pane: &str, line: &str) {
        self.tmux(&["send-keys", "-t", pane, "-l", line, ";", "send-keys", "-t", pane, "Enter"]);
    }

    pub fn sessions(&self) -> Vec<String> {
        self.tmux(&["list-sessions", "-F#{session_name}"]).lines().map(str::to_owned).collect()
    }

    /// Ends tmux, and waits until a new one can start.
    pub fn kill_tmux(&self) {
        self.tmux(&["kill-server"]);
        until(|| self.try_tmux(&["list-sessions"]).stderr, |error| error.starts_with(b"no server"));
    }

    /// Stops tmux with SIGSTOP until the returned guard is dropped.
    pub fn freeze_tmux(&self) -> Frozen {
        let pid = Pid::from_raw(self.tmux(&["display-message", "-p", "#{pid}"]).parse().unwrap())
            .unwrap();
        kill_process(pid, Signal::STOP).unwrap();
        Frozen(pid)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let sockets = self.home().join(format!("tmux-{}", rustix::process::getuid().as_raw()));
        for socket in fs::read_dir(sockets).into_iter().flatten().flatten() {
            _ = self.command("tmux").arg("-S").arg(socket.path()).arg("kill-server").output();
        }
        // A wrapper outlives its pane, because `script` ignores the hangup.
        if fs::exists(self.wrapper_log()).unwrap_or_default() {
            for wrapper in self.processes(&["-f", &self.wrapper_log()]) {
                _ = kill_process(wrapper, Signal::KILL);
            }
        }
    }
}

pub struct Frozen(Pid);

impl Drop for Frozen {
    fn drop(&mut self) {
        _ = kill_process(self.0, Signal::CONT);
    }
}

/// A pane whose program writes down what it is sent.
pub struct Recorder {
    pub pane: String,
    file: PathBuf,
}

impl Recorder {
    /// The program gets each byte as it is typed.
    pub const RAW: &str = "stty raw -echo";
    /// Like [`Recorder::RAW`], and the program asks for bracketed paste.
    pub const BRACKETED: &str = r"stty raw -echo; printf '\033[?2004h'";
    /// The program gets a line at a time.
    pub const CANONICAL: &str = "stty -echo";

    pub fn typed(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.file).unwrap()).into_owned()
    }

    /// Waits until exactly `expected` has arrived.
    #[track_caller]
    pub fn expect(&self, expected: &str) {
        let typed = until(|| self.typed(), |typed| typed.len() >= expected.len());
        assert!(typed == expected, "typed {:?}", typed.chars().take(300).collect::<String>());
    }

    /// Asserts that nothing but `expected` is on its way, by typing a last line and waiting for
    /// that line.
    #[track_caller]
    pub fn expect_only(&self, world: &World, expected: &str) {
        world.tmux(&[
            "set-buffer",
            "-b",
            "end",
            "end\n",
            ";",
            "paste-buffer",
            "-dr",
            "-b",
            "end",
            "-t",
            &self.pane,
        ]);
        self.expect(&format!("{expected}end\n"));
    }
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()
}
