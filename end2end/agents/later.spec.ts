// Send later, collisions and completions, with the real agents. It runs only inside the rig of scripts/test-agents.
import { TOKEN } from "../support/desk.ts";
import { ROOMY, resetShop } from "../support/rig.ts";
import { expect, test } from "../support/test.ts";

test.use({ inherited: process.env, actionTimeout: 60_000 });

test.beforeEach(resetShop);

test("Claude Code gets a reply when its turn ends, and none after /clear", async ({ app, desk, request }) => {
  const pane = desk.session("shop", "claude", ROOMY);
  await pane.shows(/manual mode on/);
  await app.open(pane.page);
  await app.say("take your time");
  await expect(app.pane).toHaveAttribute("data-status", "running");
  await app.reply.fill("say hello about @car");
  await app.pane.getByRole("option", { name: "@cart.js" }).tap();
  await app.button("Send later").tap();
  await app.button("When this turn ends").tap();
  await expect(app.pane).toContainText("Sends when the turn ends");
  await expect(app.conversation).toContainText(/say hello about @cart.js.*Hello! The shop/s);
  await expect(app.pane).not.toContainText("Sends when");

  const data = { paneId: pane.id, text: "for the old one", at: new Date(Date.now() + 25_000) };
  await expect(await request.post(`${desk.url}/api/pane/schedule?token=${TOKEN}`, { data })).toBeOK();
  await app.reply.fill("/cle");
  await app.pane.getByRole("option", { name: "/clear" }).tap();
  await app.button("Send").click();
  await expect(app.pane).toContainText("Not sent: the agent was in another conversation.");
  expect(pane.screen()).not.toContain("for the old one");
});

test("Codex at its usage limit offers to continue when that resets", async ({ app, desk, page }) => {
  const pane = desk.session("shop", "codex --no-daemon", ROOMY);
  await pane.shows(/GPT-6-Sol/);
  await app.open(pane.page);
  await app.say("quota");
  await expect(app.pane).toContainText("Usage limit reached");
  await page.goto(desk.url);
  await app.isLive();
  const card = page.locator("article");
  await card.getByRole("button", { name: /^Continue .*at \d/ }).tap();
  const row = card.getByRole("group", { name: "Scheduled reply" });
  await expect(row).toContainText(/Sends .*Continue/);
  const wait = Date.parse((await row.locator("time").getAttribute("datetime")) ?? "") - Date.now();
  expect(Math.abs(wait - 2 * 3600_000)).toBeLessThan(3 * 60_000);
  await expect(card.getByRole("button", { name: /^Continue/ })).toBeHidden();
});

test("two Claude Codes that edit one file are told of each other", async ({ app, desk }) => {
  const [first, second] = ["first", "second"].map((name) => desk.session(name, "claude", ROOMY));
  await desk.start();
  for (const pane of [second, first]) {
    await pane.shows(/manual mode on/);
    await app.signIn(pane.page);
    await app.isLive();
    await app.say("edit the cart");
    await expect(app.button("Yes")).toBeVisible();
  }
  await app.pane.getByRole("link", { name: "Claude in second is also asking to edit cart.js" }).tap();
  await expect(app.pane).toContainText("Claude in first is also asking to edit cart.js");
  await app.button("Yes").tap();
  await expect(app.conversation).toContainText("All set.");
  await app.signIn(first.page);
  await expect(app.pane).toContainText("Claude in second has just edited cart.js");
});
