import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { type Page, chromium } from "@playwright/test";

import { FULL_CHROMIUM } from "../support/chromium.ts";
import { TOKEN } from "../support/desk.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { HOST, RESOLVE_HOST, Service } from "../support/services.ts";
import { App, NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

const controller = (page: Page): Promise<string> => page.evaluate(() => navigator.serviceWorker.controller?.scriptURL ?? "").catch(() => "");

/** Waits for the service worker, and gives the build that it belongs to. */
async function workerBuild(page: Page): Promise<string> {
  await expect.poll(() => controller(page)).toContain("build=");
  return new URL(await controller(page)).searchParams.get("build")!;
}

test("a phone pairs by code through a TLS proxy, and can install the app", async ({ desk, viewport }) => {
  const pane = await desk.shell("shop");
  await desk.start();
  const { proxy, trust } = await Service.tlsProxy(desk);
  // Chromium installs nothing from a private window, which is what a plain context is.
  const args = [...FULL_CHROMIUM.args, RESOLVE_HOST, trust];
  const phone = await chromium.launchPersistentContext(join(desk.folder, "profile"), { ...FULL_CHROMIUM, args, viewport });
  try {
    const [page, origin] = [await phone.newPage(), `https://${HOST}:${proxy.port}`];
    const app = new App(page, desk);
    await page.goto(origin);
    await page.getByLabel("Pairing code or token").fill(desk.pair().toLowerCase());
    await page.getByRole("button", { name: "Sign in" }).click();
    await app.isLive();
    const cookies = await phone.cookies();
    expect(cookies).toMatchObject([{ secure: true, httpOnly: true }]);
    // Another HTTPS port of this host would receive this cookie.
    const headers = { cookie: `${cookies[0].name}=${cookies[0].value}`, "x-forwarded-proto": "https" };
    for (const path of ["/api/snapshot", pane.page]) expect((await fetch(desk.url + path, { headers })).status).toBe(401);

    await workerBuild(page);
    const devtools = await phone.newCDPSession(page);
    expect((await devtools.send("Page.getInstallabilityErrors")).installabilityErrors).toEqual([]);
    const manifest = await devtools.send("Page.getAppManifest");
    const key = await page.evaluate(() => localStorage.getItem("device-key.v1"));
    expect(manifest).toMatchObject({ errors: [], url: `${origin}/manifest.webmanifest?deviceKey=${key}` });
    const { display, icons, start_url: start } = JSON.parse(manifest.data ?? "");
    expect([display, icons.some((icon: { purpose?: string }) => icon.purpose === "maskable")]).toEqual(["standalone", true]);
    const apple = await page.locator("link[rel=apple-touch-icon]").getAttribute("href");
    for (const path of [apple, ...icons.map((icon: { src: string }) => icon.src)]) {
      expect((await fetch(desk.url + path)).headers.get("content-type")).toMatch(/^image\//);
    }

    // As a control, a page that has no manifest is reported as not installable.
    await page.goto(`${origin}/healthz`);
    expect((await devtools.send("Page.getInstallabilityErrors")).installabilityErrors).not.toEqual([]);

    // iOS gives an installed app the cookie, and empty storage.
    await page.evaluate(() => localStorage.clear());
    await page.goto(origin + start);
    await app.isLive();

    await page.goto(origin + pane.page);
    await app.isLive();
    await app.reply.fill("echo through$((1 + 1))");
    await app.button("Send").click();
    await expect(app.output).toContainText("through2");

    // The proxy answers 502 for a server that is down.
    await desk.stop();
    await page.goto(origin);
    await expect(page.getByRole("heading", { name: "No connection" })).toBeVisible();
  } finally {
    await phone.close();
    await proxy.stop();
  }
});

test("an offline start says so, holds nothing of any pane, and carries on by itself", async ({ app, desk, page }) => {
  const pane = await desk.shell("payroll", "echo classified");
  await app.open(pane.page);
  await workerBuild(page);
  await page.reload();
  await expect(app.output).toContainText("classified");
  await desk.stop();
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");

  await page.goto(desk.url + pane.page);
  await expect(page.getByRole("heading", { name: "No connection" })).toHaveCSS("font-size", "24px");
  const cached = await page.evaluate(async () => {
    const responses = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).matchAll()));
    return Promise.all(responses.flat().map(async (response) => ({ url: response.url, secret: /classified|payroll/.test(await response.text()) })));
  });
  expect(cached.map(({ url }) => url.split("/").at(-1)).sort()).toEqual(["agent-monitor.css", "icon.svg", "offline", "offline.js"]);
  expect(cached.filter(({ secret }) => secret)).toEqual([]);

  await desk.start();
  await expect(app.output).toContainText("classified");
  await app.isLive();
});

