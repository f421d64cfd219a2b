// Drives the real Claude Code, so it runs only inside the rig that scripts/test-agents sets up.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import type { Pane } from "../support/desk.ts";
import { RIG_LOG, SHOP, requireRig } from "../support/rig.ts";
import { expect, test } from "../support/test.ts";

test.use({ inherited: process.env });

let pane: Pane;

test.beforeEach(async ({ app, desk }) => {
  requireRig();
  pane = desk.session("shop", "claude", { width: 100, height: 40, directory: SHOP });
  await pane.shows(/manual mode on/);
  await app.open(pane.page);
  await expect(app.reply).toHaveAttribute("placeholder", "Reply to Claude");
  await app.tab("Terminal").tap();
});

test("a reply starts a turn, and one tap on the dashboard approves its edit", async ({ app, page }) => {
  await app.say("write a readme");
  await page.getByRole("link", { name: "All panes" }).click();
  const card = app.row("shop");
  await expect(card).toContainText("NOTES.md");
  await expect(card).toContainText("Waiting");
  expect(existsSync(join(SHOP, "NOTES.md"))).toBe(false);

  await card.getByRole("button", { name: "Yes", exact: true }).tap();
  await expect(card).toContainText("All set.");
  await expect(card).toContainText("Done");
  expect(existsSync(join(SHOP, "NOTES.md"))).toBe(true);
});

test("a denial carries its reason to the model", async ({ app }) => {
  await app.say("later make");
  await app.otherAnswers();
  await app.pane.getByText("Deny with a reason").tap();
  await app.pane.getByLabel("Reason").fill("not before lunch");
  await app.button("Deny").tap();
  await expect(app.pane.locator(".prompt")).toHaveCount(0);
  await expect.poll(() => readFileSync(`${RIG_LOG}/anthropic.jsonl`, "utf8")).toContain("not before lunch");
  await expect(app.notice).toBeHidden();
  expect(existsSync(join(SHOP, "later.txt"))).toBe(false);
});

test("ticks and words answer a multi-select question", async ({ app }) => {
  await app.say("ask multi");
  await app.pane.getByRole("checkbox", { name: "Search" }).check();
  await app.pane.getByRole("checkbox", { name: "Wishlist" }).check();
  await app.pane.getByLabel("Type something else").fill("Coupons");
  await app.button("Submit").tap();
  await expect(app.output).toContainText("Search, Wishlist, Coupons");
  await expect(app.notice).toBeHidden();
});

test("a reply that is stopped before any answer comes back, and a desk's text can be discarded", async ({ app }) => {
  await app.say("take your time, plum");
  await expect.poll(() => readFileSync(`${RIG_LOG}/anthropic.jsonl`, "utf8")).toContain("plum");
  await app.button("Stop").tap();
  await expect(app.pane).toHaveAttribute("data-status", "idle");
  await expect(app.reply).toHaveValue("take your time, plum");
  await expect(app.pane).not.toContainText("Unsent at the desk");
  await app.say("say hello");
  await expect(app.pane).toHaveAttribute("data-status", "done");

  pane.press("-l", "half a thought");
  await expect(app.pane).toContainText("Unsent at the desk");
  await app.reply.fill("mine");
  await app.button("Discard").tap();
  await expect(app.pane).not.toContainText("Unsent at the desk");
  await expect(app.reply).toHaveValue("mine");
  expect(pane.screen()).not.toContain("half a thought");
});

test("an agent that will continue by itself offers no Continue until it is stopped", async ({ app }) => {
  const offer = app.pane.getByRole("button", { name: /^Continue .*at \d/ });
  await app.say("use up five hours");
  await expect(app.pane).toContainText(/paused until .*\d[ap]m/);
  await expect(app.pane).toContainText(/Usage limit reached\s*Continues by itself/);
  await expect(app.pane).toHaveAttribute("data-status", "running");
  await expect(offer).toBeHidden();
  await app.button("Stop").tap();
  await expect(app.pane).toHaveAttribute("data-status", "failed");
  await expect(offer).toBeVisible();
});
