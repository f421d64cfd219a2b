//! `choices.json`, which holds what was last chosen on the New task page. It holds no message.

use model::{LauncherChoices, TaskChoices, distinct};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};
use watch::Watcher;

/// How many models are suggested for one launcher.
const USED_MODELS: usize = 8;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct ChoicesFile {
    last: TaskChoices,
}

impl Stored for ChoicesFile {
    const FILE: &str = "choices.json";
    const VERSION: u32 = 1;
}

fn store(watcher: &Watcher) -> Store<ChoicesFile> {
    Store::new(&watcher.config().state_folder)
}

/// A file that can't be read counts as empty, since a task can be started without it.
pub fn read(watcher: &Watcher) -> TaskChoices {
    let stored = store(watcher).read().inspect_err(|error| tracing::warn!("{error}"));
    stored.unwrap_or_default().last.clone()
}

/// Stores the choices of a task that has started, and keeps what was chosen with other launchers.
pub fn remember(watcher: &Watcher, mut new: TaskChoices) {
    let written = store(watcher).update(|ChoicesFile { last }| {
        for old in std::mem::take(&mut last.launchers) {
            match new.launchers.iter_mut().find(|launcher| launcher.name == old.name) {
                Some(launcher) => launcher.used_models = old.used_models,
                None => new.launchers.push(old),
            }
        }
        for LauncherChoices { model, used_models, .. } in &mut new.launchers {
            *used_models = distinct(model.iter().chain(&*used_models).cloned());
            used_models.truncate(USED_MODELS);
        }
        *last = new;
    });
    _ = written.inspect_err(|error| tracing::warn!("{error}"));
}
