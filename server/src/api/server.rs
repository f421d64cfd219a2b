//! What a command needs to know of the running server.

use model::Address;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    reply::{Done, Refusals},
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
