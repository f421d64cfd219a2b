//! This browser's Web Push subscription, and the server's copy of it.

use std::cell::Cell;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use leptos::{prelude::*, task::spawn_local};
use model::Code;
use wasm_bindgen::{JsCast, JsValue};

use web_sys::{
    Notification, NotificationPermission, PushSubscription, PushSubscriptionOptionsInit,
    ServiceWorkerRegistration, js_sys::Uint8Array,
};

use crate::{
    api::{
        notifications::{push_key, subscribe_push, unsubscribe_push},
        with_timeout,
    },
    browser::{
        installation::service_workers,
        listen,
        script::{call_method, get, settle},
    },
    state::AppState,
    wire::ApiError,
};

thread_local! {
    static IS_WATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Checks the subscription now, and from then on whenever the page comes back into view: an
/// installed app is resumed far more often than it is launched. The dashboard and Settings call
/// this. A pane's page need not, since a notification that led there has arrived.
pub fn watch(state: AppState) {
    if IS_WATCHING.replace(true) {
        return;
    }
    spawn_local(async move {
        // The subscription belongs to the worker, whose first registration may still be under way.
        state.installation.register_worker(&state.build.get_value()).await;
        refresh(state).await;
        listen(&document(), "visibilitychange", move |_| {
            if !document().hidden() {
                spawn_local(refresh(state));
            }
        });
    });
}

pub fn is_supported() -> bool {
    service_workers().is_some() && get(&window(), "PushManager").is_function()
}

pub fn is_blocked() -> bool {
    Notification::permission() == NotificationPermission::Denied
}

/// Asks for permission, and subscribes. Safari asks only during a tap, so permission is requested
/// at once, and not when the future is first polled.
pub fn turn_on(state: AppState) -> impl Future<Output = Result<(), ApiError>> {
    let permission = Notification::request_permission();
    switch(state, true, async move {
        if settle::<JsValue>(permission).await? != "granted" {
            return Err(Code::BadRequest.because("permission was not given").into());
        }
        subscribe().await
    })
}

pub async fn turn_off(state: AppState) -> Result<(), ApiError> {
    let change = async {
        // The server is told first. If it still recorded that the device wants push, the next
        // launch would subscribe again.
        with_timeout(unsubscribe_push()).await?;
        drop_subscription().await
    };
    switch(state, false, change).await
}

async fn switch(
    state: AppState,
    on: bool,
    change: impl Future<Output = Result<(), ApiError>>,
) -> Result<(), ApiError> {
    state.installation.push_busy.set(true);
    let result = change.await;
    if result.is_ok() {
        state.update_device(|device| device.wants_push = on);
    }
    state.installation.push.set(Some(on == result.is_ok()));
    state.installation.push_busy.set(false);
    result
}

/// A browser may replace or drop its subscription and tell no one, and a push service may end it.
/// So the subscription is sent to the server again, and renewed if it has gone.
async fn refresh(state: AppState) {
    let installation = state.installation;
    if installation.push_busy.get_untracked() {
        return;
    }
    installation.push_busy.set(true);
    let may_renew = is_supported() && Notification::permission() == NotificationPermission::Granted;
    let renew = async || may_renew && with_timeout(subscribe()).await.is_ok();
    let is_on = match subscription().await {
        Some(subscription) => match send(&subscription).await {
            Ok(()) => true,
            Err(error) if error.code == Code::Stale => renew().await,
            // A server that is out of reach, or has locked this device, still has the subscription.
            Err(error) => error.is_no_answer() || error.code == Code::Locked,
        },
        None => untrack(|| state.device_is(|device| device.wants_push)) && renew().await,
    };
    installation.push.set(Some(is_on));
    installation.push_busy.set(false);
}

pub async fn registration() -> Option<JsValue> {
    let found = settle::<JsValue>(Ok(service_workers()?.get_registration())).await;
    found.ok().filter(JsValue::is_object)
}

async fn subscription() -> Option<PushSubscription> {
    let manager = Some(get(&registration().await?, "pushManager")).filter(JsValue::is_object)?;
    let asked = manager.unchecked_into::<web_sys::PushManager>().get_subscription();
    settle::<PushSubscription>(asked).await.ok().filter(|subscription| subscription.is_object())
}

async fn subscribe() -> Result<(), ApiError> {
    let worker: ServiceWorkerRegistration =
        settle(window().navigator().service_worker().ready()).await?;
    let options = PushSubscriptionOptionsInit::new();
    options.set_user_visible_only(true);
    options.set_application_server_key_opt_str(Some(&with_timeout(push_key()).await?));
    drop_subscription().await?;
    let made = worker.push_manager().and_then(|manager| manager.subscribe_with_options(&options));
    send(&settle(made).await?).await
}

async fn drop_subscription() -> Result<(), ApiError> {
    if let Some(subscription) = subscription().await {
        settle::<JsValue>(subscription.unsubscribe()).await?;
    }
    Ok(())
}

async fn send(subscription: &PushSubscription) -> Result<(), ApiError> {
    let json = call_method(subscription, "toJSON", &JsValue::UNDEFINED).unwrap_or_default();
    let text = |object: &JsValue, name| get(object, name).as_string().unwrap_or_default();
    let (endpoint, keys) = (text(&json, "endpoint"), get(&json, "keys"));
    let key = Uint8Array::new(&get(&subscription.options(), "applicationServerKey"));
    let key = URL_SAFE_NO_PAD.encode(key.to_vec());
    with_timeout(subscribe_push(endpoint, text(&keys, "p256dh"), text(&keys, "auth"), key)).await
}
