//! One tmux client that runs many scripts, and never attaches.
//!
//! A new client costs tmux time in proportion to its number of panes, and is most of the cost of a
//! capture. This client inherits many pipes, and runs `source-file` on the first. It waits until we
//! write a script and close that pipe, and each script ends with `source-file` on the next pipe.
//! When we end, in whatever way, the pipes close, so the client gets an empty script and ends too.
//!
//! Use this client only for reading, because a script that has been sent still runs when a stalled
//! tmux wakes.

use std::{
    collections::VecDeque,
    fs::{self, DirBuilder, File},
    io,
    ops::Range,
    os::{
        fd::RawFd,
        unix::fs::{DirBuilderExt, MetadataExt, symlink},
    },
    path::{Path, PathBuf},
    process::Stdio,
    time::SystemTime,
};

use command_fds::{CommandFdExt, FdMapping};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::unix::pipe::Sender,
    process::{Child, ChildStdout},
    time::timeout,
};

use crate::{
    Tmux,
    client::{TIMEOUT, quote},
};

/// The client's descriptors for its scripts. Recent versions of tmux let only 50 files source each
/// other.
const PIPES: Range<RawFd> = 3..51;

pub(crate) struct PersistentClient {
    child: Child,
    stdout: ChildStdout,
    /// The name and the writing end of each pipe that the client has yet to read.
    pipes: VecDeque<(String, io::PipeWriter)>,
}

impl PersistentClient {
    pub fn start(tmux: &Tmux) -> io::Result<Self> {
        let links = links(&std::env::temp_dir())?;
        let (mut command, mut pipes, mut inherited) = (tmux.command(), VecDeque::new(), Vec::new());
        for child_fd in PIPES {
            let (reader, writer) = io::pipe()?;
            inherited.push(FdMapping { parent_fd: reader.into(), child_fd });
            pipes.push_back((links.join(child_fd.to_string()).display().to_string(), writer));
        }
        command.args(["source-file", &pipes[0].0]);
        command.as_std_mut().fd_mappings(inherited).map_err(io::Error::other)?;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.kill_on_drop(true).spawn()?;
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, stdout, pipes })
    }

    pub fn is_exhausted(&self) -> bool {
        self.pipes.is_empty()
    }

    /// Runs a script whose output ends in `end`, and returns that output.
    pub async fn run(&mut self, script: &str, end: &str) -> io::Result<String> {
        let (_, pipe) = self.pipes.pop_front().ok_or(io::ErrorKind::BrokenPipe)?;
        let next = self.pipes.front().map(|(name, _)| format!("source-file {}\n", quote(name)));
        let script = [script, &next.unwrap_or_default()].concat();
        let mut sender = Sender::from_owned_fd(pipe.into())?;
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
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// Makes the client exit by itself. Killing the client would leak its unfinished commands in the
    /// tmux server.
    pub async fn end(mut self) {
        self.pipes.clear();
        _ = timeout(TIMEOUT, self.child.wait()).await;
    }
}

/// A private folder in `temporary` with a link to `/dev/fd/N` for each of [`PIPES`].
///
/// The client opens a script, but first the tmux server checks that the name exists. `/dev/fd/N`
/// may not exist for the server, and a link does. All of a user's monitors share the folder.
fn links(temporary: &Path) -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = std::path::absolute(temporary)?.join(format!("agent-monitor-pipes-{user}"));
    _ = DirBuilder::new().mode(0o700).create(&folder);
    let facts = fs::symlink_metadata(&folder)?;
    // Whoever can write in the folder can have tmux run any command.
    let is_private = facts.is_dir() && facts.uid() == user && facts.mode() & 0o077 == 0;
    // tmux takes the name for a pattern.
    let is_plain = folder.to_str().is_some_and(|name| !name.contains(['*', '?', '[', '\\']));
    if !(is_private && is_plain) {
        return Err(io::Error::other(format!("{} can't be used", folder.display())));
    }
    // This keeps the system from cleaning the folder away, which would free its name.
    File::open(&folder)?.set_modified(SystemTime::now())?;
    for number in PIPES {
        _ = symlink(format!("/dev/fd/{number}"), folder.join(number.to_string()));
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use std::{fs::Permissions, os::unix::fs::PermissionsExt};

    use super::*;

    #[test]
    fn the_links_are_made_again_and_only_a_private_folder_is_used() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = links(temporary.path()).unwrap();
        fs::remove_file(folder.join("40")).unwrap();
        links(temporary.path()).unwrap();
        assert_eq!(folder.join("40").read_link().unwrap(), Path::new("/dev/fd/40"));

        fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
        assert!(links(temporary.path()).is_err());

        let elsewhere = temporary.path().join("elsewhere");
        fs::rename(&folder, &elsewhere).unwrap();
        fs::set_permissions(&elsewhere, Permissions::from_mode(0o700)).unwrap();
        symlink(&elsewhere, &folder).unwrap();
        assert!(links(temporary.path()).is_err());
    }
}
