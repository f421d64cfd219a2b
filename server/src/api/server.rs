//! What a command needs to know of the running server.

use axum::Extension;
use model::{Address, Caller, Code, Rights};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    reply::{Done, Refusals, Reply},
    shared::State,
};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub version: String,
    /// Where browsers can reach the server.
    pub addresses: Vec<Address>,
    /// Whether the server polls tmux, either by setting or because inotify does not work.
    pub polling: bool,
    pub read_only: bool,
}

/// Describes the server
#[utoipa::path(get, path = "/api/server", responses((status = OK, body = inline(Done<Description>)), Refusals))]
pub async fn describe(shared: State) -> Done<Description> {
    let config = &shared.config;
    Done::with(Description {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        addresses: config.addresses.all(),
        polling: config.monitor.is_polling(),
        read_only: config.read_only,
    })
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct GuardedFolders {
    /// The folders that macOS guards, and that a pane is in or a session was recently started in.
    /// Empty except on a Mac.
    pub folders: Vec<GuardedFolder>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct GuardedFolder {
    pub path: String,
    /// Why the server can't read the folder, and what to switch on. Null if the server can.
    pub problem: Option<String>,
}

/// Tries the folders in use that macOS guards
#[utoipa::path(get, path = "/api/server/folders", responses((status = OK, body = inline(Done<GuardedFolders>)), Refusals))]
pub async fn guarded_folders(shared: State, caller: Extension<Caller>) -> Reply<GuardedFolders> {
    if caller.rights != Rights::Full {
        return Err(Code::ReadOnly.because("read-only access can't list folders").into());
    }
    let tried = shared.config.monitor.try_guarded_folders().await.into_iter();
    let folders = tried.map(|(path, result)| GuardedFolder {
        path: path.display().to_string(),
        problem: result.err().map(|refusal| refusal.error),
    });
    Ok(Done::with(GuardedFolders { folders: folders.collect() }))
}
