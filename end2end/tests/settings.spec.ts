import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import { type Page, devices } from "@playwright/test";

import { audit } from "../support/audit.ts";

import { App, NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

test("one device pairs a read-only iPhone, and revokes it", async ({ app, desk, page, browser }) => {
  await desk.shell("shop");
  await app.open();
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("button", { name: "Pair read-only" }).click();
  await expect(page.getByText("A phone can't reach this address")).toBeVisible();

  const { userAgent, viewport } = devices["iPhone 15"];
  const guest = new App(await browser.newPage({ userAgent, viewport, hasTouch: true }), desk);
  await guest.page.goto(desk.url);
  await guest.page.getByLabel("Pairing code or token").fill(await page.getByLabel("Pairing code").innerText());
  await guest.page.getByRole("button", { name: "Sign in" }).click();
  await guest.page.getByRole("link", { name: "Settings" }).click();
  await expect(guest.page.getByText(/^Push needs the installed app.*Add to Home Screen/)).toBeVisible();
  await expect(guest.page.getByRole("button")).toHaveText(["", "Sign out"]);
  await expect(guest.page.getByRole("button").first()).toHaveAccessibleName("Rename Safari on iPhone");
  await guest.page.getByRole("link", { name: "All panes" }).click();
  await guest.isLive();

  await page.goto(`${desk.url}/settings`);
  await expect(page.getByRole("region", { name: "Devices" })).toContainText("Safari on iPhone Read-only");
  await page.getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(guest.page.getByLabel("Pairing code or token")).toBeVisible();
  await guest.page.close();

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByLabel("Pairing code or token")).toBeVisible();
  expect((await app.load(desk.url)).status()).toBe(401);
});

