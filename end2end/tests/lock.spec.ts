import type { Page } from "@playwright/test";

import { audit } from "../support/audit.ts";
import { FULL_CHROMIUM } from "../support/chromium.ts";
import { PushService, Tray } from "../support/push.ts";
import { type App, NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS, permissions: ["notifications"], launchOptions: FULL_CHROMIUM });

interface Phone {
  /** A passkey needs a host name, and localhost counts as HTTPS. */
  origin: string;
  /** Whether the authenticator recognises the face or the finger. */
  recognises(yes: boolean): Promise<unknown>;
}

/** Pairs the page, gives it a virtual authenticator and switches its lock on. */
async function lockedPhone({ desk, page }: App, settings: Record<string, string> = {}): Promise<Phone> {
  await desk.start(settings);
  const origin = desk.url.replace("127.0.0.1", "localhost");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  const options = { protocol: "ctap2", transport: "internal", hasUserVerification: true, isUserVerified: true } as const;
  const { authenticatorId } = await devtools.send("WebAuthn.addVirtualAuthenticator", { options });
  await page.goto(`${origin}/pair?code=${desk.pair()}`);
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("button", { name: "Switch on" }).click();
  await expect(page.getByRole("button", { name: "Switch off" })).toBeVisible();
  return { origin, recognises: (isUserVerified) => devtools.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified }) };
}

const unlock = (page: Page): Promise<void> => page.getByRole("button", { name: "Unlock" }).click();

/** The status of a call that the page makes with its own cookie. */
function call(page: Page, path: string, form: string): Promise<number> {
  return page.evaluate(async ([path, form]) => (await fetch(path, { method: "POST", body: new URLSearchParams(form) })).status, [path, form]);
}

test("use keeps a device unlocked, and when idle the server refuses it until the passkey is shown", async ({ app, desk, page }) => {
  const pane = await desk.shell("payroll", "while sleep 0.5; do echo classified $SECONDS; done");
  const phone = await lockedPhone(app, { LOCK_AFTER: "8" });
  await page.goto(phone.origin + pane.page);
  await app.isLive();
  for (const letter of "a long draft") {
    await app.reply.press(letter);
    await page.waitForTimeout(1000);
  }
  await expect(page).toHaveURL(phone.origin + pane.page);

  // Neither the live output nor what a page fetches by itself counts as use.
  await page.evaluate(() => setInterval(() => fetch("/api/snapshot"), 500));
  await expect(page.getByRole("heading", { name: "Locked" })).toBeVisible();
  expect(await page.content()).not.toMatch(/classified|payroll/);
  expect(await call(page, "/fn/note_activity", "")).toBe(423);
  expect(await call(page, "/fn/read_settings", "")).toBe(423);
  await audit(page);

  await page.getByRole("link", { name: "Pair again" }).click();
  await expect(page.getByLabel("Pairing code or token")).toBeVisible();
  await page.getByRole("link", { name: "Cancel" }).click();
  await expect(page.getByRole("heading", { name: "Locked" })).toBeVisible();
  await page.goto(phone.origin + pane.page);

  await phone.recognises(false);
  await unlock(page);
  await expect(app.notice).toContainText("the passkey was not given");
  await phone.recognises(true);
  await unlock(page);
  await expect(app.output).toContainText("classified");
  await expect(app.reply).toHaveValue("a long draft");
});

test("pairing and switching the lock off each need the passkey, even while unlocked", async ({ app, desk, page }) => {
  const phone = await lockedPhone(app);
  expect(desk.command("devices", "--long")).toMatch(/just now +on +Chrome/);
  expect(await call(page, "/fn/invite_device", "rights=full")).toBe(423);
  expect(await call(page, "/fn/passkey_options", "")).toBe(409);

  const sent = page.waitForRequest("**/fn/invite_device");
  await page.getByRole("button", { name: "Pair a device" }).click();
  await expect(page.getByLabel("Pairing code")).toHaveText(/^\w{5}-\w{5}$/);
  const used = (await sent).postData() ?? "";
  expect(await call(page, "/fn/invite_device", used)).toBe(409);
  expect(await call(page, "/fn/passkey_challenge", "")).toBe(200);
  expect(await call(page, "/fn/remove_lock", used.replace("rights=full&", ""))).toBe(400);

  await phone.recognises(false);
  await page.getByRole("button", { name: "Switch off" }).click();
  await expect(app.notice).toContainText("the passkey was not given");
  await phone.recognises(true);
  await page.getByRole("button", { name: "Switch off" }).click();
  await expect(page.getByRole("button", { name: "Switch on" })).toBeVisible();
  await desk.stop();
  await desk.start();
  await page.reload();
  await app.isLive();
});

test("a restart locks, and a notification's button is then refused and works after unlocking", async ({ app, desk, page }) => {
  const [service, tray] = [await PushService.start(), new Tray(page)];
  await service.standIn(page);
  const settings = { PUSH_SERVICES: service.origin, NOTIFY_DELAY: "0.2" };
  await lockedPhone(app, settings);
  await page.getByRole("button", { name: "Turn on" }).click();
  await expect(page.getByRole("button", { name: "Turn off" })).toBeVisible();
  await desk.stop();
  await desk.start(settings);
  await expect(page.getByRole("heading", { name: "Locked" })).toBeVisible();

  const pane = desk.session("shop", `bash -c 'read -p "Deploy? [y/N] " a; echo "got $a"; exec cat'`);
  await tray.deliver((await service.next()).payload);
  await expect.poll(() => tray.shown()).toHaveLength(1);
  await tray.tap("Yes");
  await expect.poll(() => tray.shown()).toEqual([expect.stringMatching(/Deploy\? \[y\/N\]\nNot answered: this device is locked.* \| Yes \| No$/)]);
  expect(pane.screen()).toBe("Deploy? [y/N]");
  await unlock(page);
  await app.isLive();
  await tray.tap("Yes");
  await pane.shows(/got y/);
});

test("an idle page that can't reach the server stops showing the panes", async ({ app, desk, page }) => {
  const pane = await desk.shell("payroll", "echo classified");
  const phone = await lockedPhone(app, { LOCK_AFTER: "8" });
  await page.evaluate(() => navigator.serviceWorker.ready);
  await page.goto(phone.origin + pane.page);
  await app.isLive();
  await desk.stop();
  await expect(page.getByRole("heading", { name: "No connection" })).toBeVisible();
});

test("at an IP address Settings says why there is no lock", async ({ app, page }) => {
  await app.open("/settings");
  await expect(page.getByRole("region", { name: "Lock" })).toContainText("It needs a host name");
  await expect(page.getByRole("button", { name: "Switch on" })).toBeHidden();
});
