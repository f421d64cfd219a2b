// This browser's Web Push subscription, and the server's copy of it.

/**
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<{ key: string }>} It fails with the refusal's code as its cause.
 */
async function call(route, body) {
  const response = await fetch(`/api/push/${route}`, body && { method: "POST", body: JSON.stringify(body) });
  const reply = await response.json();
  if (!reply.ok) throw new Error(reply.error, { cause: reply.code });
  return reply;
}

/** @returns {Promise<PushSubscription | null | undefined>} */
export async function current() {
  return (await navigator.serviceWorker?.getRegistration())?.pushManager?.getSubscription();
}

/**
 * @param {PushSubscription} subscription
 * @returns {Promise<unknown>}
 */
function send(subscription) {
  const bytes = new Uint8Array(subscription.options.applicationServerKey ?? new ArrayBuffer(0));
  const key = btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return call("subscribe", { ...subscription.toJSON(), key });
}

/** @returns {Promise<void>} */
export async function subscribe() {
  const [{ pushManager }, { key }] = await Promise.all([navigator.serviceWorker.ready, call("key")]);
  await (await current())?.unsubscribe();
  await send(await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key }));
}

/** @returns {Promise<void>} */
export async function unsubscribe() {
  await (await current())?.unsubscribe();
  await call("unsubscribe", {});
}

/**
 * A browser may replace its subscription and tell no one, so each launch sends it again.
 * @returns {Promise<void>}
 */
export async function refresh() {
  const subscription = await current();
  if (subscription) await send(subscription).catch((error) => (error.cause === "stale" ? subscribe() : undefined));
}
