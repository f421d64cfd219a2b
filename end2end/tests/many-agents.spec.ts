import { execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";

import type { Desk } from "../support/desk.ts";
import { openAdvanced } from "../support/new-task.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

test.beforeEach(({ desk }) => {
  desk.installAgent("Fix the <b>{folder}");
  const commit = "git -c user.name=t -c user.email=t@t commit -qm first --allow-empty";
  execSync(`echo 'PATH=~/bin:$PATH' > .bash_profile && git init -qb main shop && cd shop && ${commit}`, { cwd: desk.folder });
});

async function remembered(desk: Desk, count: number): Promise<void> {
  const file = ".local/state/agent-monitor/agents.json";
  const conversations = (): number => (existsSync(join(desk.folder, file)) ? desk.read(file).split('"conversation": "').length - 1 : 0);
  await expect.poll(conversations).toBe(count);
}

test("a second agent is offered a worktree, which Tidy up removes afterwards", async ({ app, desk, page }) => {
  await desk.session("first", "claude", { directory: "shop" }).shows(/for shortcuts/);
  await app.open("/new");
  const place = page.getByLabel("Place");
  await expect(place.locator(":checked")).toHaveText("New worktree");
  await place.selectOption("This folder");
  await expect(page.getByText("Claude is working here")).toBeVisible();
  await place.selectOption("New worktree");
  await page.getByRole("combobox", { name: "Agent" }).selectOption("Claude");
  await openAdvanced(page);
  await expect(page.getByRole("radio", { name: /^cc Skips permissions/ })).not.toBeChecked();
  await page.getByLabel("Session name").fill("second");
  await page.getByRole("textbox", { name: "Branch" }).fill("fix cart");
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.notice).toContainText("branch's name");
  await page.getByRole("textbox", { name: "Branch" }).fill("fix-cart");
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.conversation).toContainText("Fix the <b>shop-fix-cart");
  // Tidy up refuses a session that has changed, as one does until its agent has started.
  await expect(app.reply).toHaveAttribute("placeholder", "Reply to Claude");
  await expect(app.pane).toHaveAttribute("data-status", "idle");

  await page.goto(`${desk.url}/tidy`);
  await app.isLive();
  const worktrees = page.getByRole("region", { name: "Worktrees" });
  await expect(worktrees).toContainText(/Fix the <b>shop-fix-cart fix-cart · .*Kept: a pane is open in it/);
  await page.getByRole("checkbox", { name: /^Fix the <b>shop-fix-cart second · Claude/ }).check();
  await page.getByRole("button", { name: "Kill selected" }).tap();
  await page.getByRole("button", { name: "Kill 1 session" }).tap();
  await page.getByRole("link", { name: "Tidy up sessions" }).tap();
  await worktrees.getByText("Remove…").tap();
  await worktrees.getByRole("button", { name: "Remove", exact: true }).tap();
  await expect(worktrees).toBeHidden();
  expect(existsSync(join(desk.folder, "shop-fix-cart"))).toBe(false);
});

test("Tidy up keeps its ticks, and it and the kill dialog say what a grouped session keeps", async ({ app, desk, page }) => {
  const pane = desk.session("work", "sleep 600");
  desk.tmux("new-session", "-d", "-t", "work", "-s", "mirror");
  desk.command("tag", "--pane", pane.id, "backend");
  await app.open(pane.page);
  await app.button("Pane menu").tap();
  await page.getByRole("button", { name: "Kill tmux session" }).tap();
  await expect(page.getByRole("dialog", { name: "Kill tmux session" })).toContainText("sleep keeps running in mirror");

  await page.goto(`${desk.url}/tidy`);
  await app.isLive();
  const mirror = page.getByRole("checkbox", { name: /^mirror .*#backend.*Shares panes with work/ });
  await mirror.check();
  for (const leave of [() => page.goBack(), () => page.getByRole("link", { name: "Cancel" }).tap()]) {
    await page.getByRole("button", { name: "Kill selected" }).tap();
    await expect(page.getByRole("region", { name: "mirror" })).toContainText("Keeps running in work");
    await leave();
    await expect(mirror).toBeChecked();
  }
  await page.reload();
  await app.isLive();
  await page.getByRole("button", { name: "Kill selected" }).tap();
  await page.getByRole("button", { name: "Kill 1 session" }).tap();
  await expect(page).toHaveURL(`${desk.url}/`);
  expect(desk.tmux("list-sessions", "-F#S")).toBe("work");
});

test("a past conversation is searched for and resumed, and is then a link to its pane", async ({ app, desk, page }) => {
  desk.session("keep", "sleep 600");
  await desk.session("old", "claude", { directory: "shop" }).shows(/for shortcuts/);
  desk.tmux("kill-session", "-t", "old");
  await app.open();
  await page.goto(`${desk.url}/new?path=~/shop`);
  await app.isLive();
  await page.getByRole("link", { name: "All conversations in shop" }).tap();
  const search = async (words: string): Promise<void> => {
    await page.getByRole("searchbox").fill(words);
    await page.getByRole("button", { name: "Search" }).tap();
  };
  await expect(page.getByRole("heading", { name: "Resume a conversation" })).toBeVisible();
  await search("blog");
  await expect(page.getByText("No conversation in this folder matches")).toBeVisible();
  await search("fix");
  await page.getByRole("button", { name: "Fix the <b>shop Claude now" }).tap();
  await expect(app.conversation).toContainText("Fix the <b>shop");
  await remembered(desk, 1);
  await page.goBack();
  await expect(page.getByRole("link", { name: /Fix the <b>shop.*Open now/ })).toBeVisible();
  expect(desk.read("starts")).toMatch(/^shop: \nshop: --resume \S+ --permission-mode default\n$/);
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with the wasm" : "without it", () => {
    test.use({ javaScriptEnabled });

    test("lost agents are restored in two taps, and one whose folder is missing is dismissed", async ({ app, desk, page }) => {
      for (const name of ["gone", "shop", "blog"]) desk.session(name, "claude --dangerously-skip-permissions", { directory: name });
      await desk.start();
      await remembered(desk, 3);
      await desk.stop();
      desk.tmux("kill-server");
      rmSync(join(desk.folder, "gone"), { recursive: true });
      await desk.start();
      await expect.poll(() => desk.command("restore", "--list")).toContain("blog");
      await app.signIn("/");

      await page.getByRole("link", { name: "Restore 3 agents" }).tap();
      await expect(page.getByRole("checkbox", { name: /^Fix the <b>shop .*Skips permissions claude --resume … / })).toBeChecked();
      const gone = page.getByRole("checkbox", { name: "its folder ~/gone is missing" });
      await expect(gone).not.toBeChecked();
      await page.getByRole("button", { name: "Restore" }).tap();
      await page.getByRole("link", { name: "Restore 1 agent" }).tap();
      expect(desk.tmux("list-sessions", "-F#S")).toBe("blog\nshop");
      await gone.check();
      await page.getByRole("button", { name: "Dismiss" }).tap();
      await expect(page).toHaveURL(`${desk.url}/`);
      await expect(page.getByRole("link", { name: /^Restore/ })).toBeHidden();
    });
  });
}
