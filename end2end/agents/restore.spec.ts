// A reboot, with the real agents. It runs only inside the rig of scripts/test-agents.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { openAdvanced } from "../support/new-task.ts";
import { HOME, requireRig } from "../support/rig.ts";
import { expect, test } from "../support/test.ts";

const RECORDS = join(HOME, ".local/state/agent-monitor/agents.json");
/** Each agent is given a task that it must ask about. */
const AGENTS = [
  { agent: "claude", name: "apples", ready: /manual mode on/, task: "make a folder" },
  { agent: "codex", name: "pears", ready: /GPT-6-Sol/, task: "shell" },
];

test.use({ inherited: process.env, actionTimeout: 60_000 });

test.afterEach(({ desk }, { status }) => {
  if (status !== "passed") for (const id of desk.tmux("list-panes", "-aF#{pane_id}").split("\n")) console.log(desk.tmux("capture-pane", "-pt", id));
});

test("Claude Code and Codex start in worktrees, and come back with their conversations after a reboot", async ({ app, desk, page }) => {
  requireRig();
  test.slow();
  await desk.start();
  // The rig's other tests share this home folder, and their agents ended with their tmux servers.
  desk.command("restore", "--dismiss");
  await app.signIn("/");
  await app.isLive();
  for (const { agent, name } of AGENTS) {
    await page.goto(`${desk.url}/new?path=~/shop`);
    await app.isLive();
    await page.getByRole("combobox", { name: "Agent" }).selectOption(agent);
    await page.getByLabel("Place").selectOption("New worktree");
    await openAdvanced(page);
    await page.getByRole("textbox", { name: "Branch" }).fill(name);
    await page.getByLabel("Session name").fill(name);
    await page.getByLabel("First message").fill(`count the ${name}`);
    await page.getByRole("button", { name: "Start" }).tap();
    await expect(app.conversation.locator(".said.assistant")).toHaveCount(1);
  }
  await expect.poll(() => (existsSync(RECORDS) ? readFileSync(RECORDS, "utf8").match(/"conversation": "/g) : null)).toHaveLength(2);
  expect(readFileSync(RECORDS, "utf8")).not.toContain("count the");

  await page.goto("about:blank");
  await desk.stop();
  desk.tmux("kill-server");
  await app.open();
  await page.getByRole("link", { name: "Restore 2 agents" }).tap();
  await expect(page.locator(".setting .title")).toHaveText([/^Fix cart total/, /^Fix cart total/]);
  await expect(page.getByText(/^claude --resume \S+ --permission-mode default$/)).toBeVisible();
  await expect(page.getByText(/^codex resume \S+ --no-daemon --ask-for-approval on-request --sandbox read-only$/)).toBeVisible();
  await page.getByRole("button", { name: "Restore" }).tap();
  await expect(page).toHaveURL(`${desk.url}/`);
  await expect(page.getByRole("link", { name: /^Restore/ })).toBeHidden();

  for (const { name, ready, task } of AGENTS) {
    const format = (text: string): string => desk.tmux("display-message", "-pt", `=${name}:`, text);
    await expect.poll(() => desk.tmux("capture-pane", "-pt", `=${name}:`)).toMatch(ready);
    expect(format("#{pane_current_path}")).toBe(join(HOME, `shop-${name}`));
    await app.signIn(`/pane/${format("#{pane_id}").slice(1)}`);
    await app.isLive();
    await expect(app.conversation.locator(".user .prose")).toHaveText([`count the ${name}`]);
    await app.reply.fill(task);
    await app.button("Send").click();
    await expect(app.pane).toHaveAttribute("data-status", "waiting");
  }
});
