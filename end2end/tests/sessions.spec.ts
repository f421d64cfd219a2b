import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { pickCommand } from "../support/new-task.ts";
import { Repository } from "../support/repository.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

test("a session starts in a folder that was browsed to, and a refusal keeps its message", async ({ app, desk, page }) => {
  const name = `<b>it's "a" & #b`;
  mkdirSync(join(desk.folder, "code", name), { recursive: true });
  await app.open("/", { HIDE_SESSIONS: "cc_*" });
  await page.getByRole("navigation").getByRole("link", { name: "New task" }).tap();
  await page.getByRole("combobox", { name: "Folder" }).selectOption("Another folder…");
  await page.getByRole("textbox", { name: "Folder" }).fill("~/missing");
  await page.getByRole("button", { name: "Next" }).tap();
  await expect(app.notice).toHaveText("there is no folder ~/missing");
  for (const link of ["code", name, "Start here"]) await page.getByRole("link", { name: link }).tap();
  await pickCommand(page, "cc");
  await expect(page.getByText("claude --dangerously-skip-permissions")).toBeVisible();
  const message = "echo '</textarea>' $((6 * 7))";
  await page.getByLabel("First message").fill(message);
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.notice).toContainText("hides");
  await expect(page.getByLabel("First message")).toHaveValue(message);

  await page.getByLabel("Only your shell").check();
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.output).toContainText("</textarea> 42");
  expect(desk.tmux("list-panes", "-aF#{pane_current_path}")).toBe(join(desk.folder, "code", name));
  await page.goto(`${desk.url}/new`);
  await expect(page.getByRole("combobox", { name: "Folder" }).locator(":checked")).toHaveText(name);
});

test("several sessions are killed under one confirmation, unless one has changed", async ({ app, desk, page }) => {
  const old = await desk.shell("old");
  for (const name of ["<i>stale", "keep", "secret"]) desk.session(name, "sleep 600");
  await app.open("/", { HIDE_SESSIONS: "secret" });
  await page.getByRole("link", { name: "Tidy up sessions" }).tap();
  await expect(page.getByRole("checkbox")).toHaveCount(3);
  const select = async (): Promise<void> => {
    for (const name of ["old", "<i>stale"]) await page.getByRole("checkbox", { name }).check();
    await page.getByRole("button", { name: "Kill selected" }).tap();
    await expect(page.getByRole("region", { name: "<i>stale" })).toContainText("sleep");
  };
  await select();
  old.run("tail -f /dev/null");
  await expect.poll(() => desk.snapshot()).toMatch(/"command":"tail"[^}]*"status":"running"/);
  await page.getByRole("button", { name: "Kill 2 sessions" }).tap();
  await expect(app.notice).toContainText("none was killed");

  await select();
  await expect(page.getByRole("region", { name: "old" })).toContainText("tail");
  await page.getByRole("button", { name: "Kill 2 sessions" }).tap();
  await expect(page).toHaveURL(`${desk.url}/`);
  expect(desk.tmux("list-sessions", "-F#S")).toBe("keep\nsecret");
});

test("read-only mode offers neither page", async ({ app, desk, page }) => {
  desk.session("work", "sleep 600");
  await app.open("/", { READ_ONLY: "1" });
  await expect(page.getByRole("link", { name: /New task|Tidy/ })).toHaveCount(0);
  for (const path of ["/new", "/tidy"]) expect((await app.load(desk.url + path)).status()).toBe(403);
});

test("a new worktree is new, and its ignored files are named before they go", async ({ app, desk, page }) => {
  const repository = new Repository(join(desk.folder, "shop"));
  repository.write(".gitignore", ".env\n");
  repository.commit("Open the shop");
  repository.run("git branch old");
  await desk.shell("other");
  await app.open();
  await page.goto(`${desk.url}/new?path=~/shop`);
  await app.isLive();
  await pickCommand(page, "shell");
  await page.getByLabel("Place").selectOption("New worktree");
  await page.getByLabel("Worktree branch").fill("old");
  await page.getByLabel("Session name").fill("old");
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.notice).toContainText("old");
  await page.getByLabel("Place").selectOption("Existing branch");
  await page.screenshot({ path: test.info().outputPath("new.png") });
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.pane).toBeVisible();
  repository.write("../shop-old/.env", "KEY=1");
  desk.tmux("kill-session", "-t", "old");

  await page.goto(`${desk.url}/tidy`);
  await app.isLive();
  await page.getByText("Merged, with files that git ignores: .env").tap();
  await expect(page.getByText("with the only copy of .env")).toBeVisible();
  await page.screenshot({ path: test.info().outputPath("tidy.png") });
  await page.getByRole("button", { name: "Remove" }).tap();
  await expect.poll(() => existsSync(join(desk.folder, "shop-old"))).toBe(false);
});

test("an agent that may differ is started only by its own button", async ({ app, desk, page }) => {
  desk.install("claude", "echo started >> ~/starts; while :; do sleep 1; done");
  writeFileSync(join(desk.folder, ".bash_profile"), "PATH=~/bin:$PATH");
  await desk.shell("shop", "ANTHROPIC_API_KEY=own claude");
  await desk.start();
  await expect.poll(() => existsSync(join(desk.folder, ".local/state/agent-monitor/agents.json"))).toBe(true);
  await desk.stop();
  desk.tmux("kill-server");
  await app.open("/restore");
  await expect(page.getByRole("checkbox", { name: /ANTHROPIC_API_KEY/ })).not.toBeChecked();
  await page.screenshot({ path: test.info().outputPath("restore.png") });
  await page.getByRole("checkbox").check();
  await page.getByRole("button", { name: "Restore" }).tap();
  await expect(app.notice).toContainText("may not be the same agent");
  expect(desk.read("starts")).toBe("started\n");
  await page.getByRole("button", { name: "Start “shop” anyway" }).tap();
  await expect.poll(() => desk.read("starts")).toBe("started\nstarted\n");
});
