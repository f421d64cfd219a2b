import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { type IncomingHttpHeaders, createServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

import { type Page, expect } from "@playwright/test";
import { type JWTPayload, importJWK, jwtVerify } from "jose";

// The implementation of RFC 8188 that Node's `web-push` uses. It ships no types.
const ece: { decrypt(body: Buffer, keys: object): Buffer } = createRequire(import.meta.url)("http_ece");

export interface Push {
  headers: IncomingHttpHeaders;
  /** The public key that signed the push. `claims` is what the key signed. */
  key: string;
  claims: JWTPayload;
  size: number;
  payload: string;
}

/** A push service on loopback, with one subscriber. It verifies and decrypts pushes with independent libraries. */
export class PushService {
  /** The HTTP status with which the service answers a push. */
  status = 201;
  private readonly browserKey = createECDH("prime256v1");
  private readonly keys = { p256dh: this.browserKey.generateKeys("base64url"), auth: randomBytes(16).toString("base64url") };
  private readonly received: { headers: IncomingHttpHeaders; body: Buffer }[] = [];
  private readonly server = createServer(async (request, response) => {
    this.received.push({ headers: request.headers, body: await buffer(request) });
    response.writeHead(this.status).end();
  });

  static async start(): Promise<PushService> {
    const service = new PushService();
    await once(service.server.listen(0, "127.0.0.1").unref(), "listening");
    return service;
  }

  get origin(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Makes the page's browser subscribe to this service, since the browser's own is on the internet. */
  async standIn(page: Page): Promise<void> {
    await page.addInitScript((json) => {
      const held = (): PushSubscription | null => {
        const key = localStorage.getItem("subscribed-with");
        if (!key) return null;
        const applicationServerKey = Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0)).buffer;
        const unsubscribe = async (): Promise<void> => localStorage.removeItem("subscribed-with");
        const endpoint = `${json.endpoint}/${localStorage.getItem("subscriptions")}`;
        return { options: { applicationServerKey }, toJSON: () => ({ ...json, endpoint }), unsubscribe } as unknown as PushSubscription;
      };
      PushManager.prototype.getSubscription = async () => held();
      PushManager.prototype.subscribe = async (options) => {
        localStorage.setItem("subscriptions", `${Number(localStorage.getItem("subscriptions")) + 1}`);
        localStorage.setItem("subscribed-with", String(options?.applicationServerKey));
        return held() as PushSubscription;
      };
    }, { endpoint: `${this.origin}/subscriber`, keys: this.keys });
  }

  /** Waits for the next push, verifies its signature and decrypts it. */
  async next(): Promise<Push> {
    await expect.poll(() => this.received.length, { intervals: [50] }).toBeGreaterThan(0);
    const [{ headers, body }] = this.received.splice(0, 1);
    const [, token, key] = /^vapid t=(\S+), k=(\S+)$/.exec(headers.authorization ?? "") ?? [];
    const point = Buffer.from(key, "base64url");
    const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
    const verified = await jwtVerify(token, await importJWK({ kty: "EC", crv: "P-256", x, y }, "ES256"), { audience: this.origin });
    const payload = ece.decrypt(body, { version: "aes128gcm", privateKey: this.browserKey, authSecret: this.keys.auth });
    return { headers, key, claims: verified.payload, size: body.length, payload: payload.toString() };
  }
}

/** The notifications of a page's service worker. */
export class Tray {
  private readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  /**
   * Hands the worker a payload, as Chromium does once it has decrypted one, and waits until that shows.
   * Chromium forgets a notification if the list is read while it is being shown.
   */
  async deliver(payload: string): Promise<void> {
    const [worker] = this.page.context().serviceWorkers();
    await worker.evaluate(`void (self.shown = new Promise((resolve) => {
      const show = ServiceWorkerRegistration.prototype.showNotification.bind(registration);
      registration.showNotification = (...parts) => show(...parts).then(resolve);
    }))`);
    const devtools = await this.page.context().newCDPSession(this.page);
    const registered = new Promise<string>((resolve) => {
      devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => first && resolve(first.registrationId));
    });
    await devtools.send("ServiceWorker.enable");
    await devtools.send("ServiceWorker.deliverPushMessage", { origin: new URL(this.page.url()).origin, registrationId: await registered, data: payload });
    await worker.evaluate("self.shown");
  }

  /** The notifications that are showing, each as `title | body | button | button`. */
  shown(): Promise<string[]> {
    return this.page.evaluate(async () => {
      const all = (await (await navigator.serviceWorker.ready).getNotifications()) as (Notification & { actions: { title: string }[] })[];
      return all.map(({ title, body, actions }) => [title, body, ...actions.map((action) => action.title)].join(" | "));
    });
  }

  /** Taps the notification or a button of it. No browser protocol can do that, so this sends the worker the event. */
  async tap(button?: string): Promise<void> {
    await this.page.context().serviceWorkers()[0].evaluate(`(async () => {
      const [notification] = await registration.getNotifications();
      const action = notification.actions.find(({ title }) => title === ${JSON.stringify(button)})?.action;
      let work;
      dispatchEvent(Object.assign(new NotificationEvent("notificationclick", { notification, action }), { waitUntil: (promise) => (work = promise) }));
      await work;
    })()`);
  }
}
