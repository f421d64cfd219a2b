// The parts of Settings that only the browser knows: push, installation and the screen.

import { current, subscribe, unsubscribe } from "./push.js";
import { KEEP_AWAKE, keepAwake, registration } from "./pwa.js";

/** @type {(id: string) => HTMLInputElement} */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

const isInstalled = matchMedia("(display-mode: standalone)").matches;
// An iPad says that it is a Mac.
const isApple = /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 0;
const ADD_TO_HOME = "tap Share, then Add to Home Screen";
const NEEDS_HTTPS = "HTTPS with a trusted certificate, and this address is plain HTTP. Put Tailscale or a Cloudflare Tunnel in front, or set TLS_CERT and TLS_KEY";

const NEEDS_TRUST = "a certificate that this device trusts; passing the browser's warning is not enough. Tailscale and Cloudflare Tunnel each bring one";

/** Whether the browser has refused the service worker for the server's certificate. */
let isUntrusted = false;

/** @returns {string | undefined} What push still needs here. */
function obstacle() {
  if (!isSecureContext) return `Push needs ${NEEDS_HTTPS}. Or use ntfy, which works as things are.`;
  if (isUntrusted) return `Push needs ${NEEDS_TRUST}.`;
  if (isApple && !isInstalled) return `Push needs the installed app, on iOS 16.4 or later: ${ADD_TO_HOME}, open it from there, and come back to Settings.`;
  if (!("PushManager" in window && "serviceWorker" in navigator)) return "This browser has no Web Push, or not in a private window. Use another, or ntfy.";
  if (Notification.permission === "denied") return "Notifications are blocked for this site. Allow them in the settings of the browser or the phone, and reload.";
}

/** @returns {Promise<void>} */
async function showPush() {
  const isOn = element("push").dataset.on === "true" && Boolean(await current());
  const blocked = obstacle();
  element("push-state").textContent = blocked ?? (isOn ? "On" : "Off");
  element("push-on").hidden = isOn || Boolean(blocked);
  element("push-off").hidden = !isOn;
}

/**
 * @param {string} id
 * @param {() => Promise<void>} change
 */
function onPress(id, change) {
  element(id).addEventListener("click", async () => {
    element(id).disabled = true;
    try {
      await change();
      location.href = "/settings";
    } catch (error) {
      element("push-state").textContent = obstacle() ?? `That failed: ${error instanceof Error ? error.message : error}`;
      element(id).disabled = false;
    }
  });
}

if (element("push")) {
  showPush();
  onPress("push-off", unsubscribe);
  onPress("push-on", async () => {
    // Safari asks only while the tap is fresh, so this comes first.
    if ((await Notification.requestPermission()) !== "granted") throw new Error("permission was not given");
    await subscribe();
  });
  const preferences = document.forms.namedItem("preferences");
  preferences?.addEventListener("change", () => preferences.submit());
}

/** @returns {string} */
function installation() {
  if (isInstalled) return "Installed";
  if (!isSecureContext) return `Installation needs ${NEEDS_HTTPS}.`;
  if (isUntrusted) return `Installation needs ${NEEDS_TRUST}.`;
  return isApple ? `To install it, ${ADD_TO_HOME}.` : "To install it, choose Install app or Add to Home screen in the browser's menu.";
}
element("install-state").textContent = installation();

registration?.catch((error) => {
  isUntrusted = error.name === "SecurityError";
  element("install-state").textContent = installation();
  if (element("push")) showPush();
});

addEventListener("beforeinstallprompt", (event) => {
  event.preventDefault();
  element("install-state").textContent = "Not installed";
  element("install").hidden = false;
  element("install").onclick = () => {
    /** @type {Event & { prompt(): void }} */ (event).prompt();
    element("install").hidden = true;
  };
});
addEventListener("appinstalled", () => (element("install-state").textContent = "Installed"));

const awake = element("keep-awake");
awake.disabled = !navigator.wakeLock;
awake.checked = Boolean(localStorage.getItem(KEEP_AWAKE));
if (awake.disabled) element("awake-state").textContent = isSecureContext ? "This browser can't" : "This needs HTTPS too";
awake.addEventListener("change", () => {
  localStorage.setItem(KEEP_AWAKE, awake.checked ? "on" : "");
  keepAwake();
});
