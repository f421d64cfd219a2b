//! One tmux client that runs many scripts, and never attaches. Linux only.
//!
//! A new client costs tmux time in proportion to its number of panes, and is most of the cost of a
//! capture. This client is `tmux source-file A ; source-file B ; source-file A ; …`, where A and B
//! are two pipes of ours, named through `/proc`. The client waits on one pipe until we write a
//! script and close the pipe. By the time that the client comes back to that name, the name refers
//! to a new pipe. When we end, in whatever way, the names stop resolving and so the client ends
//! too.
//!
//! Use this client only for reading, because a script that has been sent still runs when a stalled
//! tmux wakes.

use std::{
    fs::File,
    io,
    os::fd::{AsRawFd, OwnedFd},
    process::Stdio,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::unix::pipe::{self, Sender},
    process::{Child, ChildStdout},
    time::timeout,
};

use crate::{Tmux, client::TIMEOUT};

/// How many scripts one client runs. tmux accepts only 16 KB of arguments.
const SCRIPTS: usize = 200;

pub(crate) struct PersistentClient {
    /// This field comes first so that the client is killed before our descriptors' numbers can be
    /// reused.
    child: Child,
    stdout: ChildStdout,
    /// Our `/proc/self/fd`, through which the client opens the pipes.
    descriptors: OwnedFd,
    /// Each pipe's reading end, which keeps its descriptor number, and its writing end.
    pipes: [(OwnedFd, Option<Sender>); 2],
    /// How many scripts the client has run.
    pub runs: usize,
}

impl PersistentClient {
    pub fn start(tmux: &Tmux) -> io::Result<Self> {
        let descriptors = OwnedFd::from(File::open("/proc/self/fd")?);
        let pipes = [new_pipe()?, new_pipe()?];
        let mut command = tmux.command();
        for (reader, _) in pipes.iter().cycle().take(SCRIPTS) {
            let (pid, folder) = (std::process::id(), descriptors.as_raw_fd());
            let name = format!("/proc/{pid}/fd/{folder}/{}", reader.as_raw_fd());
            command.args(["source-file", &name, ";"]);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.kill_on_drop(true).spawn()?;
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, stdout, descriptors, pipes, runs: 0 })
    }

    pub fn is_exhausted(&self) -> bool {
        self.runs >= SCRIPTS
    }

    /// Runs a script whose output ends in `end`, and returns that output.
    pub async fn run(&mut self, script: &str, end: &str) -> io::Result<String> {
        let (reader, writer) = &mut self.pipes[self.runs % 2];
        let mut sender = writer.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let write = async move { sender.write_all(script.as_bytes()).await };
        let read = async {
            let mut output = Vec::with_capacity(8192);
            while !output.ends_with(end.as_bytes()) {
                if self.stdout.read_buf(&mut output).await? == 0 {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Ok(output)
        };
        let ((), output) = tokio::try_join!(write, read)?;
        let (new_reader, new_writer) = new_pipe()?;
        replace(reader, &new_reader)?;
        *writer = new_writer;
        self.runs += 1;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// Makes the client exit by itself, by making the pipes' names stop resolving. Killing the
    /// client would leak its remaining commands in the tmux server.
    pub async fn end(mut self) {
        let cut =
            File::open("/dev/null").and_then(|null| replace(&mut self.descriptors, &null.into()));
        self.pipes.iter_mut().for_each(|(_, writer)| *writer = None);
        if cut.is_ok() {
            _ = timeout(TIMEOUT, self.child.wait()).await;
        }
    }
}

fn new_pipe() -> io::Result<(OwnedFd, Option<Sender>)> {
    let (writer, reader) = pipe::pipe()?;
    Ok((reader.into_nonblocking_fd()?, Some(writer)))
}

/// Makes the descriptor number of `old` refer to `new`.
#[cfg(target_os = "linux")]
fn replace(old: &mut OwnedFd, new: &OwnedFd) -> io::Result<()> {
    Ok(rustix::io::dup3(new, old, rustix::io::DupFlags::CLOEXEC)?)
}

#[cfg(not(target_os = "linux"))]
fn replace(_old: &mut OwnedFd, _new: &OwnedFd) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
