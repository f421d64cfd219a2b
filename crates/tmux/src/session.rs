//! Starts sessions, and takes the person at the desk into a session.

use std::{env, path::Path, process::Stdio, time::Duration};

use tokio::process::Command;

use crate::{
    Error, Tmux,
    client::{self, Client, Reply},
};

/// A new server first reads the user's config, which may load plugins.
const START_TIME: Duration = Duration::from_secs(8);

/// A detached session that runs the user's normal shell.
pub struct NewSession<'a> {
    pub name: &'a str,
    /// The folder in which the shell starts, which must exist.
    pub folder: &'a Path,
    /// Columns and rows, until a client attaches.
    pub size: (u16, u16),
    /// Variables for every pane of the session, each as `NAME=value`.
    pub environment: &'a [&'a str],
}

impl Tmux {
    /// Starts the session, and the server if need be. Returns the number of the session's pane, or
    /// `None` if the name is taken.
    pub async fn new_session(&self, session: &NewSession<'_>) -> Result<Option<u32>, Error> {
        let (name, (columns, rows)) =
            (client::quote(&session.name.replace('#', "##")), session.size);
        let environment: String =
            session.environment.iter().map(|pair| format!(" -e {}", client::quote(pair))).collect();
        // With `destroy-unattached`, the session would end as soon as this client left.
        let target = client::quote(&format!("={}:", session.name));
        let script = format!(
            "new-session -d -P -F '#{{pane_id}}' -s {name} -x {columns} -y {rows}{environment} ; \
             if-shell -F -t {target} '#{{m/r:^(1|on|keep),#{{destroy-unattached}}}}' \
             {{ set-option -t {target} destroy-unattached off }}\n"
        );
        let mut tmux = crate::scope::command();
        tmux.arg("-u").args(self.socket().args()).args(["start-server", ";", "source-file", "-"]);
        // A new server hands its environment to every pane, and ours may hold credentials.
        let secret = |name: &str| name.starts_with("AGENT_MONITOR_") && name.ends_with("TOKEN");
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(secret)) {
            tmux.env_remove(name);
        }
        let reply = run_in(session.folder, tmux, &script).await?;
        match reply.stdout.lines().find_map(|line| line.strip_prefix('%')?.parse().ok()) {
            Some(pane) => Ok(Some(pane)),
            None if reply.stderr.contains("duplicate session") => Ok(None),
            None => Err(reply.error()),
        }
    }

    /// Adds a window with the user's normal shell to a session, without selecting it. Returns the
    /// number of the new pane.
    pub async fn new_window(
        &self,
        session_number: u32,
        folder: &Path,
        (columns, rows): (u16, u16),
    ) -> Result<u32, Error> {
        let script = format!("new-window -d -P -F '#{{pane_id}}' -t '${session_number}:'\n");
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-N"]).args(self.socket().args()).args(["source-file", "-"]);
        let reply = run_in(folder, tmux, &script).await?;
        let pane = reply.stdout.lines().find_map(|line| line.strip_prefix('%')?.parse().ok());
        let pane: u32 = pane.ok_or_else(|| reply.error())?;
        // Resizing fixes the window's size, so the option is unset again to let the size follow the
        // clients.
        let resize = format!(
            "resize-window -t %{pane} -x {columns} -y {rows} ; set-option -wu -t %{pane} window-size"
        );
        self.script(&format!("if-shell -F -t %{pane} '#{{session_attached}}' '' {{ {resize} }}"))
            .await?;
        Ok(pane)
    }

    /// Shows a session on this terminal. Outside tmux, the call returns when the person detaches.
    pub async fn enter(&self, session_number: u32) -> Result<(), Error> {
        // From a pane of another server there is no client to switch, so a nested client is
        // attached.
        let inside = self.calling_process().await.is_some();
        let mut tmux = Command::new("tmux");
        tmux.arg("-N").args(self.socket().args());
        match inside {
            true => tmux.arg("switch-client"),
            false => tmux.arg("attach-session").env_remove("TMUX_PANE"),
        };
        tmux.args(["-t", &format!("${session_number}")]).stderr(Stdio::piped());
        let output = tmux.spawn()?.wait_with_output().await?;
        match String::from_utf8_lossy(&output.stderr).trim() {
            "" => Ok(()),
            _ if output.status.success() => Ok(()),
            reason => Err(Error::Failed(reason.to_owned())),
        }
    }

    /// The number and the first process's pid of the pane that this program runs in, if the pane
    /// belongs to this server.
    pub async fn calling_process(&self) -> Option<(u32, u32)> {
        let pane = env::var("TMUX_PANE").ok()?.strip_prefix('%')?.parse().ok()?;
        // The variable has the form `socket,pid,session`.
        let variable = env::var("TMUX").ok()?;
        let ask = format!("display-message -p -t %{pane} '#{{pid}} #{{pane_pid}}'");
        let pids = self.script(&ask).await.ok()?;
        let (server, process) = pids.trim_end().split_once(' ')?;
        (variable.rsplit(',').nth(1)? == server).then_some((pane, process.parse().ok()?))
    }
}

/// Runs a client in `folder`, because a new pane starts in its client's folder. `-c` is not used,
/// since tmux would run a `#(command)` in the path.
async fn run_in(folder: &Path, mut tmux: Command, script: &str) -> Result<Reply, Error> {
    tmux.current_dir(folder);
    // Starting a program blocks until the program has entered its folder, which may be on a stalled
    // disk.
    let started = disk::read(folder, move || Client::start(&mut tmux)).await;
    let client = started.map_err(|stalled| Error::Failed(stalled.error))??;
    client.finish_within(START_TIME, script.as_bytes()).await
}
