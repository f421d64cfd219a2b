//! The features of an installed app: the service worker, the badge, and keeping the screen on.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{ServiceWorkerContainer, js_sys::Promise};

use super::{
    listen,
    script::{call_method, get},
    storage,
};

const KEEP_AWAKE: &str = "keep-awake";

/// What this browser allows. On the server, every field is false or unknown.
#[derive(Clone, Copy, Default)]
pub struct Installation {
    /// Whether the page runs as an installed app, or the app has just been installed.
    pub installed: RwSignal<bool>,
    /// Whether the browser has offered to install the app.
    pub installable: RwSignal<bool>,
    /// Whether the browser has refused the service worker because it does not trust the server's
    /// certificate.
    pub untrusted: RwSignal<bool>,
    /// Whether both the browser and the server have a push subscription, once that is known.
    pub push: RwSignal<Option<bool>>,
    /// Whether the push subscription is being changed or renewed.
    pub push_busy: RwSignal<bool>,
    /// The person's choice to keep the screen on.
    pub keep_awake: RwSignal<bool>,
}

impl Installation {
    pub fn start(self) {
        let standalone = window().match_media("(display-mode: standalone)").ok().flatten();
        // An app on an iPhone's Home Screen may be recognisable only by Safari's own
        // `navigator.standalone`.
        let is_on_home_screen = get(&window().navigator(), "standalone").is_truthy();
        self.installed.set(is_on_home_screen || standalone.is_some_and(|query| query.matches()));
        self.installable.set(install_prompt().is_object());
        self.keep_awake.set(storage::setting(KEEP_AWAKE).is_some_and(|value| !value.is_empty()));
        listen(&window(), "beforeinstallprompt", move |_| self.installable.set(true));
        listen(&window(), "appinstalled", move |_| self.installed.set(true));

        self.hold_wake_lock();
    }

    /// Opens the browser's install dialog, which a browser shows only once.
    pub fn install(self) {
        call_method(&install_prompt(), "prompt", &JsValue::UNDEFINED);
        self.installable.set(false);
    }

    pub fn set_keep_awake(self, on: bool) {
        storage::save_setting(KEEP_AWAKE, if on { "on" } else { "" });
        self.keep_awake.set(on);
    }

    /// Each build registers the worker under its own address, which replaces the old worker and its
    /// cache. The address has the device's key too, which the worker adds to each navigation.
    pub async fn register_worker(self, build: &str) {
        let Some(workers) = service_workers() else { return };
        let address = format!("/sw.js?build={build}&deviceKey={}", storage::device_key());
        let registered = JsFuture::from(workers.register(&address)).await;
        self.untrusted.set(registered.is_err_and(|error| get(&error, "name") == "SecurityError"));
    }

    /// Keeps the screen on. A browser releases the wake lock whenever the page is hidden, so the
    /// lock is taken again when the page returns.
    fn hold_wake_lock(self) {
        let visibility = Trigger::new();
        listen(&document(), "visibilitychange", move |_| visibility.notify());
        Effect::new(move |held: Option<Option<Promise>>| {
            visibility.track();
            if let Some(held) = held.flatten() {
                spawn_local(async {
                    let lock = JsFuture::from(held).await.unwrap_or_default();
                    call_method(&lock, "release", &JsValue::UNDEFINED);
                });
            }
            let wanted = self.keep_awake.get() && !document().hidden();
            let request = wanted.then(|| call_method(&wake_lock(), "request", &"screen".into()));
            request.flatten().map(JsCast::unchecked_into).inspect(ignore_failure)
        });
    }
}

/// `None` over plain HTTP, and in some private windows.
pub fn service_workers() -> Option<ServiceWorkerContainer> {
    Some(window().navigator().service_worker()).filter(|workers| workers.is_object())
}

/// Shows a count on the app's icon, where the browser can.
pub fn set_badge(count: usize) {
    let set = call_method(&window().navigator(), "setAppBadge", &(count as u32).into());
    set.map(JsCast::unchecked_into).inspect(ignore_failure);
}

pub fn can_keep_awake() -> bool {
    wake_lock().is_object()
}

/// Whether this is an iPhone or an iPad. An iPad says that it is a Mac.
pub fn is_ios() -> bool {
    let (navigator, names) = (window().navigator(), ["iPhone", "iPad", "Macintosh"]);
    let agent = navigator.user_agent().unwrap_or_default();
    names.iter().any(|name| agent.contains(name)) && navigator.max_touch_points() > 0
}

/// The `beforeinstallprompt` event, which the page's boot script has kept.
fn install_prompt() -> JsValue {
    get(&window(), "installPrompt")
}

fn wake_lock() -> JsValue {
    get(&window().navigator(), "wakeLock")
}

/// A browser may refuse a badge or a wake lock for reasons of its own, such as a low battery.
fn ignore_failure(promise: &Promise) {
    let settled = JsFuture::from(promise.clone());
    spawn_local(async { _ = settled.await });
}
