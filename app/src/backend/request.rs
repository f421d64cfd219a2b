//! What pages and server functions need to know of the request that they answer.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use axum::http::{Method, header, request::Parts};
use leptos::prelude::*;
use model::{Action, ActionKind, Addresses, Caller, Code, PaneId, Preconditions};

use crate::wire::ApiError;

/// Another machine may answer before it has reported a new pane. This is how long a request waits
/// for that report.
const NEW_PANE_TIMEOUT: Duration = Duration::from_secs(2);

/// What the server provides, as context, to pages and server functions.
#[derive(Clone)]
pub struct Services {
    pub monitor: monitor::Monitor,
    pub access: access::Access,
    pub notifier: notifications::Notifier,
    /// Where browsers can reach the server.
    pub addresses: Addresses,
    /// The hash of this binary's embedded files, which identifies the build.
    pub build: String,
}

/// The services, and who is asking. A request whose credential was not checked gets neither.
pub fn authenticated() -> Result<(Services, Caller), ApiError> {
    let both = use_context().zip(request_extension());
    both.ok_or_else(|| Code::Unauthorized.because("sign in first").into())
}

/// What a middleware has added to the request.
pub fn request_extension<T: Clone + Send + Sync + 'static>() -> Option<T> {
    with_context(|request: &Parts| request.extensions.get().cloned())?
}

/// The origin at which the browser has opened the app. Use it only for a POST, whose `Origin`
/// header has been checked.
pub fn request_origin() -> Option<String> {
    let origin = with_context(|request: &Parts| request.headers.get(header::ORIGIN).cloned())??;
    Some(url::Url::parse(origin.to_str().ok()?).ok()?.origin().ascii_serialization())
}

/// Whether a browser has posted a form by itself, before the wasm had loaded, and so will show the
/// response as a page.
pub fn is_plain_form(request: &Parts) -> bool {
    let accepted = request.headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
    request.method == Method::POST
        && accepted.is_some_and(|accepted| accepted.contains("text/html"))
        && !request.uri.path().starts_with("/api/")
}

/// Redirects a plain form to `page`, and not back to the form's own page. Once the wasm has loaded,
/// it navigates by itself.
pub fn redirect_plain_form(page: &str) {
    if with_context(is_plain_form) == Some(true) {
        leptos_axum::redirect(page, false);
    }
}

/// Returns the page of a pane that has just been started, and sends a plain form there.
pub async fn go_to_new_pane(monitor: &monitor::Monitor, pane: Option<PaneId>) -> String {
    let mut state = monitor.subscribe();
    let listed =
        state.wait_for(|state| state.all().any(|listed| Some(&listed.id) == pane.as_ref()));
    _ = tokio::time::timeout(NEW_PANE_TIMEOUT, listed).await;
    let page = pane.map_or("/".to_owned(), |pane| pane.page());
    redirect_plain_form(&page);
    page
}

/// An action that is done once, however often it is posted under the same `request` id. The forms
/// of a page share one id until the wasm has loaded, so the id is hashed together with what the
/// action does.
pub fn action(kind: ActionKind, preconditions: Preconditions, request: &str) -> Action {
    let mut hasher = DefaultHasher::new();
    (request, &kind).hash(&mut hasher);
    Action { kind, preconditions, request_id: Some(format!("{:x}", hasher.finish())) }
}

/// Hands an action to the gate, in the caller's name.
pub async fn act(
    kind: ActionKind,
    preconditions: Preconditions,
    request: &str,
) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    services.monitor.act(&caller, action(kind, preconditions, request)).await?;
    Ok(())
}

/// A random id that no other page or request has.
pub fn unique_id() -> String {
    leptos::nonce::Nonce::new().to_string()
}
