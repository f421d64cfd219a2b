use std::{
    io::{self, Write},
    os::{fd::OwnedFd, unix::net::UnixStream},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use rustix::net::sockopt;
use tokio::{
    io::AsyncWriteExt,
    process::{Child, Command},
    sync::RwLock,
    time::timeout,
};

use crate::Socket;

/// How long one client may take. Three clients in a row still fit in the 10 s that an action has.
pub const TIMEOUT: Duration = Duration::from_secs(3);

const SMALLEST_SOCKET_BUFFER: usize = 8192;

/// Why tmux gave no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("tmux is not on PATH; install it with `apt install tmux` or `brew install tmux`")]
    NotInstalled,
    #[error("tmux {0} is too old; Agent Monitor needs 3.2 or later")]
    TooOld(String),
    #[error("no tmux server is running")]
    NoServer,
    #[error("tmux is not answering; it may be stopped or overloaded")]
    Hung,
    #[error("tmux failed: {0}")]
    Failed(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotInstalled,
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// A handle for one tmux server, which need not be running.
#[derive(Clone, Debug)]
pub struct Tmux {
    socket: Socket,
    /// Read-locked by each paste under way, so that its buffer is not deleted as a stray buffer.
    pub(crate) pasting: Arc<RwLock<()>>,
}

impl Tmux {
    pub fn new(socket: Socket) -> Self {
        Self { socket, pasting: Arc::default() }
    }

    pub fn socket(&self) -> &Socket {
        &self.socket
    }

    /// Returns once a hung server answers or is gone, however long that takes.
    ///
    /// A single client waits without a time limit. Each client that gave up would stay in the
    /// server's listen queue, and a full queue would lock out the user's own `tmux`.
    pub async fn recovery(&self) {
        if let Ok(client) = self.script_client() {
            _ = client.finish_within(Duration::MAX, b"").await;
        }
    }

    /// Runs commands, one to a line. A line that fails does not stop the next.
    ///
    /// The commands go on stdin, because a command in argv still runs when a stalled server wakes,
    /// long after its client was killed.
    pub(crate) async fn script(&self, script: &str) -> Result<String, Error> {
        self.script_client()?.run_script(script).await
    }

    /// A client that connects now, and runs nothing unless it is given its script.
    fn script_client(&self) -> Result<Client, Error> {
        Client::start(self.command().args(["source-file", "-"]))
    }

    /// A client that runs `commands`, which can read `input` as the file `-`.
    ///
    /// All of `input` is in the kernel's hands before the client starts, so that our own death
    /// can't cut it short. The commands are an argument, and would still run when a stalled server
    /// wakes. So a command that changes anything needs a guard, which has a deadline.
    pub(crate) fn client_with_input(&self, commands: &str, input: &[u8]) -> Result<Client, Error> {
        let (mut writer, reader) = UnixStream::pair()?;
        let room = 2 * input.len().max(SMALLEST_SOCKET_BUFFER);
        sockopt::set_socket_send_buffer_size(&writer, room).map_err(io::Error::from)?;
        sockopt::set_socket_recv_buffer_size(&reader, room).map_err(io::Error::from)?;
        writer.set_nonblocking(true)?;
        writer.write_all(input).map_err(|error| {
            Error::Failed(format!("the text does not fit in this system's socket buffer: {error}"))
        })?;
        // Closing is not enough: a child that another thread has just forked has a copy of the
        // socket.
        writer.shutdown(std::net::Shutdown::Write)?;
        let mut tmux = self.command();
        Client::spawn(tmux.args(["if-shell", "-F", "1", commands]).stdin(OwnedFd::from(reader)))
    }

    pub(crate) async fn call(&self, args: &[&str], stdin: &[u8]) -> Result<Reply, Error> {
        Client::start(self.command().args(args))?.finish_within(TIMEOUT, stdin).await
    }

    /// The `tmux` command line for this server. The caller adds the tmux commands.
    pub(crate) fn command(&self) -> Command {
        // -N: never start a server. -u: without a UTF-8 locale, Unicode would become `_`.
        let mut tmux = Command::new("tmux");
        tmux.args(["-N", "-u"]).args(self.socket.args());
        tmux
    }
}

/// A running `tmux` that waits for its stdin. It is killed when it is dropped.
pub(crate) struct Client(Child);

impl Client {
    pub fn start(tmux: &mut Command) -> Result<Self, Error> {
        Self::spawn(tmux.stdin(Stdio::piped()))
    }

    fn spawn(tmux: &mut Command) -> Result<Self, Error> {
        let child = tmux.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn();
        Ok(Self(child.inspect_err(|error| tracing::debug!(%error, "tmux did not start"))?))
    }

    /// Returns what the client prints. A failing hook of the user's sets the exit status too, so
    /// only empty output counts as an error.
    pub async fn output(self) -> Result<String, Error> {
        let reply = self.finish_within(TIMEOUT, b"").await?;
        if reply.stdout.is_empty() { Err(reply.error()) } else { Ok(reply.stdout) }
    }

    pub async fn run_script(self, script: &str) -> Result<String, Error> {
        let (script, end) = ended(script)?;
        let mut reply = self.finish_within(TIMEOUT, script.as_bytes()).await?;
        if !reply.stdout.ends_with(&end) {
            return Err(reply.error());
        }
        reply.stdout.truncate(reply.stdout.len() - end.len());
        Ok(reply.stdout)
    }

    pub async fn finish_within(mut self, time: Duration, stdin: &[u8]) -> Result<Reply, Error> {
        let pipe = self.0.stdin.take();
        let write = async {
            if let Some(mut pipe) = pipe {
                // If the client has left without reading, its stderr says why.
                _ = pipe.write_all(stdin).await;
            }
        };
        // The limit is on the read itself: a stopped server holds our pipe open for ever.
        let both = timeout(time, async { tokio::join!(write, self.0.wait_with_output()) });
        let output = both.await.map_err(|_| hung(time))?.1?;
        Ok(Reply {
            success: output.status.success(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        })
    }
}

/// Quotes one argument of a command in a script. Where tmux expands formats, the caller must also
/// double each `#`.
pub(crate) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r#"'"'"'"#).replace('\n', r#"'"\n"'"#))
}

pub(crate) struct Reply {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Reply {
    pub fn error(&self) -> Error {
        let message = self.stderr.lines().last().unwrap_or("it gave no reason");
        // The system's message may be translated, and the socket may have appeared since.
        let missing = message
            .strip_prefix("error connecting to ")
            .and_then(|rest| rest.rsplit_once(" ("))
            .is_some_and(|(path, why)| {
                why.starts_with("No such file") || matches!(std::fs::exists(path), Ok(false))
            });
        if missing || message.starts_with("no server running") {
            Error::NoServer
        } else {
            tracing::debug!(reason = message, "tmux failed");
            Error::Failed(message.to_owned())
        }
    }
}

/// Logs that tmux has not answered within `limit`, and returns the error for that.
pub(crate) fn hung(limit: Duration) -> Error {
    tracing::debug!(?limit, "tmux did not answer in time");
    Error::Hung
}

/// Adds a last line to `script`, which shows that the script ran to its end. Returns the new
/// script, and the text that the last line prints.
pub(crate) fn ended(script: &str) -> Result<(String, String), Error> {
    let end = nonce()?;
    Ok((format!("{script}\n{}\n", print(&end)), end + "\n"))
}

/// A command that prints `word` on a line. Unlike `display-message`, this command has no hook that
/// could print more.
pub(crate) fn print(word: &str) -> String {
    format!("list-commands -F {word} attach-session")
}

/// A random word, which no pane can guess or imitate.
pub(crate) fn nonce() -> Result<String, Error> {
    let number = getrandom::u64().map_err(|error| Error::Failed(error.to_string()))?;
    Ok(format!("z{number:016x}"))
}
