//! The one check in front of every page, route, server function and socket.

mod credential;
mod device_key;
mod device_name;
mod lock;
mod origin;
mod request;
mod sign_in;

use std::sync::Arc;

use access::Credential;
use axum::{
    extract::Request,
    http::{Method, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use model::{Caller, Code, Refusal, Rights};

pub(crate) use self::{device_key::KEY_PROTOCOL, origin::origin_of, sign_in::routes};
use crate::{
    connections::Connection,
    reply::Refused,
    shared::{Config, State},
};

/// Marks a request that came over the private socket, where the file's permissions are the
/// credential.
#[derive(Clone)]
pub struct OwnCommand;

/// Lets a request in with its [`Caller`] and its [`Credential`] as extensions, or refuses it.
pub(crate) async fn guard(shared: State, request: Request, next: Next) -> Response {
    let (config, (mut parts, body)) = (&shared.config, request.into_parts());
    device_key::extract(&mut parts);
    let is_page = parts.method == Method::GET
        && !["/api/", "/fn/"].iter().any(|api| parts.uri.path().starts_with(api));
    if is_page && let Some(token) = credential::in_query(&parts) {
        return sign_in::with_token(config, &parts, &token);
    }
    let credential = credential::offered(config, &parts);
    let mut caller = match admit(config, &parts, credential.as_ref()) {
        Ok(caller) => caller,
        Err(_)
            if matches!(credential, Some(Credential::Device { .. }))
                && device_key::is_unasked(&parts) =>
        {
            return sign_in::ask_for_key(&parts);
        }
        // A browser shows the answer to a plain form as a page, too.
        Err(refusal) if is_page || app::server::is_plain_form(&parts) => {
            return sign_in::page(config, &parts, refusal, credential.is_some());
        }
        Err(refusal) => return Refused(refusal).into_response(),
    };
    if let Err(refusal) = lock::check(config, &parts, &caller, is_page) {
        return lock::refuse(&parts, refusal, is_page);
    }
    if let Some(connection) = parts.extensions.get::<Arc<Connection>>() {
        connection.release();
    }
    if config.read_only {
        caller.rights = Rights::ReadOnly;
    }
    parts.extensions.insert(caller);
    parts.extensions.insert(credential);
    next.run(Request::from_parts(parts, body)).await
}

fn admit(
    config: &Config,
    request: &Parts,
    credential: Option<&Credential>,
) -> Result<Caller, Refusal> {
    if request.extensions.get::<OwnCommand>().is_some() {
        return Ok(Caller { name: "command line".to_owned(), device: None, rights: Rights::Full });
    }
    // Loopback is no exception: a tunnel or a proxy connects from there.
    let missing = || {
        Code::Unauthorized
            .because("send the token as `Authorization: Bearer`; `agent-monitor token` prints it")
    };
    let caller = config.access.check(credential.ok_or_else(missing)?)?;
    if !request.method.is_safe() || request.headers.contains_key(header::UPGRADE) {
        origin::check(config, request)?;
    }
    if let Some(key) = device_key::from_own_page(request) {
        config.access.require_key(&caller, key);
    }
    Ok(caller)
}
