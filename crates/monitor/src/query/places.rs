//! The folders and launchers that a new session can have.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
};

use model::{Code, Launcher, Places, Refusal};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};

use crate::{Config, Monitor};

/// What fits on a phone, above the folders to browse.
const RECENT: usize = 8;

/// More than anyone scrolls through. Any other can be typed.
const FOLDERS: usize = 500;

/// Where sessions were started from the app or the API, the latest first.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Started {
    folders: Vec<PathBuf>,
}

impl Stored for Started {
    const FILE: &str = "folders.json";
    const VERSION: u32 = 1;
}

pub fn list(monitor: &Monitor, folder: Option<&str>) -> Result<Places, Refusal> {
    let config = &monitor.0.config;
    let (home, folder) = (resolve(config, "~")?, resolve(config, folder.unwrap_or("~"))?);
    let short = |path: &Path| match path.strip_prefix(&home) {
        Ok(rest) => format!("~/{}", rest.display()).trim_end_matches('/').to_owned(),
        Err(_) => path.display().to_string(),
    };
    let entries = folder.starts_with(&home).then(|| fs::read_dir(&folder).into_iter().flatten());
    let entries = entries.into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut folders: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
    folders.sort_by_cached_key(|name| name.to_lowercase());
    let more = folders.len() > FOLDERS;
    folders.truncate(FOLDERS);

    let describe = |launcher: &launch::Launcher| Launcher {
        name: launcher.name.clone(),
        command: launch::Shell::Bash.line(&launcher.command(&[])),
    };
    Ok(Places {
        launchers: config.launchers.all().iter().map(describe).collect(),
        recent: recent(monitor).iter().map(|path| short(path)).collect(),
        folder: short(&folder),
        folders,
        more,
    })
}

/// The last few that were started in, and then those of the panes that were last active.
fn recent(monitor: &Monitor) -> Vec<PathBuf> {
    let started = Store::<Started>::new(&monitor.0.config.state_folder).read();
    let started = started.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default();
    let mut sights: Vec<_> = monitor.0.state.borrow().panes.values().cloned().collect();
    sights.sort_by_key(|sight| Reverse(sight.pane.updated_at));
    let (latest, earlier) = started.folders.split_at(started.folders.len().min(RECENT / 2));
    let of_panes = sights.iter().map(|sight| PathBuf::from(&sight.state.path));
    let mut recent = Vec::new();
    for folder in latest.iter().cloned().chain(of_panes).chain(earlier.iter().cloned()) {
        if recent.len() < RECENT && !recent.contains(&folder) && folder.is_dir() {
            recent.push(folder);
        }
    }
    recent
}

/// A list that can't be written is no reason to refuse a session.
pub fn remember(config: &Config, folder: PathBuf) {
    let written = Store::<Started>::new(&config.state_folder).update(|Started { folders }| {
        folders.retain(|known| *known != folder);
        folders.insert(0, folder);
        folders.truncate(RECENT);
    });
    _ = written.inspect_err(|error| tracing::warn!("{error}"));
}

/// The physical path of an existing folder, as a person writes it.
pub fn resolve(config: &Config, path: &str) -> Result<PathBuf, Refusal> {
    let path = match Path::new(path).strip_prefix("~") {
        Ok(rest) => config.home.join(rest),
        Err(_) if path.starts_with('/') => path.into(),
        Err(_) => return Err(Code::BadRequest.because("a folder's path starts with / or ~/")),
    };
    launch::physical(&path).map_err(|error| Code::BadRequest.because(error.to_string()))
}
