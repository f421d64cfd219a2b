//! Builds the monitor's configuration, for the server or for a command that reads tmux itself.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use detect::Rules;

use crate::settings::Settings;

pub fn config(settings: &Settings, secrets: monitor::SecretSource) -> Result<monitor::Config> {
    let (rules, home) = (rules(&settings.folders.config)?, &settings.folders.home);
    Ok(monitor::Config {
        sockets: settings.sockets.clone(),
        sessions: settings.session_filter()?,
        read_only: settings.read_only,
        watch: settings.watch,
        launchers: settings.launchers(&rules),
        machine: machine_name(),
        rules,
        secrets,
        home: home.canonicalize().unwrap_or_else(|_| home.clone()),
        state_folder: settings.folders.state.clone(),
        pipe_command: None,
        snapshots: settings.snapshot_limits(),
    })
}

/// The host's name, without its domain.
pub fn machine_name() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().split('.').next().unwrap_or_default().to_owned()
}

/// The built-in profiles and rules, with the user's `agents/*.toml` and then `rules.toml`.
pub fn rules(config_folder: &Path) -> Result<Rules> {
    with_file(profiles(config_folder)?, config_folder.join("rules.toml"))
}

/// Like [`rules`], but without `rules.toml`.
pub fn profiles(config_folder: &Path) -> Result<Rules> {
    let profiles = fs::read_dir(config_folder.join("agents")).into_iter().flatten().flatten();
    let mut paths: Vec<_> = profiles.map(|entry| entry.path()).collect();
    paths.retain(|path| {
        let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !hidden && path.extension().is_some_and(|extension| extension == "toml")
    });
    paths.sort();
    paths.into_iter().try_fold(Rules::builtin(), with_file)
}

fn with_file(mut rules: Rules, path: PathBuf) -> Result<Rules> {
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        read => {
            let text = read.with_context(|| format!("can't read {}", path.display()))?;
            rules.apply(&path.to_string_lossy(), &text)?;
        }
    }
    Ok(rules)
}
