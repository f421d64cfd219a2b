//! Checks of this machine: our files, tmux, the shell and the engine.

use access::Access;
use monitor::Watch;
use rustix::fs::{Access as Mode, access};
use server::bodies::{Description, GuardedFolder};
use tmux::{Error, Tmux};

use super::Finding;
use crate::{
    claude_settings::ClaudeSettings, control::Control, settings::Settings, shell_rc::ShellRc,
    watching,
};

pub fn files(Settings { folders, token, .. }: &Settings) -> Finding {
    if let Err(error) = watching::rules(&folders.config) {
        return Finding::problem(format!("{error:#}"), "correct that rule, or remove it");
    }
    let writable = "make that folder yours and writable, or set XDG_STATE_HOME";
    if let Err(error) = Access::open(&folders.state, token.clone()) {
        return Finding::of(error, writable);
    }
    let (config, state) = (folders.config.display(), folders.state.display());
    if folders.state.exists() && access(&folders.state, Mode::WRITE_OK).is_err() {
        return Finding::problem(format!("{state} is read-only, so no device can pair"), writable);
    }
    Finding::Fine(format!("settings in {config}, state in {state}"))
}

pub async fn tmux(settings: &Settings) -> Vec<Finding> {
    let installed = match tmux::installed_version().await {
        Ok(version) => version,
        Err(error @ Error::TooOld(_)) => {
            return vec![Finding::problem(error.to_string(), "put a newer tmux first on PATH")];
        }
        Err(error) => return vec![Finding::of(error, "reinstall tmux")],
    };
    let same_program = "put the tmux that started it first on PATH, or restart it when you can";
    let mut findings = Vec::new();
    for socket in &settings.sockets {
        findings.push(match Tmux::new(socket.clone()).server_version().await {
            Ok(version) if version == installed => {
                Finding::Fine(format!("{socket} {version} is running"))
            }
            Ok(version) => Finding::note(
                format!("{socket} {version} is running, but {installed} is on PATH"),
                same_program,
            ),
            Err(Error::NoServer) => Finding::note(
                format!("{socket} {installed} is installed, and not running"),
                "start it; if yours is on another socket, name that with --sockets",
            ),
            // A tmux client says this when the running server is newer than the client.
            Err(Error::Failed(said))
                if said.contains("exited unexpectedly") || said.contains("version mismatch") =>
            {
                Finding::problem(
                    format!("{socket} is running, in a version that {installed} can't talk to"),
                    same_program,
                )
            }
            Err(error @ Error::TooOld(_)) => {
                Finding::problem(format!("the running {error}"), "restart it when you can")
            }
            Err(error @ Error::Hung) => Finding::problem(
                error.to_string(),
                "if `ps` shows it as stopped (T), continue it with `kill -CONT`",
            ),
            Err(error) => Finding::of(error, "check --sockets, and that the socket is yours"),
        });
    }
    findings
}

pub async fn shell(settings: &Settings) -> Finding {
    for socket in &settings.sockets {
        let panes = Tmux::new(socket.clone()).survey(true, &[]).await.unwrap_or_default().listed;
        if panes.iter().any(|pane| !pane.state.shell_report.is_empty()) {
            return Finding::Fine("the integration is reporting".to_owned());
        }
    }
    match ShellRc::find(&settings.folders) {
        None => Finding::note(
            "commands are judged by their output alone",
            "for exact statuses, use bash, zsh or fish with `agent-monitor shell-init`",
        ),
        Some(rc) if rc.loads_integration() => Finding::note(
            format!("the integration is in {}, but no pane has reported yet", rc.file.display()),
            "run a command in a new pane; bash must be version 5 or later",
        ),
        Some(ShellRc { file, line }) => Finding::note(
            "no integration, so commands are judged by their output alone",
            format!("add to {}: {line}", file.display()),
        ),
    }
}

/// Finds nothing on a machine without Claude Code.
pub fn status_line(settings: &Settings) -> Option<Finding> {
    let claude = ClaudeSettings::find(&settings.folders)?;
    let (file, add) = (claude.file.display(), "run `agent-monitor status-line add`");
    Some(match claude.has_status_line() {
        Ok(true) => Finding::Fine(format!("Claude Code's status line is set up in {file}")),
        Ok(false) => Finding::note(
            format!("Claude Code's is not shown, as {file} lacks our status line"),
            add,
        ),
        Err(error) => Finding::note(format!("{error:#}"), format!("correct that, and {add}")),
    })
}

/// Asks the server, because this command has the grants of its terminal and not those of the service.
pub async fn guarded_folders(control: &Control) -> Vec<Finding> {
    let finding = |GuardedFolder { path, problem }| match problem {
        None => Finding::Fine(format!("the server can read {path}")),
        Some(problem) => Finding::of(anyhow::anyhow!("the server {problem}"), "check that disk"),
    };
    match control.guarded_folders().await {
        Ok(folders) => folders.into_iter().map(finding).collect(),
        Err(error) => vec![Finding::note(format!("not checked: {error:#}"), "restart the server")],
    }
}

pub fn engine(settings: &Settings, running: &Description) -> Finding {
    if !running.polling {
        Finding::Fine("change-driven, by inotify".to_owned())
    } else if settings.watch == Watch::Poll || !cfg!(target_os = "linux") {
        Finding::Fine("polling".to_owned())
    } else {
        Finding::note(
            "polling, which notices output later and uses more CPU",
            "unless the server was given --watch poll, raise fs.inotify.max_user_instances and restart it",
        )
    }
}
