// The service worker: it keeps an offline page, and shows notifications.
// It stores nothing that a pane has printed, and answers from its cache only if the network fails.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

// Each build registers the worker under a new address, which replaces the worker and so its cache.
const { searchParams } = new URL(worker.location.href);
const [BUILD, KEY] = [searchParams.get("build"), searchParams.get("deviceKey")];
const CACHE = `shell-${BUILD}`;
const OFFLINE = "/offline";
const FILES = ["agent-monitor.css", "offline.js"];
const SHELL = [OFFLINE, "/icon.svg", ...FILES.map((name) => `/pkg/${BUILD}/${name}`)];

/** An address on a VPN that is switched off hangs rather than fails. */
const NETWORK_TIMEOUT_MS = 10_000;

/** After these refusals nothing was typed, and the same button works later. */
const PASSING = ["locked", "machine_offline", "tmux_unavailable", "rate_limited"];

/**
 * @typedef {{ title: string, token: string }} Button
 * @typedef {{ title: string, body: string, navigate: string, tag: string, data?: { prompts: string[] } }} Message
 * @typedef {{ notification: Message, app_badge: number, buttons: Button[] }} Payload
 */

worker.addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(SHELL)).then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (event) => {
  const old = caches.keys().then((names) => names.filter((name) => name.startsWith("shell-") && name !== CACHE));
  event.waitUntil(old.then((names) => Promise.all(names.map((name) => caches.delete(name)))).then(() => worker.clients.claim()));
});

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname;
  if (path.startsWith("/api/")) return;
  if (request.mode === "navigate" && request.method === "POST") event.respondWith(postForm(request));
  else if (request.mode === "navigate") event.respondWith(fetchOr(withKey(request), OFFLINE));
  else if (SHELL.includes(path)) event.respondWith(fetchOr(request, path));
});

/**
 * Adds the device's key to a navigation. The server would otherwise answer with a page that does so,
 * which costs a round trip.
 * @param {Request} request
 * @returns {Request}
 */
function withKey(request) {
  const url = new URL(request.url);
  if (!KEY || url.searchParams.has("deviceKey")) return request;
  url.search += `${url.search ? "&" : ""}deviceKey=${KEY}`;
  return new Request(url, { headers: request.headers, redirect: "manual" });
}

/**
 * Whether a response is from our server. With a status of 502 or more and without our header, it is
 * from a proxy or a tunnel with nothing behind it.
 * @param {Response} response
 * @returns {boolean}
 */
function isAnswer(response) {
  return response.status < 502 || response.headers.has("x-agent-monitor");
}

/**
 * If the server is out of reach, a plain form goes back to its page, which then shows as offline.
 * The offline page must not be shown at the form's own address, because reloading there would post
 * the form again.
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function postForm(request) {
  const response = await fetch(request).catch(() => undefined);
  return response && isAnswer(response) ? response : Response.redirect(request.referrer || "/", 303);
}

/**
 * @param {Request} request
 * @param {string} fallback what to take from the cache if the server is out of reach
 * @returns {Promise<Response>}
 */
async function fetchOr(request, fallback) {
  const answer = fetch(request);
  /** @type {Promise<undefined>} */
  const late = new Promise((resolve) => setTimeout(resolve, NETWORK_TIMEOUT_MS));
  const response = await Promise.race([answer, late]).catch(() => undefined);
  if (response && isAnswer(response)) return response;
  return (await caches.match(fallback, { cacheName: CACHE, ignoreVary: true })) ?? answer;
}

worker.addEventListener("push", (event) => {
  /** @type {Payload} */
  const { notification, app_badge: waiting, buttons } = event.data?.json() ?? {};
  const badge = navigator.setAppBadge?.(waiting).catch(() => {});
  event.waitUntil(Promise.all([show(notification, buttons), badge]));
});

/**
 * @param {Message} message
 * @param {Button[]} buttons
 * @param {string} [remark] a line below the message
 * @returns {Promise<void>}
 */
async function show(message, buttons, remark) {
  const { title, tag } = message;
  const body = remark ? `${message.body}\n${remark}` : message.body;
  const actions = buttons.map((button) => ({ action: button.token, title: button.title }));
  // Safari does not replace a notification that has the same tag.
  for (const earlier of await worker.registration.getNotifications({ tag }).catch(() => [])) earlier.close();
  // The app reads `prompts` in the same place as when Safari shows a push without this worker.
  const data = { ...message, ...message.data, buttons };
  const options = { body, tag, renotify: true, actions, data, icon: "/icon-192.png", badge: "/icon-badge.png" };
  return worker.registration.showNotification(title, options);
}

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  /** @type {Message & { buttons?: Button[] }} */
  const message = event.notification.data;
  event.waitUntil(event.action ? press(event.action, message, message.buttons ?? []) : openPage(message.navigate));
});

/**
 * Sends a button's answer. The notification has closed by now, so a refusal is shown as a new
 * notification.
 * @param {string} token
 * @param {Message} message
 * @param {Button[]} buttons
 * @returns {Promise<void>}
 */
async function press(token, message, buttons) {
  const request = { method: "POST", body: JSON.stringify({ token }), signal: AbortSignal.timeout(12_000) };
  const unanswered = { ok: false, code: "unconfirmed", error: "no answer from the server; open the pane" };
  const reply = await fetch("/api/notifications/answer", request).then((response) => response.json()).catch(() => unanswered);
  if (reply.ok) return;
  const refusal = `${reply.code === "unconfirmed" ? "Not confirmed" : "Not answered"}: ${reply.error}`;
  // A button is never shown without the question that it answers.
  if (PASSING.includes(reply.code)) await show(message, buttons, refusal);
  else await show({ ...message, body: refusal }, []);
}

/**
 * @param {string} url
 * @returns {Promise<unknown>}
 */
async function openPage(url) {
  const [page] = await worker.clients.matchAll({ type: "window" });
  if (!page) return worker.clients.openWindow(url);
  return Promise.allSettled([page.focus(), page.url === url || page.navigate(url)]);
}
