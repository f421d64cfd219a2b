//! Browses the folders that a new session can start in, and remembers the recent folders.

use std::{
    fs,
    path::{Path, PathBuf},
};

use model::{Code, Places, Refusal};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};

/// How many recent folders fit on a phone's screen, above the folders to browse.
const MAX_RECENT: usize = 8;

/// How many subfolders are listed. The path of any other subfolder can still be typed.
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
    /// The user's home folder, with symbolic links resolved.
    pub home: &'a Path,
    /// Where the list of recent folders is stored.
    pub state_folder: &'a Path,
}

impl Browser<'_> {
    /// Lists the subfolders of `folder`, and the recent folders. The caller fills in the launchers,
    /// the agents and the repository.
    ///
    /// `in_use` has the panes' folders, the most recently active first.
    pub async fn list(&self, folder: &Path, in_use: Vec<PathBuf>) -> Result<Places, Refusal> {
        disk::grants::require(folder).await?;
        let short = |path: &Path| self.shorten(path);
        let mut folders =
            if folder.starts_with(self.home) { subfolders(folder).await? } else { Vec::new() };
        let more = folders.len() > MAX_LISTED;
        folders.truncate(MAX_LISTED);
        Ok(Places {
            launchers: Vec::new(),
            recent: self.recent(in_use).await.iter().map(|path| short(path)).collect(),
            folder: short(folder),
            folders,
            more,
            agents: Vec::new(),
            repository: None,
        })
    }

    /// A physical path as people write it, with `~` for the home folder.
    pub fn shorten(&self, path: &Path) -> String {
        match path.strip_prefix(self.home).ok() {
            Some(rest) => format!("~/{}", rest.display()).trim_end_matches('/').to_owned(),
            None => path.display().to_string(),
        }
    }

    /// The last few folders that a session was started in, then the folders in use, then the
    /// folders of older sessions.
    async fn recent(&self, in_use: Vec<PathBuf>) -> Vec<PathBuf> {
        let stored = self.remembered();
        let (latest, earlier) = stored.split_at(stored.len().min(MAX_RECENT / 2));
        let mut recent = Vec::new();
        for folder in latest.iter().cloned().chain(in_use).chain(earlier.iter().cloned()) {
            if recent.len() < MAX_RECENT && !recent.contains(&folder) && is_folder(&folder).await {
                recent.push(folder);
            }
        }
        recent
    }

    /// The last few folders that a session was started in, the latest first.
    pub fn remembered(&self) -> Vec<PathBuf> {
        let stored = Store::<RecentFolders>::new(self.state_folder).read();
        stored.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default().folders.clone()
    }

    /// Adds a folder to the recent folders. A failure is only logged, since the session has
    /// started.
    pub fn remember(&self, folder: PathBuf) {
        let written = Store::new(self.state_folder).update(|RecentFolders { folders }| {
            folders.retain(|known| *known != folder);
            folders.insert(0, folder);
            folders.truncate(MAX_RECENT);
        });
        _ = written.inspect_err(|error| tracing::warn!("{error}"));
    }

    /// Turns a path that starts with `/` or `~` into the physical path of an existing folder.
    pub async fn resolve(&self, path: &str) -> Result<PathBuf, Refusal> {
        let path = match Path::new(path).strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) if path.starts_with('/') => path.into(),
            Err(_) => return Err(Code::BadRequest.because("a folder's path starts with / or ~/")),
        };
        launch::physical(&path).await.map_err(|error| match error {
            launch::Error::Disk(stalled) => stalled,
            launch::Error::NoFolder(_) => Code::BadRequest
                .because(launch::Error::NoFolder(self.shorten(&path).into()).to_string()),
            error => Code::BadRequest.because(error.to_string()),
        })
    }
}

/// The sorted names of the folders in `folder`, without hidden folders.
async fn subfolders(folder: &Path) -> Result<Vec<String>, Refusal> {
    // An entry's kind comes with its name, so a disk that is mounted at the entry is not accessed.
    let name_and_kind = |entry: fs::DirEntry| {
        Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?))
    };
    let own = folder.to_owned();
    let list = move || {
        fs::read_dir(own).map(|entries| entries.flatten().filter_map(name_and_kind).collect())
    };
    let unreadable = |error: std::io::Error| disk::unreadable(folder, &error.to_string());
    let mut entries: Vec<(String, fs::FileType)> =
        disk::read(folder, list).await?.map_err(unreadable)?;
    entries.retain(|(name, kind)| !name.starts_with('.') && (kind.is_dir() || kind.is_symlink()));
    let mut names = Vec::new();
    for (name, kind) in entries {
        if kind.is_dir() || is_folder(&folder.join(&name)).await {
            names.push(name);
        }
    }
    names.sort_by_cached_key(|name| name.to_lowercase());
    Ok(names)
}

async fn is_folder(path: &Path) -> bool {
    disk::look_at(path, Path::is_dir).await == Ok(true)
}
