//! The fleet, for `fleet status`.

use crate::{
    reply::{Done, Refusals},
    shared::State,
};

/// Says which machines are connected
#[utoipa::path(get, path = "/api/fleet", responses((status = OK, body = inline(Done<fleet::Status>)), Refusals))]
pub async fn fleet_status(shared: State) -> Done<fleet::Status> {
    Done::with(shared.config.fleet.status())
}
