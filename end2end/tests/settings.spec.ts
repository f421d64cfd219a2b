import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import { devices } from "@playwright/test";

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
  await expect(guest.page.getByRole("button")).toHaveText(["Sign out"]);
  await guest.page.getByRole("link", { name: "All panes" }).click();
  await guest.isLive();

  await page.goto(`${desk.url}/settings`);
  await expect(page.getByRole("region", { name: "Devices" })).toContainText("Safari on iPhone Read-only");
  await page.getByRole("button", { name: "Revoke" }).click();
  await expect(guest.page.getByLabel("Pairing code or token")).toBeVisible();
  await guest.page.close();

  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByLabel("Pairing code or token")).toBeVisible();
  expect((await page.goto(desk.url))?.status()).toBe(401);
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
    await page.emulateMedia({ colorScheme });
    expect(await page.evaluate("axe.run({ preload: false }).then((found) => found.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`))")).toEqual([]);
  }
  await page.setViewportSize({ width: 320, height: 568 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});