test("the worker saves a navigation its extra round trip, and agrees with the page after storage was cleared", async ({ app, desk, page }) => {
  await app.open();
  await workerBuild(page);
  expect(await (await page.goto(`${desk.url}/settings`))!.text()).toContain("This device");
  await app.isLive();
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await app.isLive();
});

test("a new binary replaces the wasm, the worker and its cache in an open tab", async ({ app, desk, page }) => {
  const pane = await desk.shell("shop");
  await app.open(pane.page);
  const [old, fresh] = [await workerBuild(page), "0123456789abcdef"];
  await app.reply.fill("echo up$((1 + 1))");

  // The upgrade is the same program with another build id, which is all that a page or a worker compares.
  const upgraded = join(desk.folder, "upgraded");
  const bytes = readFileSync(desk.binary);
  for (let at = bytes.indexOf(old); at >= 0; at = bytes.indexOf(old, at)) bytes.write(fresh, at);
  writeFileSync(upgraded, bytes, { mode: 0o755 });
  if (process.platform === "darwin") execFileSync("codesign", ["--force", "--sign", "-", upgraded]);
  await desk.stop();
  desk.binary = upgraded;
  await desk.start();

  await expect.poll(() => controller(page)).toContain(fresh);
  await app.isLive();
  await expect.poll(() => page.evaluate(() => caches.keys())).toEqual([`shell-${fresh}`]);
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map((entry) => entry.name).filter((name) => name.endsWith(".wasm")));
  expect(new Set(loaded)).toEqual(new Set([`${desk.url}/pkg/${fresh}/agent-monitor_bg.wasm`]));
  await app.button("Send").click();
  await expect(app.output).toContainText("up2");
});

test("the icon's badge follows the waiting count, and the screen stays on by choice", async ({ app, desk, page }) => {
  await page.addInitScript(() => {
    navigator.setAppBadge = async (count) => sessionStorage.setItem("badge", `${count}`);
    navigator.wakeLock.request = async () => (sessionStorage.setItem("awake", location.pathname), { release() {} } as WakeLockSentinel);
  });
  const noted = (name: string): Promise<string | null> => page.evaluate((name) => sessionStorage.getItem(name), name);
  const agent = await Puppet.start(desk, "shop", claude.asksToRun("make"));
  await app.open();
  await expect.poll(() => noted("badge")).toBe("1");
  agent.draw(claude.working());
  await expect.poll(() => noted("badge")).toBe("0");

  expect(await noted("awake")).toBeNull();
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByLabel("Keep the screen on").check();
  await page.getByRole("link", { name: "All panes" }).click();
  await expect.poll(() => noted("awake")).toBe("/settings");
  await expect(page).toHaveURL(`${desk.url}/`);
  await page.reload();
  await expect.poll(() => noted("awake")).toBe("/");
});

test("over plain HTTP the app works, and Settings says what is missing", async ({ desk, launchOptions, viewport }) => {
  const pane = await desk.shell("shop", "echo over$((1 + 1))");
  await desk.start();
  const browser = await chromium.launch({ ...launchOptions, args: [...(launchOptions.args ?? []), RESOLVE_HOST] });
  try {
    const [page, origin] = [await browser.newPage({ viewport }), desk.url.replace("127.0.0.1", HOST)];
    const [app, errors] = [new App(page, desk), [] as Error[]];
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(`${origin}${pane.page}?token=${TOKEN}`);
    await app.isLive();
    await expect(app.output).toContainText("over2");

    await page.goto(`${origin}/settings`);
    await expect(page.getByText(/^Push needs HTTPS.*use ntfy/)).toBeVisible();
    await expect(page.getByText(/^Installation needs HTTPS/)).toBeVisible();
    await expect(page.getByRole("button", { name: "Turn on" })).toBeHidden();
    await page.getByRole("button", { name: "Pair a device" }).click();
    await expect(page.getByRole("figure", { name: origin }).getByRole("img", { name: "QR code" })).toBeVisible();
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});

test("past a certificate warning, Settings says that the certificate must be trusted", async ({ desk }) => {
  await desk.start();
  const { proxy } = await Service.tlsProxy(desk);
  const browser = await chromium.launch({ ...FULL_CHROMIUM, args: [...FULL_CHROMIUM.args, RESOLVE_HOST] });
  try {
    const page = await browser.newPage();
    await expect(page.goto(`https://${HOST}:${proxy.port}/settings?token=${TOKEN}`)).rejects.toThrow("ERR_CERT_AUTHORITY_INVALID");
    await page.getByRole("button", { name: "Advanced" }).click();
    await page.getByRole("link", { name: /^Proceed to/ }).click();
    await expect(page.getByText(/^Push needs a certificate that this device trusts/)).toBeVisible();
    await expect(page.getByText(/^Installation needs a certificate/)).toBeVisible();
    await expect(page.getByRole("button", { name: "Turn on" })).toBeHidden();
  } finally {
    await browser.close();
    await proxy.stop();
  }
});
