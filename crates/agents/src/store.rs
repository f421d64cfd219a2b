//! Finds the SQLite store of an agent such as OpenCode, and the session that a pane shows.

use std::{
    env,
    path::{Path, PathBuf},
};

use detect::{Process, SessionStore};
use model::Line;
use transcript::{
    find::Found,
    history::Past,
    opencode::{self, Terminal},
};
use watch::{Config, PaneSnapshot};

/// Finds the conversation that `process` shows in `pane`. Blocks the thread.
pub fn session(
    config: &Config,
    store: &SessionStore,
    process: &Process,
    pane: &PaneSnapshot,
) -> Found {
    // Until the agent has taken over the screen, the title may be that of an agent that was killed.
    if !pane.evidence.screen.alternate {
        return Found::Unknown;
    }
    let directory = probe::working_folder(config.system(), process.pid)
        .unwrap_or_else(|| pane.state.folder().into());
    let open = probe::open_files::of(process.pid);
    let file = file_of(config, store, process.pid, &open);
    let terminal = Terminal {
        title_prefix: &store.title_prefix,
        plain_title: &store.plain_title,
        title: &pane.state.title,
        screen: &Line::join(&pane.evidence.screen.rows),
        directory: &directory.canonicalize().unwrap_or(directory),
        arguments: &process.argv,
        has_store_open: file.canonicalize().is_ok_and(|file| open.contains(&file)),
    };
    opencode::find(&file, &terminal)
}

/// The agent's conversations in `directory`, from the store that the server's own environment
/// names. Blocks the thread.
pub fn history(config: &Config, store: &SessionStore, directory: &Path) -> Vec<Past> {
    let usual = probe::servers_folder(config.system(), &store.folder).join(&store.file);
    let named = env::var(&store.variable).ok();
    opencode::history(&named_beside(&usual, named).unwrap_or(usual), directory)
}

fn file_of(config: &Config, store: &SessionStore, pid: u32, open: &[PathBuf]) -> PathBuf {
    let usual = probe::data_folder(config.system(), &store.folder, pid).join(&store.file);
    let named = probe::variables(config.system(), pid, &[&store.variable]);
    // A build of another release channel has a store of its own, such as `opencode-dev.db`.
    let is_store = |file: &&PathBuf| {
        file.extension() == usual.extension()
            && file.parent().and_then(Path::file_name) == usual.parent().and_then(Path::file_name)
    };
    named_beside(&usual, named.and_then(|mut values| values.pop()?))
        .or_else(|| open.iter().find(is_store).cloned())
        .unwrap_or(usual)
}

fn named_beside(usual: &Path, name: Option<String>) -> Option<PathBuf> {
    Some(usual.parent()?.join(name.filter(|name| !name.is_empty())?))
}
