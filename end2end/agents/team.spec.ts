// Drives a real Claude Code team, so it runs only inside the rig that scripts/test-agents sets up.
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";

import type { Locator } from "@playwright/test";

import { Pane } from "../support/desk.ts";
import { SHOP, requireRig } from "../support/rig.ts";
import { expect, test } from "../support/test.ts";

const BUILT = join(SHOP, "build/out.txt");

test.use({ inherited: process.env });

test.beforeEach(() => {
  requireRig();
  rmSync(BUILT, { force: true });
});

interface Posted {
  status: string;
  title: string;
  body: string;
  pane: { id: string };
}

/** A webhook that keeps what it is sent. */
async function webhook(): Promise<{ url: string; posts: Posted[] }> {
  const posts: Posted[] = [];
  const server = createServer((request, response) => {
    void json(request).then((post) => {
      posts.push(post as Posted);
      response.end();
    });
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, posts };
}

/** Claude Code starts the two teammates in either order. */
async function builderWaits(card: Locator): Promise<void> {
  const members = async (): Promise<string[]> => (await card.getByRole("listitem").allTextContents()).sort();
  await expect.poll(members).toEqual(["builderWaiting", expect.stringMatching(/^reviewer/), "team-leadWaiting"]);
}

test("a team from claude-teams is one card, its prompt is answered once, and a teammate leaves", async ({ app, desk, page }) => {
  const mine = await desk.shell("mine");
  desk.tmux("split-window", "-t", mine.id, "-l", "7", "sleep 600");
  const layout = mine.format("#{window_layout}");
  // A login shell would lose the rig's PATH.
  desk.tmux("set-option", "-g", "default-command", "bash --norc");
  const session = desk.cli(["claude-teams", "--detach"], SHOP);
  const lead = new Pane(desk, desk.tmux("list-panes", "-t", `=${session}:`, "-F#{pane_id}"));
  await lead.shows(/manual mode on/);
  const { url, posts } = await webhook();
  const asked = (): Posted[] => posts.filter((post) => post.status === "waiting");
  await app.open(lead.page, { WEBHOOK_URL: url });
  await expect(app.reply).toHaveAttribute("placeholder", "Reply to Claude");
  await app.reply.fill("spawn the team");
  await app.button("Send").click();
  await page.getByRole("link", { name: "All panes" }).click();

  const card = app.row("shop");
  await builderWaits(card);
  await expect(card.getByRole("group", { name: "Prompt" })).toContainText("builder asks");
  await expect(card.locator(".bar")).toContainText("0 of 1");
  await expect(page.getByRole("group", { name: "Prompt" })).toHaveCount(1);
  await expect(page.getByRole("button", { name: "1 Waiting" })).toBeVisible();
  expect(Number(lead.format("#{pane_width}"))).toBeGreaterThanOrEqual(70);
  const builder = desk.tmux("list-panes", "-t", lead.id, "-F#{pane_id} #{pane_start_command}").split("\n").find((row) => row.includes("--agent-name builder"));
  const key = /--lead-verify-key (\S+)/.exec(builder ?? "")?.[1] ?? "";
  expect(key).toMatch(/.{20}/);
  expect(desk.cli(["tree", "--json"]) + desk.cli(["explain", builder?.split(" ")[0] ?? ""])).not.toContain(key);

  await expect.poll(() => asked().map((post) => `${post.title} ${post.body}`)).toEqual([expect.stringContaining("builder")]);
  await card.getByRole("link").click();
  const split = (name: string) => page.getByRole("region", { name, exact: true });
  await expect(split("builder")).toContainText("Waiting for team lead approval");
  expect(existsSync(BUILT)).toBe(false);
  await split("team-lead").getByRole("button", { name: "Yes", exact: true }).tap();
  await expect(split("builder")).toContainText("All set.");
  expect(existsSync(BUILT)).toBe(true);

  await expect(split("team-lead")).toContainText("@reviewer finished");
  await split("team-lead").getByRole("textbox", { name: "Reply" }).fill("dismiss reviewer");
  await split("team-lead").getByRole("button", { name: "Send", exact: true }).tap();
  await expect(split("reviewer")).toHaveCount(0);
  await expect(split("builder")).toBeVisible();
  expect(mine.format("#{window_layout}")).toBe(layout);
  expect(asked().map((post) => post.pane.id)).toEqual([lead.id]);

  await page.goto(desk.url + lead.page);
  await expect(app.conversation.locator(".note").filter({ hasText: "reviewer has finished" }).first()).toBeAttached();
  await expect(app.conversation.locator(".user .prose")).toHaveText(["spawn the team", "dismiss reviewer"]);
});

test("a plain claude's teammates, which have no panes, are on its card too", async ({ app, desk }) => {
  const lead = desk.session("shop", "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 claude", { width: 120, height: 40, directory: SHOP });
  await lead.shows(/manual mode on/);
  await app.open();
  await lead.tellClaude("spawn the team");
  const card = app.row("shop");
  await builderWaits(card);
  await card.getByRole("button", { name: "Yes", exact: true }).tap();
  await expect(card.getByRole("listitem").filter({ hasText: "builder" })).toHaveText(/builder\s*Idle/);
});
