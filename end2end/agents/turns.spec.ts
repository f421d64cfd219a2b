// Tasks, receipts and rewinds, with the real agents. It runs only inside the rig of scripts/test-agents.
import { ROOMY, resetShop } from "../support/rig.ts";
import { expect, test } from "../support/test.ts";

test.use({ inherited: process.env, actionTimeout: 60_000 });
test.beforeEach(resetShop);

test("Claude Code's task, receipt, queue, commands and rewinds", async ({ app, desk, page }) => {
  const pane = desk.session("cc_shop_d3d3151e", "claude", ROOMY);
  await pane.shows(/manual mode on/);
  await app.open(pane.page);
  const requests = app.conversation.locator(".user .prose");
  await app.say("edit the cart");
  await expect(app.conversation.locator("details[open] .added")).toContainText("items.reduce");
  await expect(app.pane.locator(".detail")).toBeHidden();
  await app.button("Yes").tap();
  await expect(app.conversation).toContainText(/1 file, \+1 −1 \d.*Review.*claude-.* · 1k tokens of context/s);
  await expect(app.pane.getByRole("heading", { level: 2 }).first()).toHaveText("Fix cart totals");

  await app.say("run the tests");
  await expect(app.pane).toHaveAttribute("data-status", "waiting");
  await app.button("Yes").tap();
  await expect(app.conversation.locator(".activity")).toHaveText("Running sh ./test.sh");
  await app.say("say hello later");
  await expect(app.conversation.locator(".queued")).toContainText("say hello later");
  await expect(app.conversation).toContainText("Hello! The shop");
  await expect(app.conversation.locator(".queued")).toHaveCount(0);
  await expect(app.conversation).toContainText("tests passed");

  await app.say("take your time");
  await app.button("Stop").tap();
  await expect(app.conversation).toContainText("Stopped before any answer");
  await expect(app.reply).toHaveValue("take your time");
  await app.say("end with a question");
  await expect(app.conversation).toContainText("Which one would you like");
  await expect(app.conversation).not.toContainText("take your time");
  await expect(app.conversation.getByRole("group", { name: "Earlier turn" })).toHaveText([/^1 file, \+1 −1 \d/, /^tests passed/]);

  await pane.tellClaude("/rewind");
  await pane.shows(/^ +Rewind/m);
  await pane.pressInDialog("Up", /^ +❯ \(current\)/m);
  await pane.shows(/^ +❯ end with a question/m);
  pane.press("Enter");
  await pane.shows(/Restore conversation/);
  await pane.pressInDialog("1", /Restore conversation/);
  await expect(app.conversation).toContainText("Rewound");
  pane.press("C-u", "C-u");
  await expect(app.pane).not.toContainText("Unsent at the desk");
  const paste = Array.from({ length: 60 }, (_, number) => `line ${number}`).join("\n");
  await app.say(paste);
  await expect(requests).toHaveText(["edit the cart", "run the tests", "say hello later", paste]);

  await app.say("/context");
  await expect(app.conversation).toContainText(/Context usage/i);
  await app.say("run a bad command");
  await page.getByRole("link", { name: "All panes" }).tap();
  await expect(app.row("shop")).toContainText(/Fix cart totals.*Unread.*main.*That folder does not exist.*1 command failed/s);
});

test("Codex's task, receipt, refused and stopped commands, queue, limit and rewind", async ({ app, desk }) => {
  const pane = desk.session("cx_shop_d3d3151e", "codex --no-daemon", ROOMY);
  await pane.shows(/GPT-6-Sol/);
  await app.open(pane.page);
  const marks = app.conversation.locator(".call small");
  await app.say("patch");
  await app.button(/^Yes, proceed/).tap();
  await expect(app.conversation).toContainText(/1 file, \+2 −0 \d.*Review.*gpt-6-sol · 940 tokens of context · 99% left/s);
  await expect(app.pane.getByRole("heading", { level: 2 }).first()).toHaveText("Fix cart total");

  await app.say("shell");
  await app.button(/^No/).tap();
  await expect(marks).toHaveText(["Denied"]);
  await app.say("bad command");
  await app.button(/^Yes, proceed/).tap();
  await expect(app.conversation).toContainText("1 command failed");
  await app.say("quota");
  await expect(app.pane).toHaveAttribute("data-status", "failed");
  await expect.poll(() => desk.snapshot()).toMatch(/"reached":true,"resetsAt":"20/);

  await app.say("hello one");
  await expect(app.pane).toHaveAttribute("data-status", "done");
  pane.press("Escape");
  await pane.shows(/esc again/i);
  pane.press("Escape");
  await pane.shows(/↵ rewind/);
  pane.press("Enter");
  await pane.shows(/Conversation reverted/);
  await expect(app.pane).toContainText("Unsent at the desk");
  pane.press("C-u");
  await expect(app.pane).not.toContainText("Unsent at the desk");
  await app.say("sleep");
  await expect(app.conversation.locator(".user .prose")).toHaveText(["patch", "shell", "bad command", "quota", "sleep"]);
  await expect(app.conversation.getByRole("group", { name: "Earlier turn" })).toHaveText([/^1 file, \+2 −0 \d/, /^1 command failed/]);

  await app.button(/^Yes, proceed/).tap();
  await expect(app.conversation.locator(".activity")).toHaveText("Running sleep 25");
  // A script hands a sent message to the model at once, so only Tab queues one.
  pane.press("one more thing");
  await expect(app.pane).toContainText("Unsent at the desk");
  await pane.shows(/tab to queue/);
  pane.press("Tab");
  await expect(app.conversation.locator(".queued")).toContainText("one more thing");
  pane.press("Escape");
  await expect(marks).toHaveText(["Denied", "Failed", "Stopped"]);
});
