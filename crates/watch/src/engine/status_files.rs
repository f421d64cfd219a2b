//! Reports when an agent changes its status file, by inotify or FSEvents.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc;

pub struct StatusFiles {
    /// Each folder of status files that is in use. It has no watcher while the watch is being set
    /// up, or if that has failed.
    folders: HashMap<PathBuf, Option<RecommendedWatcher>>,
    sender: mpsc::UnboundedSender<Option<u32>>,
    changes: mpsc::UnboundedReceiver<Option<u32>>,
}

impl Default for StatusFiles {
    fn default() -> Self {
        let (sender, changes) = mpsc::unbounded_channel();
        Self { folders: HashMap::new(), sender, changes }
    }
}

impl StatusFiles {
    pub fn is_watching(&self, folder: &Path) -> bool {
        self.folders.get(folder).is_some_and(Option::is_some)
    }

    /// If `folder` is new, returns the work that starts to watch it. Its result goes to
    /// [`Self::add`].
    pub fn start(
        &mut self,
        folder: &Path,
    ) -> Option<impl Future<Output = Option<RecommendedWatcher>> + use<>> {
        if self.folders.contains_key(folder) {
            return None;
        }
        let (folder, sender) = (folder.to_owned(), self.sender.clone());
        self.folders.insert(folder.clone(), None);
        Some(async move {
            let started = disk::look_at(&folder, |folder| watch(folder, sender)).await.ok()?;
            started
                .inspect_err(|error| tracing::debug!(%error, "status files are not watched"))
                .ok()
        })
    }

    pub fn add(&mut self, folder: PathBuf, watcher: Option<RecommendedWatcher>) {
        self.folders.entry(folder).and_modify(|own| *own = watcher);
    }

    /// Stops watching the folders that fail `is_used`.
    pub fn retain(&mut self, is_used: impl Fn(&Path) -> bool) {
        self.folders.retain(|folder, _| is_used(folder));
    }

    /// Waits for a change, and returns the pid that the file is about. `None` means that changes
    /// were missed, so any file may have changed.
    pub async fn next(&mut self) -> Option<u32> {
        self.changes.recv().await.flatten()
    }
}

fn watch(
    folder: &Path,
    changes: mpsc::UnboundedSender<Option<u32>>,
) -> notify::Result<RecommendedWatcher> {
    let on_event = move |event: notify::Result<notify::Event>| match event {
        Ok(event) if !event.need_rescan() => {
            let pids = event.paths.iter().filter_map(|path| probe::StatusFile::pid_at(path));
            pids.for_each(|pid| _ = changes.send(Some(pid)));
        }
        _ => _ = changes.send(None),
    };
    // Our own reading of a file must not count as a change.
    let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(on_event, config)?;
    watcher.watch(folder, RecursiveMode::NonRecursive)?;
    Ok(watcher)
}
