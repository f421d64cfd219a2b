// Adds this browser's key to every request. See server/src/auth/device_key.rs.
{
  const NAME = "deviceKey";
  const page = document.currentScript?.dataset.page;
  const given = new URLSearchParams(location.search).get(NAME);
  let key = "";
  try {
    // An app on an iPhone's Home Screen starts with empty storage, and the key in its address.
    // If storage was cleared, the service worker still adds the old key to each navigation.
    const worker = navigator.serviceWorker?.controller?.scriptURL;
    const known = (page === "app" && given) || localStorage.getItem("device-key.v1") || (worker && new URL(worker).searchParams.get(NAME));
    const chosen = known || crypto.getRandomValues(new Uint32Array(6)).join("");
    localStorage.setItem("device-key.v1", chosen);
    key = chosen;
  } catch {
    // This browser has no storage, so the cookie is its only credential.
  }

  /** @type {(address: string) => string} */
  const withKey = (address) => address.replace(/^[^#]*/, (base) => `${base}${base.includes("?") ? "&" : "?"}${NAME}=${key}`);

  if (page === "key") location.replace(withKey(location.href));
  else if (given !== null) history.replaceState(history.state, "", location.href.replace(/[?&]deviceKey=[^&#]*/, ""));

  if (key && page !== "key") {
    const send = fetch;
    window.fetch = (input, options) => {
      const request = new Request(input, options);
      if (new URL(request.url).origin === location.origin) request.headers.set("x-device-key", key);
      return send(request);
    };
    window.WebSocket = new Proxy(WebSocket, { construct: (Socket, [address]) => new Socket(address, ["device-key", key]) });

    /** @type {(element: Element | null, attribute: string) => void} */
    const addKey = (element, attribute) => {
      const address = element?.getAttribute(attribute);
      if (address && !address.includes(`${NAME}=${key}`)) element?.setAttribute(attribute, withKey(address));
    };
    addKey(document.querySelector("link[rel=manifest]"), "href");
    addEventListener("submit", ({ target, defaultPrevented }) => {
      if (!defaultPrevented && target instanceof Element && target.matches("[method=post]")) addKey(target, "action");
    });
    // Images load lazily, so none is requested before its address has the key.
    const addToImages = () => document.querySelectorAll("img[src^='/api/']").forEach((image) => addKey(image, "src"));
    new MutationObserver(addToImages).observe(document, { childList: true, subtree: true });
  }
}