test("Settings keeps a hostile name as text, fits a small phone and is accessible @both", async ({ app, desk, page }) => {
  const name = `<img src=x>${"long".repeat(20)}`;
  const pane = await desk.shell(name);
  await app.open(pane.page);
  await app.reply.fill("true");
  await app.button("Send").click();
  await expect(app.reply).toHaveValue("");
  await page.goto(`${desk.url}/settings`);
  await page.getByRole("button", { name: "Mute pane" }).click();
  await expect(page.getByRole("region", { name: "Muted" })).toContainText(`${name}:0.0 · bash One pane`);
  await expect(page.getByRole("region", { name: "Recent actions" })).toContainText(`${name}:0.0 · reply Chrome on`);

  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    expect(await page.evaluate("axe.run({ preload: false }).then((found) => found.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`))")).toEqual([]);
  }
  await page.setViewportSize({ width: 320, height: 568 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});

test("devices are renamed, say who paired them, and are revoked with those that they let in", async ({ app, desk, page, browser }) => {
  await app.open("/settings");
  const pairFrom = async (parent: Page): Promise<Page> => {
    await parent.goto(`${desk.url}/settings`);
    // A click while the page hydrates can be lost.
    await new App(parent, desk).isLive();
    await parent.getByRole("button", { name: "Pair a device" }).click();
    const child = await browser.newPage({ userAgent: devices["iPhone 15"].userAgent });
    await child.goto(`${desk.url}/pair?code=${await parent.getByLabel("Pairing code").innerText()}`);
    return child;
  };
  const lost = await pairFrom(page);
  const stranger = await pairFrom(lost);
  await page.reload();
  await app.isLive();
  const [list, sheet] = [page.getByRole("region", { name: "Devices" }), page.getByRole("dialog")];
  await list.getByRole("button", { name: "Rename Safari on iPhone", exact: true }).click();
  await sheet.getByLabel("Device name").fill("<b>Old phone");
  await sheet.getByRole("button", { name: "Save" }).click();
  await expect(list).toContainText("Safari on iPhone (2) Seen just now · Paired just now by “<b>Old phone”");
  await expect(list).toContainText("This device · Paired just now by the token");

  const revoke = list.locator(".setting", { hasText: /^<b>Old phone/ }).getByRole("button", { name: "Revoke" });
  await revoke.click();
  await sheet.getByRole("button", { name: "Cancel" }).click();
  expect(desk.command("devices")).toContain("Old phone");
  await revoke.click();
  await sheet.getByLabel("Also sign out the devices that it let in Safari on iPhone (2)").check();
  await audit(page);
  await sheet.getByRole("button", { name: "Revoke" }).click();
  await expect(list).not.toContainText("iPhone");
  for (const other of [lost, stranger]) {
    await expect(other.getByLabel("Pairing code or token")).toBeVisible();
    await other.close();
  }
});

test("a session's mute outlasts it in Settings, and shows on the card of the next of its name", async ({ app, desk, page }) => {
  await desk.shell("kept");
  const noisy = await desk.shell("noisy");
  await app.open("/settings");
  const muted = page.getByRole("region", { name: "Muted" });
  await page.getByLabel("Pane to mute").selectOption({ label: "noisy:0.0 · bash" });
  await page.getByRole("button", { name: "Mute session" }).click();
  await expect(muted).toContainText("noisy The whole session");
  desk.tmux("kill-pane", "-t", noisy.id);
  await expect(async () => {
    await page.reload();
    await expect(muted).toContainText("noisy Any session of this name", { timeout: 1000 });
  }).toPass();

  await desk.shell("noisy", "sleep 600");
  await page.getByRole("link", { name: "All panes" }).click();
  await expect(app.row("noisy")).toContainText("Muted");
  await expect(app.row("kept")).not.toContainText("Muted");
  await page.getByRole("link", { name: "Settings" }).click();
  await muted.getByRole("button", { name: "Unmute" }).click();
  await expect(muted).not.toContainText("The whole session");
  await page.getByRole("link", { name: "All panes" }).click();
  await expect(app.row("noisy")).not.toContainText("Muted");
});

test("the mute form picks no other pane when its own has closed", async ({ app, desk, page }) => {
  await desk.shell("kept");
  const noisy = await desk.shell("noisy");
  await app.open("/settings");
  await page.getByLabel("Pane to mute").selectOption({ label: "noisy:0.0 · bash" });
  desk.tmux("kill-pane", "-t", noisy.id);
  await expect(page.getByLabel("Pane to mute").locator(":checked")).toHaveText("That pane has closed");
  await page.getByRole("button", { name: "Mute pane" }).click();
  await expect(app.notice).toContainText("that pane has closed");
  await expect(page.getByRole("button", { name: "Unmute" })).toHaveCount(0);
});

test("what is set up comes first, and the page follows changes that are made elsewhere", async ({ app, desk, page, browser }) => {
  await desk.shell("noisy");
  await app.open("/settings", { NTFY_URL: "http://127.0.0.1:9/agents-secret" });
  const headings = page.locator(".settings").getByRole("heading");
  await expect(headings).toHaveText(["Channels", "Devices", /^Notifications/, "Lock", /^Muted/, "App", "Not set up", "Recent actions"]);
  await page.getByRole("button", { name: "Pair a device" }).click();

  const other = new App(await browser.newPage({ userAgent: devices["iPhone 15"].userAgent }), desk);
  await other.page.goto(`${desk.url}/pair?code=${await page.getByLabel("Pairing code").innerText()}`);
  const list = page.getByRole("region", { name: "Devices" });
  await expect(list).toContainText("Safari on iPhone");
  await expect(page.getByLabel("Pairing code")).toBeHidden();

  await other.page.goto(`${desk.url}/settings`);
  await other.isLive();
  await other.page.getByRole("button", { name: "Mute pane" }).click();
  await expect(other.page.locator("form.mute").getByRole("status")).toHaveText("Muted. It notifies no device.");
  await expect(page.getByRole("region", { name: "Muted" })).toContainText("noisy:0.0 · bash One pane");
  await other.page.close();
  desk.command("devices", "revoke", desk.command("devices").split("\n").at(-1)!.slice(0, 8));
  await expect(list).not.toContainText("iPhone");
});

test("the ntfy topic has a link and a QR code, which a read-only device is not sent", async ({ app, desk, page, browser }) => {
  await app.open("/settings", { NTFY_URL: "http://me:password@127.0.0.1:9/agents-secret" });
  await page.getByText("Subscribe a phone").click();
  await expect(page.getByRole("link", { name: "agents-secret" })).toHaveAttribute("href", "http://127.0.0.1:9/agents-secret");
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await audit(page);

  const guest = new App(await browser.newPage(), desk);
  await guest.page.goto(`${desk.url}/pair?code=${desk.pair("--read-only")}`);
  await guest.isLive();
  await guest.page.goto(`${desk.url}/settings`);
  await guest.isLive();
  const sent = await guest.page.content();
  expect([sent.includes("This device"), sent.includes("agents-secret")]).toEqual([true, false]);
  await guest.page.close();
});
