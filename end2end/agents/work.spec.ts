// A whole task from the phone, with the real agents. It runs only inside the rig of scripts/test-agents.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { browseTo, pickCommand } from "../support/new-task.ts";
import { HOME, RIG_LOG, ROOMY, resetShop } from "../support/rig.ts";
import { PNG } from "../support/talker.ts";
import { type App, expect, test } from "../support/test.ts";

test.use({ inherited: process.env, actionTimeout: 60_000 });

test.beforeEach(resetShop);

// A failed test prints the screen, which explains most failures and which the Conversation tab hides.
test.afterEach(({ desk }, { status }) => {
  if (status !== "passed") for (const id of desk.tmux("list-panes", "-aF#{pane_id}").split("\n")) console.log(desk.tmux("capture-pane", "-pt", id));
});

async function start(app: App, launcher: string, folder: string, text: string): Promise<void> {
  const { page } = app;
  await page.getByRole("navigation").getByRole("link", { name: "New task" }).tap();
  await browseTo(page, folder);
  // The page remembers an earlier test's worktree. A folder that is no repository has no such choice.
  for (const place of await page.getByRole("combobox", { name: "Place" }).all()) await place.selectOption("This folder");
  await pickCommand(page, launcher);
  await page.getByLabel("First message").fill(text);
  await page.getByRole("button", { name: "Start" }).tap();
  await app.isLive();
}

async function attach(app: App): Promise<void> {
  await app.pane.getByLabel("Attach an image").setInputFiles({ name: "a.png", mimeType: "image/png", buffer: PNG });
  await expect(app.pane).toContainText("1 image goes with your reply");
}

/** How many images the mock API was sent, in the request whose latest words include `text`. */
function imagesWith(log: string, text: string): number | undefined {
  const lines = readFileSync(join(RIG_LOG, log), "utf8").trim().split("\n");
  const requests = lines.map((entry) => JSON.parse(entry) as { user: string; side: boolean; images: number });
  return requests.findLast(({ user, side }) => user.includes(text) && !side)?.images;
}

test("Claude Code is started, given a task, approved, read, reviewed and shown an image", async ({ app }) => {
  await app.open("/", { LAUNCHERS: "cc=claude" });
  await start(app, "cc", "shop", "edit the cart");
  await expect(app.conversation.locator("details[open] .added")).toContainText("items.reduce");
  await app.button("Yes").tap();
  await expect(app.conversation).toContainText("All set.");

  await app.say("a long answer");
  await expect(app.conversation.getByText("Step 40:")).toBeInViewport();
  await expect(app.conversation.getByText("Step 1:")).not.toBeInViewport();
  await app.conversation.getByText("Step 1:").scrollIntoViewIfNeeded();
  await expect(app.button("Latest")).toBeVisible();

  await app.tab("Changes").tap();
  await expect(app.changes.locator(".added")).toContainText("items.reduce");

  await app.tab("Conversation").tap();
  await attach(app);
  await app.button("Remove").tap();
  await expect(app.button("Remove")).toBeHidden();
  await attach(app);
  await app.say("say hello to this");
  await expect(app.conversation).toContainText("Hello! The shop");
  expect(imagesWith("anthropic.jsonl", "say hello to this")).toBe(1);
  await expect(app.conversation.locator(".thumbnails img")).toHaveJSProperty("naturalWidth", 8);

  await app.button("Recent and quick replies").tap();
  await app.button("a long answer").tap();
  await expect(app.reply).toHaveValue("a long answer");
  await app.say("take your time");
  await app.button("Stop").tap();
  await expect(app.pane).toHaveAttribute("data-status", /idle|done/);
  await app.button("Mode: Manual").tap();
  await app.button("Accept edits").tap();
  await expect(app.button("Mode: Accept edits")).toBeVisible();
  await expect(app.notice).toBeHidden();
});

