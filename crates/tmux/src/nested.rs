//! Finds the pane that is shown by a tmux client that itself runs in a pane.

use std::{path::PathBuf, time::Duration};

use tokio::process::Command;

use crate::{Socket, client::Client};

/// This limit is short, because the watching of every other pane waits for the answer.
const TIMEOUT: Duration = Duration::from_secs(1);

/// A running `tmux attach`, or the like.
pub struct NestedClient {
    pub argv: Vec<String>,
    /// The values of the [`Self::VARIABLES`] that the client has, if its environment can be read.
    pub environment: Option<Vec<(&'static str, String)>>,
    pub folder: Option<PathBuf>,
}

impl NestedClient {
    /// The variables that decide which server a client talks to.
    pub const VARIABLES: [&str; 2] = ["TMUX", "TMUX_TMPDIR"];

    /// Names the pane and the program that get what is typed into the terminal `tty`.
    pub async fn target(&self, tty: &str) -> Option<String> {
        let mut tmux = Command::new("tmux");
        tmux.args(["-N", "-u"]).args(socket(&self.argv).args()).env_remove("TMUX");
        if let Some(environment) = &self.environment {
            tmux.env_remove("TMUX_TMPDIR").envs(environment.iter().cloned());
        }
        self.folder.as_ref().map(|folder| tmux.current_dir(folder));
        let format = "#{client_tty} #{pid} #{pane_id} #{pane_pid} #{pane_current_command}";
        let client = Client::start(tmux.args(["list-clients", "-F", format])).ok()?;
        let reply = client.finish_within(TIMEOUT, b"").await.ok()?;
        let mut clients = reply.stdout.lines().filter_map(|line| line.split_once(' '));
        clients.find(|(its_tty, _)| *its_tty == tty).map(|(_, target)| target.to_owned())
    }
}

/// The server that a tmux command line names.
fn socket(argv: &[String]) -> Socket {
    let (mut words, mut socket) = (argv.iter().skip(1), Socket::Default);
    while let Some(flags) = words.next().and_then(|word| word.strip_prefix('-')) {
        let Some(at) = flags.find(['c', 'f', 'L', 'S', 'T']) else { continue };
        let value = Some(&flags[at + 1..]).filter(|rest| !rest.is_empty());
        match (&flags[at..=at], value.or_else(|| words.next().map(String::as_str))) {
            ("S", Some(path)) => return Socket::Path(path.into()),
            ("L", Some(name)) => socket = Socket::Name(name.into()),
            _ => {}
        }
    }
    socket
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_socket_is_read_from_tmuxs_own_flags_only() {
        for (line, expected) in [
            ("tmux attach", Socket::Default),
            ("tmux -f conf -2uL inner attach", Socket::Name("inner".into())),
            ("tmux -Lx -S /run/sock", Socket::Path("/run/sock".into())),
            ("tmux new ls -L x", Socket::Default),
        ] {
            assert_eq!(socket(&line.split(' ').map(String::from).collect::<Vec<_>>()), expected);
        }
    }
}
