//! The folders that a new session can start in: browsing them, and remembering recent ones.
//!
//! Every function here reads the disk, so call it where blocking is allowed.

use std::{
    fs,
    path::{Path, PathBuf},
};

use model::{Code, Places, Refusal};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};

/// How many recent folders fit on a phone's screen, above the ones to browse.
const MAX_RECENT: usize = 8;

/// How many subfolders are listed. Any other can still be typed.
const MAX_LISTED: usize = 500;

/// The folders in which the app or the API started sessions, the latest first.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct RecentFolders {
    folders: Vec<PathBuf>,
}

impl Stored for RecentFolders {
    const FILE: &str = "folders.json";
    const VERSION: u32 = 1;
}

/// Browses the folders of one user.
pub struct Browser<'a> {
    pub home: &'a Path,
    /// Where the list of recent folders is stored.
    pub state_folder: &'a Path,
}

impl Browser<'_> {
    /// Lists `folder`, or else the home folder. The caller fills in what is not about folders.
    ///
    /// `in_use` has the panes' folders, the most recently active first.
    pub fn list(&self, folder: Option<&str>, in_use: Vec<PathBuf>) -> Result<Places, Refusal> {
        let (home, folder) = (self.resolve("~")?, self.resolve(folder.unwrap_or("~"))?);
        let short = |path: &Path| self.shorten(path);
        let mut folders = if folder.starts_with(&home) { subfolders(&folder) } else { Vec::new() };
        let more = folders.len() > MAX_LISTED;
        folders.truncate(MAX_LISTED);
        Ok(Places {
            launchers: Vec::new(),
            recent: self.recent(in_use).iter().map(|path| short(path)).collect(),
            folder: short(&folder),
            folders,
            more,
            takes_options: true,
            agents: Vec::new(),
            repository: None,
        })
    }

    /// A physical path as people write it, with `~` for the home folder.
    pub fn shorten(&self, path: &Path) -> String {
        match self.resolve("~").ok().and_then(|home| path.strip_prefix(home).ok()) {
            Some(rest) => format!("~/{}", rest.display()).trim_end_matches('/').to_owned(),
            None => path.display().to_string(),
        }
    }

    /// The last few folders that a session was started in, then those in use, then older ones.
    fn recent(&self, in_use: Vec<PathBuf>) -> Vec<PathBuf> {
        let stored = Store::<RecentFolders>::new(self.state_folder).read();
        let stored = stored.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default();
        let (latest, earlier) = stored.folders.split_at(stored.folders.len().min(MAX_RECENT / 2));
        let mut recent = Vec::new();
        for folder in latest.iter().cloned().chain(in_use).chain(earlier.iter().cloned()) {
            if recent.len() < MAX_RECENT && !recent.contains(&folder) && folder.is_dir() {
                recent.push(folder);
            }
        }
        recent
    }

    /// Adds a folder to the recent ones. A failure is only logged, since the session has started.
    pub fn remember(&self, folder: PathBuf) {
        let written = Store::new(self.state_folder).update(|RecentFolders { folders }| {
            folders.retain(|known| *known != folder);
            folders.insert(0, folder);
            folders.truncate(MAX_RECENT);
        });
        _ = written.inspect_err(|error| tracing::warn!("{error}"));
    }

    /// Turns a path that starts with `/` or `~` into the physical path of an existing folder.
    pub fn resolve(&self, path: &str) -> Result<PathBuf, Refusal> {
        let path = match Path::new(path).strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) if path.starts_with('/') => path.into(),
            Err(_) => return Err(Code::BadRequest.because("a folder's path starts with / or ~/")),
        };
        launch::physical(&path).map_err(|error| Code::BadRequest.because(error.to_string()))
    }
}

/// The sorted names of the folders in `folder`, without the hidden ones.
fn subfolders(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.filter(|it| it.path().is_dir()).flat_map(|it| it.file_name().into_string());
    let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort_by_cached_key(|name| name.to_lowercase());
    names
}
