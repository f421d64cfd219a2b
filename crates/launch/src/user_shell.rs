//! Asks the user's own shell what it sets up, instead of guessing at its files.

use std::{
    ffi::OsStr,
    fs, io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use model::{Code, Refusal};
use process_wrap::tokio::{CommandWrap, ProcessSession};
use tempfile::TempDir;
use tmux::Tmux;
use tokio::{io::AsyncReadExt, net::unix::pipe, process::Command, time::timeout};

use crate::{Error, Session};

/// A shell's variables. They hold secrets, and so reach us through a pipe.
pub type Environment = probe::Environment;

/// More than a system passes to a program.
const ENVIRONMENT_BYTES: usize = 4 << 20;

/// The script that writes the variables to the pipe. An empty entry marks the end.
const REPORT: &str = r#"{ env -0; printf '\0'; } >"${0%/*}/pipe""#;

/// The file that [`wrap`] writes for `/bin/sh` to run.
pub const START: &str = "start.sh";

/// Writes `script` into `folder`, together with a [`START`] file that runs the script in the
/// environment of the user's shell. The script has no standard input.
pub fn wrap(folder: &Path, script: &str) -> io::Result<()> {
    fs::write(folder.join("run.sh"), script)?;
    fs::write(folder.join(START), include_str!("with_user_shell.sh"))
}

/// Makes a named pipe with `mkfifo`, since our libraries can't do that on every system.
pub async fn make_pipe(path: &Path) -> io::Result<()> {
    let made = Command::new("mkfifo").arg(path).stdin(Stdio::null()).output().await?;
    let why = || io::Error::other(String::from_utf8_lossy(&made.stderr).trim().to_owned());
    made.status.success().then_some(()).ok_or_else(why)
}

/// The variables that a new shell in `folder` would have, found without tmux. `scratch` is a folder
/// of ours for temporary files.
pub async fn environment(
    scratch: &Path,
    folder: &Path,
    time: Duration,
) -> Result<Environment, Error> {
    let mut report = Report::new(scratch).await.map_err(unwritable)?;
    let mut shell = Command::new("/bin/sh");
    shell.arg(&report.start).current_dir(folder);
    // Many rc files start tmux unless they are in it. This value looks like tmux, but names no
    // server.
    shell.env("TMUX", "/dev/null,0,0").env_remove("TMUX_PANE");
    shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // In a session of its own, an interactive shell can't take the server's terminal.
    let spawn = move || CommandWrap::from(shell).wrap(ProcessSession).spawn();
    let started = disk::read(folder, spawn).await?;
    let mut shell = started.map_err(|error| Error::Folder(folder.to_owned(), error))?;
    let found = report.read(time).await;
    if found.is_err() {
        _ = shell.start_kill();
    }
    found
}

impl Session {
    /// Gets the variables of the session's new shell, by typing a command at its prompt.
    pub async fn environment(
        &self,
        tmux: &Tmux,
        scratch: &Path,
        time: Duration,
    ) -> Result<Environment, Error> {
        let mut report = Report::new(scratch).await.map_err(unwritable)?;
        let script = report.start.with_file_name("run.sh").to_string_lossy().into_owned();
        self.run(tmux, &["/bin/sh".to_owned(), script], time).await?;
        report.read(time).await
    }
}

/// Where `program` is for a shell with this environment.
pub async fn find_program(environment: &Environment, program: &str) -> Option<PathBuf> {
    for folder in std::env::split_paths(environment.get(OsStr::new("PATH"))?) {
        let file = folder.join(program);
        if disk::look_at(&file, crate::agent::is_executable).await == Ok(true) {
            return Some(file);
        }
    }
    None
}

/// The pipe and the script through which a shell's variables reach us.
struct Report {
    start: PathBuf,
    pipe: pipe::Receiver,
    /// Without a writer, the pipe would read as ended before the shell has opened it.
    _kept_open: pipe::Sender,
    _folder: TempDir,
}

impl Report {
    async fn new(scratch: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("check-").tempdir_in(scratch)?;
        let (start, path) = (folder.path().join(START), folder.path().join("pipe"));
        wrap(folder.path(), REPORT)?;
        make_pipe(&path).await?;
        let pipe = pipe::OpenOptions::new().open_receiver(&path)?;
        let _kept_open = pipe::OpenOptions::new().open_sender(&path)?;
        Ok(Self { start, pipe, _kept_open, _folder: folder })
    }

    async fn read(&mut self, time: Duration) -> Result<Environment, Error> {
        let mut bytes = Vec::new();
        let read = async {
            while !bytes.ends_with(b"\0\0") && bytes.len() < ENVIRONMENT_BYTES {
                self.pipe.read_buf(&mut bytes).await?;
            }
            io::Result::Ok(())
        };
        timeout(time, read).await.map_err(|_| Error::NoPrompt)?.map_err(unwritable)?;
        let variable = |entry: &[u8]| {
            let mut halves = entry.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
            Some((halves.next()?.to_owned(), halves.next()?.to_owned()))
        };
        Ok(bytes.split(|&byte| byte == 0).filter_map(variable).collect())
    }
}

fn unwritable(error: io::Error) -> Refusal {
    Code::Storage.because(format!("can't write to the state folder: {error}"))
}
