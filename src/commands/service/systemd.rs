//! The service as a systemd user unit.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};

use super::{Job, Manager, call};
use crate::folders::Folders;

const UNIT: &str = "agent-monitor.service";

pub struct Systemd<'a>(pub &'a Folders);

impl Manager for Systemd<'_> {
    fn file(&self) -> PathBuf {
        self.0.config.with_file_name("systemd/user").join(UNIT)
    }

    fn definition(&self, Job { program, environment }: &Job) -> Result<Vec<u8>> {
        let line = |(name, value)| format!("Environment={}\n", quote(&format!("{name}={value}")));
        let environment: String = environment.iter().map(line).collect();
        let unit = format!(
            "# Written by `agent-monitor service install`, which replaces it.
[Unit]
Description=Agent Monitor

[Service]
ExecStart={} serve
{environment}Restart=on-failure
RestartSec=5
# Before systemd 248, a tmux server that New task starts stays in this unit's control group.
KillMode=process
OOMPolicy=continue
# The greeting has a pairing code, which is not for whoever can read the journal.
StandardOutput=null
StandardError=journal

[Install]
WantedBy=default.target
",
            quote(program)
        );
        Ok(unit.into_bytes())
    }

    fn environment(&self, definition: &str) -> Vec<(String, String)> {
        let lines = definition.lines().filter_map(|line| line.strip_prefix("Environment="));
        let variable = |word: String| {
            let (name, value) = word.split_once('=')?;
            Some((name.to_owned(), value.replace("%%", "%")))
        };
        lines.filter_map(shlex::split).flatten().filter_map(variable).collect()
    }

    fn log(&self) -> String {
        format!("journalctl --user-unit {UNIT}")
    }

    fn is_running(&self) -> Result<bool> {
        let state = systemctl(&["show", "--property=ActiveState", "--value", UNIT]).context(
            "can't reach systemd's user manager; log in directly, not by su or sudo, \
             or where there is none, run `agent-monitor` in a tmux window",
        )?;
        Ok(state.trim() == "active")
    }

    fn start(&self) -> Result<()> {
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", UNIT])?;
        systemctl(&["restart", UNIT])?;
        if let Err(error) = call("loginctl", &["enable-linger"]) {
            eprintln!(
                "agent-monitor: {error:#}\nUntil you run `sudo loginctl enable-linger $USER`, \
                 logging out stops the service, and any tmux that it has started."
            );
        }
        Ok(())
    }

    fn remove(&self) -> Result<()> {
        systemctl(&["disable", "--now", UNIT])?;
        fs::remove_file(self.file())?;
        systemctl(&["daemon-reload"]).map(drop)
    }
}

fn systemctl(arguments: &[&str]) -> Result<String> {
    call("systemctl", &[&["--user"], arguments].concat())
}

/// Quotes `text` as one word of a unit file, in which `%` would start a specifier.
fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
