//! Subscribing to notifications, testing them, and answering from one.

use axum::{
    Extension,
    http::{HeaderMap, header},
    response::IntoResponse,
};
use model::{Caller, PaneId};
use notifications::{Attempt, Audience, Extent, Report, Subscription};
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::extract::Json;
use crate::{
    reply::{Done, Nothing, Refusals, Reply},
    shared::State,
};

/// Lists the channels, each with its last result
#[utoipa::path(get, path = "/api/notifications", responses((status = OK, body = inline(Done<Report>)), Refusals))]
pub async fn report(shared: State, caller: Extension<Caller>) -> Done<Report> {
    Done::with(shared.config.notifier.report(&caller))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OnChannel {
    /// A device's id, `ntfy` or `webhook`.
    #[schema(value_type = String)]
    pub channel: Audience,
}

/// Sends a test notification, and returns the result
#[utoipa::path(post, path = "/api/notifications/test", request_body = OnChannel, responses((status = OK, body = inline(Done<Attempt>)), Refusals))]
pub async fn test(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnChannel>,
) -> Reply<Attempt> {
    Ok(Done::with(shared.config.notifier.test(&caller, &body.channel).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Muting {
    pane_id: PaneId,
    #[serde(default)]
    #[schema(inline)]
    extent: Extent,
    muted: bool,
}

/// Mutes or unmutes a pane or its session, for everyone
#[utoipa::path(post, path = "/api/notifications/mute", request_body = Muting, responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn mute(shared: State, caller: Extension<Caller>, Json(body): Json<Muting>) -> Reply {
    let (config, id) = (&shared.config, &body.pane_id);
    let pane = config.monitor.pane(id).ok_or_else(|| monitor::no_pane(id))?;
    config.notifier.mute(&caller, &pane, body.extent, body.muted)?;
    Ok(Done::empty())
}

#[derive(Deserialize, ToSchema)]
pub struct Press {
    /// The token from the notification. It gives one answer to one prompt, once.
    token: String,
}

/// Presses a notification's button
///
/// The button's token is the only credential that this route needs.
#[utoipa::path(post, path = "/api/notifications/answer", security(()), request_body = Press, responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn answer(shared: State, Json(body): Json<Press>) -> impl IntoResponse {
    let outcome = shared.config.notifier.answer(&body.token).await;
    let reply: Reply = outcome.map(|()| Done::empty()).map_err(Into::into);
    // ntfy's web app presses from its own origin. This route ignores cookies, so any origin is
    // allowed.
    ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], reply)
}

#[derive(Serialize, ToSchema)]
pub struct PushKey {
    /// The key, in base64url.
    key: String,
}

/// Gives the public key that a browser subscribes with
#[utoipa::path(get, path = "/api/push/key", responses((status = OK, body = inline(Done<PushKey>)), Refusals))]
pub async fn key(shared: State) -> Reply<PushKey> {
    Ok(Done::with(PushKey { key: shared.config.notifier.public_key()? }))
}

/// What a browser's `PushSubscription.toJSON()` gives.
#[derive(Deserialize, ToSchema)]
pub struct BrowserSubscription {
    #[schema(value_type = String)]
    endpoint: Url,
    #[schema(inline)]
    keys: BrowserKeys,
    /// The server's public key that the subscription was made with. If the server's key has
    /// changed, the answer is `stale`.
    key: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct BrowserKeys {
    p256dh: String,
    auth: String,
}

/// Subscribes the calling device to Web Push
#[utoipa::path(post, path = "/api/push/subscribe", request_body = BrowserSubscription, responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn subscribe(
    shared: State,
    caller: Extension<Caller>,
    headers: HeaderMap,
    Json(body): Json<BrowserSubscription>,
) -> Reply {
    let notifier = &shared.config.notifier;
    let origin =
        crate::auth::origin_of(&headers).unwrap_or_else(|| notifier.config().addresses.best_url());
    let BrowserSubscription { endpoint, keys: BrowserKeys { p256dh, auth }, key } = body;
    notifier.subscribe(&caller, Subscription { endpoint, p256dh, auth, origin }, key.as_deref())?;
    Ok(Done::empty())
}

/// Ends the calling device's subscription
#[utoipa::path(post, path = "/api/push/unsubscribe", responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn unsubscribe(shared: State, caller: Extension<Caller>) -> Reply {
    shared.config.notifier.unsubscribe(&caller)?;
    Ok(Done::empty())
}
