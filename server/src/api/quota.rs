//! The quota of the agents' accounts.

use model::Account;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    reply::{Done, Refusals},
    shared::State,
};

#[derive(Serialize, ToSchema)]
pub struct Accounts {
    /// The accounts that have a visible pane and a known quota, on every machine.
    accounts: Vec<Account>,
}

/// Lists how much of its quota each account has used
#[utoipa::path(get, path = "/api/quota", responses((status = OK, body = inline(Done<Accounts>)), Refusals))]
pub async fn quota(shared: State) -> Done<Accounts> {
    Done::with(Accounts { accounts: shared.config.monitor.accounts() })
}
