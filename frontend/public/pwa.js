// What makes the app an installed one: its service worker, its badge, and keeping the screen on.

import { refresh } from "./push.js";

export const KEEP_AWAKE = "setting.v1:keep-awake";

// This file is served from /pkg/BUILD/.
const BUILD = new URL(import.meta.url).pathname.split("/")[2];

/** Over plain HTTP there is none, and an untrusted certificate fails it. The app works without. */
export const registration = navigator.serviceWorker?.register(`/sw.js?build=${BUILD}`);
registration?.then(refresh).catch(() => {});

/** The wasm keeps the count of waiting panes in this attribute. */
function showCount() {
  navigator.setAppBadge?.(Number(document.documentElement.dataset.waiting)).catch(() => {});
}
new MutationObserver(showCount).observe(document.documentElement, { attributeFilter: ["data-waiting"] });
if (document.documentElement.dataset.waiting) showCount();

/** @type {Promise<WakeLockSentinel | void> | undefined} */
let lock;

/** A browser lets go of the lock whenever the page is hidden. */
export function keepAwake() {
  lock?.then((held) => held?.release());
  const wanted = !document.hidden && localStorage.getItem(KEEP_AWAKE);
  lock = wanted ? navigator.wakeLock?.request("screen").catch(() => {}) : undefined;
}
document.addEventListener("visibilitychange", keepAwake);
keepAwake();
