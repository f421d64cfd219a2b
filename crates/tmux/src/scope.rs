//! Keeps a tmux server that we start from depending on our own systemd unit.
//!
//! From tmux 3.7, each pane gets a systemd scope that is `PartOf=` the unit that the tmux server
//! runs in. If that unit were our service, stopping the service would kill every pane, whatever the
//! service's `KillMode`.

use std::{env, os::unix::process::parent_id, process};

use tokio::process::Command;

/// A `tmux` command for a client that may start the server. Under a systemd user service, the
/// command runs in a scope of its own, which lasts for as long as that server does.
pub(crate) fn command() -> Command {
    // Child processes inherit `SYSTEMD_EXEC_PID`, so we are the service only if it has our own pid.
    // Before systemd 248 there is no such variable, and a service is known by its parent.
    let is_service = match env::var("SYSTEMD_EXEC_PID") {
        Ok(pid) => pid == process::id().to_string(),
        Err(_) => env::var("MANAGERPID") == Ok(parent_id().to_string()),
    };
    if !is_service || env::var_os("XDG_RUNTIME_DIR").is_none() {
        return Command::new("tmux");
    }
    let mut command = Command::new("systemd-run");
    command.args(["--user", "--scope", "--quiet", "--collect", "--description=tmux", "tmux"]);
    command
}
