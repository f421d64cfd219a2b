//! The passkey lock. Options and answers are WebAuthn's JSON, which only the browser and the
//! `access` crate read.

use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {
    crate::backend::{Services, authenticated, request_origin},
    model::Caller,
};

use crate::wire::ApiError;

/// The options for making this device's passkey.
#[server(prefix = "/fn", endpoint = "passkey_options")]
pub async fn passkey_options() -> Result<String, ApiError> {
    let (services, caller) = authenticated()?;
    Ok(services.access.start_adding_lock(&caller, &origin())?)
}

#[server(prefix = "/fn", endpoint = "add_lock")]
pub async fn add_lock(answer: String) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    Ok(services.access.add_lock(&caller, &origin(), &answer)?)
}

/// The options for signing a challenge with the passkey. A locked device may call this function and
/// [`unlock`].
#[server(prefix = "/fn", endpoint = "passkey_challenge")]
pub async fn passkey_challenge() -> Result<String, ApiError> {
    let (services, caller) = authenticated()?;
    Ok(services.access.start_proof(&caller, &origin())?)
}

#[server(prefix = "/fn", endpoint = "unlock")]
pub async fn unlock(answer: String) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    prove(&services, &caller, &answer).map(drop)
}

#[server(prefix = "/fn", endpoint = "remove_lock")]
pub async fn remove_lock(answer: String) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    Ok(services.access.remove_lock(prove(&services, &caller, &answer)?)?)
}

/// Says that someone has just touched the page, so that the device stays unlocked.
#[server(prefix = "/fn", endpoint = "note_activity", output = crate::wire::json::Json)]
pub async fn note_activity() -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    services.access.note_activity(&caller);
    Ok(())
}

#[cfg(feature = "ssr")]
pub(super) fn prove(
    services: &Services,
    caller: &Caller,
    answer: &str,
) -> Result<access::Proof, ApiError> {
    Ok(services.access.prove(caller, &origin(), answer)?)
}

#[cfg(feature = "ssr")]
fn origin() -> String {
    request_origin().unwrap_or_default()
}