test("a first message waits until the trust dialog is answered", async ({ app }) => {
  mkdirSync(join(HOME, "strange"), { recursive: true });
  await app.open("/", { LAUNCHERS: "cc=claude" });
  await start(app, "cc", "strange", "say hello, stranger");
  await expect(app.pane).toContainText("will be sent when the agent is ready");
  await app.button(/^Yes/).tap();
  await expect(app.conversation).toContainText(/say hello, stranger.*Hello! The shop/);
  await expect(app.pane).not.toContainText("will be sent");
});

for (const [agent, command, ready] of [["Claude Code", "claude", /manual mode on/], ["Codex", "codex --no-daemon", /GPT-6-Sol/]] as const) {
  test(`two of ${agent} in one folder each have their own conversation, also after /clear`, async ({ app, desk }) => {
    const panes = { apples: desk.session("apples", command, ROOMY), pears: desk.session("pears", command, ROOMY) };
    await desk.start();
    const open = async (name: keyof typeof panes): Promise<void> => {
      await panes[name].shows(ready);
      await app.signIn(panes[name].page);
      await app.isLive();
    };
    for (const name of ["apples", "pears"] as const) {
      await open(name);
      await expect(app.conversation).toContainText("No messages yet");
      await app.say(`count the ${name}`);
      await expect(app.conversation.locator(".said.assistant")).toHaveCount(1);
    }
    await open("apples");
    await expect(app.conversation.locator(".user .prose")).toHaveText(["count the apples"]);
    await app.say("/clear");
    await expect(app.conversation).not.toContainText("count the");
    await app.say("count the plums");
    await expect(app.conversation).toContainText("count the plums");
    await expect(app.conversation).not.toContainText(/apples|pears/);
  });
}

test("Codex, started with cx, has its conversation, takes an image and is steered", async ({ app }) => {
  await app.open();
  await start(app, "cx", "shop", "patch");
  await expect(app.conversation).toContainText(/Edit\s*discount_\d+\.py.*Done\. The change/s);
  await attach(app);
  await app.say("what is this");
  await expect(app.conversation.locator(".said.assistant")).toHaveCount(2);
  expect(imagesWith("openai.jsonl", "what is this")).toBe(1);
  await expect(app.conversation.locator(".thumbnails img")).toHaveJSProperty("naturalWidth", 8);
  await app.say("think");
  await app.button("Stop").tap();
  await expect(app.conversation).toContainText("Interrupted");
  await app.button("Mode: Default").tap();
  await app.button("Plan").tap();
  await expect(app.button("Mode: Plan")).toBeVisible();
});

test("Codex under its daemon has a conversation only if its title has the thread", async ({ app, desk }) => {
  const plain = desk.session("plain", "codex", ROOMY);
  await plain.shows(/GPT-6-Sol/);
  const titled = desk.session("titled", `codex -c 'tui.terminal_title=["activity","thread-id"]'`, ROOMY);
  await app.open(plain.page);
  await app.say("count the apples");
  await expect(app.output).toContainText("Worked for");
  await expect(app.pane).toContainText("codex --no-daemon");

  await titled.shows(/GPT-6-Sol/);
  await app.signIn(titled.page);
  await app.isLive();
  await app.say("count the pears");
  await expect(app.conversation.locator(".user .prose")).toHaveText(["count the pears"]);
});

test("each teammate has a conversation of its own", async ({ app, desk }) => {
  const lead = desk.session("team", "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 claude --teammate-mode auto", { ...ROOMY, width: 220, height: 50 });
  await lead.shows(/manual mode on/);
  await app.open(lead.page);
  await app.say("spawn the team");
  await expect(app.conversation).toContainText("Two teammates are working.");
  const members = desk.tmux("list-panes", "-F#{pane_id} #{pane_start_command}");
  for (const [name, task] of [["reviewer", "take your time"], ["builder", "make a folder"]]) {
    const number = new RegExp(`^%(\\d+) .*--agent-name ${name}`, "m").exec(members)?.[1];
    // The pane is so new that tmux may know of it before the server does.
    await expect.poll(() => desk.snapshot()).toContain(`"id":"%${number}"`);
    await app.signIn(`/pane/${number}`);
    await expect(app.conversation.locator(".user .prose")).toHaveText([`From team-lead: ${task}`]);
  }
});
