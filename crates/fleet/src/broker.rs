//! Configures the hub's own `nats-server`, and keeps it running.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
    sync::watch,
    time::sleep,
};

use crate::{
    Error, Roster,
    roster::Hub,
    wire::{HUB_USER, member_user, subject},
};

pub const DEFAULT_PORT: u16 = 8798;
pub const USERS_FILE: &str = "users.conf";

/// What to say when there is no `nats-server`.
pub const INSTALL_ADVICE: &str = "nats-server is not installed; get it with `sudo apt install nats-server` or `brew install nats-server`";

const RESTART_DELAY: Duration = Duration::from_secs(1);

/// A shell script that runs its arguments as a command, and kills the command when stdin closes. We
/// hold the other end of stdin, so stdin closes however we exit, even by `kill -9`, and on macOS
/// too.
const DIE_WITH_PARENT: &str =
    r#"exec 3<&0; (read -r _ <&3; kill -KILL 0) 2>/dev/null & exec "$@" 3<&-"#;

/// Where `nats-server` is. Debian puts it in a folder that is not on an ordinary user's `PATH`.
pub fn find_program() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin".into()]);
    folders.map(|folder| folder.join("nats-server")).find(|program| program.is_file())
}

/// Writes NATS's files, and returns the path of the main configuration file.
pub fn write_config(roster: &Roster, hub: &Hub) -> Result<PathBuf, Error> {
    roster.write("hub.pem", &hub.broker.certificate)?;
    roster.write("hub.key", &hub.broker.key)?;
    roster.write(USERS_FILE, &users(hub))?;
    let config = format!(
        "# Made from fleet.json, and overwritten. The paths are relative to this folder.\n\
         listen: {:?}\n\
         tls {{ cert_file: \"hub.pem\", key_file: \"hub.key\", timeout: 5 }}\n\
         ping_interval: \"20s\"\n\
         include \"{USERS_FILE}\"\n",
        hub.broker.listen
    );
    roster.write("nats.conf", &config)
}

/// The NATS users. A member may publish and subscribe only on subjects that have its own name.
fn users(hub: &Hub) -> String {
    let user = |user: &str, password: &str, publish: &[String], subscribe: &[String]| {
        format!(
            "    {{ user: {user:?}, password: {password:?}, \
             permissions: {{ publish: {publish:?}, subscribe: {subscribe:?} }} }}\n"
        )
    };
    let member_subjects = |name| [subject::reports(name), subject::answers(name, ">")];
    let mut users =
        user(HUB_USER, &hub.broker.password, &[subject::orders("*")], &member_subjects("*"));
    for (name, password) in &hub.members {
        users +=
            &user(&member_user(name), password, &member_subjects(name), &[subject::orders(name)]);
    }
    format!("authorization {{\n  timeout: 10\n  users: [\n{users}  ]\n}}\n")
}

/// Keeps NATS running until this future is dropped. Each change of `reload` makes NATS read its
/// files again. `failure` is given the reason why NATS last exited.
pub async fn supervise(
    config: &Path,
    mut reload: watch::Receiver<()>,
    failure: &watch::Sender<Option<String>>,
) {
    loop {
        let ended = run(config, &mut reload, failure).await;
        failure.send_replace(Some(ended.unwrap_or_else(|error| error.to_string())));
        sleep(RESTART_DELAY).await;
    }
}

async fn run(
    config: &Path,
    reload: &mut watch::Receiver<()>,
    failure: &watch::Sender<Option<String>>,
) -> std::io::Result<String> {
    let Some(program) = find_program() else { return Ok(INSTALL_ADVICE.to_owned()) };
    reload.mark_unchanged();
    let mut child = Command::new("/bin/sh")
        .args(["-c", DIE_WITH_PARENT, "sh"])
        .args([program.as_path(), Path::new("--config"), config])
        .current_dir(config.parent().unwrap_or(config))
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let (_stdin, log) = (child.stdin.take(), child.stderr.take());
    let mut log = BufReader::new(log.ok_or(std::io::ErrorKind::BrokenPipe)?).lines();
    let pid = child.id().and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
    // Until NATS is ready it has no handler for SIGHUP, and a reload would kill it.
    let (mut ready, mut fatal) = (false, None);
    loop {
        tokio::select! {
            line = log.next_line() => match line? {
                Some(line) if line.ends_with("Server is ready") => {
                    ready = true;
                    failure.send_replace(None);
                }
                Some(line) if line.contains("[FTL]") || line.starts_with("nats-server:") => {
                    fatal = line.rsplit("] ").next().map(str::to_owned);
                }
                Some(_) => {}
                None => break,
            },
            Ok(()) = reload.changed(), if ready => {
                _ = pid.map(|pid| kill_process(pid, Signal::HUP));
            }
        }
    }
    let status = child.wait().await?;
    Ok(format!("nats-server ended: {}", fatal.unwrap_or_else(|| status.to_string())))
}
