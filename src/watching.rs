//! What to watch, for the server or for a command that looks at tmux itself.

use std::{fs, io::ErrorKind, path::Path};

use anyhow::{Context, Result};
use detect::Rules;

use crate::settings::Settings;

pub fn config(settings: &Settings, secrets: monitor::Secrets) -> Result<monitor::Config> {
    Ok(monitor::Config {
        sockets: settings.sockets.clone(),
        sessions: settings.sessions.clone(),
        read_only: settings.read_only,
        watch: settings.watch,
        launchers: settings.launchers.clone(),
        machine: machine_name(),
        rules: rules(&settings.folders.config)?,
        claude_folder: std::env::var_os("CLAUDE_CONFIG_DIR")
            .map_or_else(|| settings.folders.home.join(".claude"), Into::into),
        secrets,
        codex_folder: std::env::var_os("CODEX_HOME")
            .map_or_else(|| settings.folders.home.join(".codex"), Into::into),
        home: settings.folders.home.clone(),
        state_folder: settings.folders.state.clone(),
        tap: None,
    })
}

/// The host's name, without its domain.
pub fn machine_name() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().split('.').next().unwrap_or_default().to_owned()
}

/// The detection rules, with the user's changes.
pub fn rules(config_folder: &Path) -> Result<Rules> {
    let path = config_folder.join("rules.toml");
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Rules::builtin()),
        read => {
            let text = read.with_context(|| format!("can't read {}", path.display()))?;
            Ok(Rules::with_overrides(&path.to_string_lossy(), &text)?)
        }
    }
}
