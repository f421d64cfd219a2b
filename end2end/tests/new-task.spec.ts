import { execSync } from "node:child_process";
import { join } from "node:path";

import type { Locator, Page } from "@playwright/test";

import { audit } from "../support/audit.ts";
import { openAdvanced, pickCommand } from "../support/new-task.ts";
import { Repository } from "../support/repository.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

test.beforeEach(async ({ desk }) => {
  desk.installAgent("Fix the {folder}");
  desk.install("gemini", 'echo "gemini $*" >> ~/starts');
  execSync("echo 'PATH=~/bin:$PATH' > .bash_profile", { cwd: desk.folder });
  const repository = new Repository(join(desk.folder, "shop"));
  repository.write("cart.js", "total");
  repository.commit("Open the shop");
  for (const name of ["shop", "notes"]) await desk.shell(name, undefined, { directory: name });
});

const list = (page: Page, name: string): Locator => page.getByRole("combobox", { name, exact: true });
const chosen = (page: Page): Locator => page.locator(".task-choices option:checked");
const start = (page: Page): Promise<void> => page.getByRole("button", { name: "Start" }).tap();

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with the wasm" : "without it", () => {
    test.use({ javaScriptEnabled });

    test("a repeat of the last choices is two taps and the words", async ({ app, desk, page }) => {
      await desk.start();
      await app.signIn("/");
      if (javaScriptEnabled) await app.isLive();
      await page.goto(`${desk.url}/new?path=~/shop&launcher=claude`);
      if (javaScriptEnabled) await app.isLive();
      await list(page, "Place").selectOption("New worktree");
      await list(page, "Mode").selectOption("Accept edits");
      await list(page, "Model").fill("opus");
      await start(page);
      await expect(app.pane).toBeVisible();

      await page.goto(desk.url);
      await page.getByRole("navigation").getByRole("link", { name: "New task" }).tap();
      await expect(chosen(page)).toHaveText(["shop", "Claude", "New worktree", "Accept edits"]);
      await expect(page.getByLabel("First message")).toBeFocused();
      await page.keyboard.type("Add a size filter");
      await start(page);
      await expect(app.pane).toBeVisible();
      await expect.poll(() => desk.read(`heard-%${page.url().split("/").at(-1)}`)).toContain("Add a size filter");
      const flags = "--permission-mode acceptEdits --model opus";
      expect(desk.read("starts")).toBe(`shop-agent-1: ${flags}\nshop-agent-2: ${flags}\n`);

      await page.goto(`${desk.url}/tidy`);
      await expect(page.getByRole("checkbox", { name: /^Fix the shop-agent-1 shop · Claude/ })).toBeVisible();
      await expect(page.locator(".sub-page")).not.toContainText("claude_", { useInnerText: true });
    });
  });
}

test("the lists follow the folder and the agent, and keep the words", async ({ app, desk, page }) => {
  await app.open();
  await page.goto(`${desk.url}/new?path=~/notes&launcher=claude`);
  await app.isLive();
  await page.getByLabel("First message").fill("a long thought");
  await expect(chosen(page)).toHaveText(["notes", "Claude", "Asks first"]);
  await list(page, "Folder").selectOption("shop");
  await list(page, "Mode").selectOption("Bypass");
  await list(page, "Model").fill("opus");
  await expect(chosen(page)).toHaveText(["shop", "Claude", "This folder", "Bypass"]);
  await expect(page.getByText("it acts without asking")).toBeVisible();
  await pickCommand(page, "shell");
  await expect(chosen(page)).toHaveText(["shop", "shell", "This folder"]);
  await audit(page);
  await list(page, "Agent").selectOption("Gemini");
  await expect(page.getByLabel("Only your shell")).not.toBeChecked();
  await expect(list(page, "Mode").locator("option")).toHaveText(["Asks first", "Plan", "Accept edits", "YOLO"]);
  await expect(page.getByLabel("First message")).toHaveValue("a long thought");
  await expect(async () => {
    await page.getByLabel("First message").press("Control+Enter");
    await expect(app.pane).toBeVisible({ timeout: 3000 });
  }).toPass();
  await expect.poll(() => desk.read("starts")).toBe("gemini --approval-mode default\n");
});

test("the folder's past conversations are one tap away, and the page fits a small phone", async ({ app, desk, page }) => {
  await desk.session("old", "claude", { directory: "shop" }).shows(/for shortcuts/);
  desk.tmux("kill-session", "-t", "old");
  await app.open();
  await page.setViewportSize({ width: 320, height: 568 });
  await page.goto(`${desk.url}/new?path=~/shop`);
  await app.isLive();
  await openAdvanced(page);
  expect(await page.locator(".sub-page").evaluate((element) => element.scrollWidth)).toBe(320);
  await page.getByRole("region", { name: "Or resume" }).getByRole("button", { name: "Fix the shop" }).tap();
  await expect.poll(() => desk.read("starts")).toMatch(/--resume \S+ --permission-mode default\n$/);
});

test.describe("with no script", () => {
  test.use({ javaScriptEnabled: false });

  test("a mode or a worktree that was chosen for another agent or folder is asked for again", async ({ app, desk, page }) => {
    await desk.start();
    await app.signIn("/");
    await page.goto(`${desk.url}/new?path=~/shop&launcher=claude&mode=Plan&place=:new`);
    await page.getByLabel("First message").fill("a long thought");
    await list(page, "Agent").selectOption("Gemini");
    await start(page);
    await expect(app.notice).toContainText("the agent has changed");
    await expect(chosen(page)).toHaveText(["shop", "Gemini", "New worktree", "Asks first"]);
    await list(page, "Folder").selectOption("notes");
    await start(page);
    await expect(app.notice).toContainText("the folder has changed");
    await expect(page.getByLabel("First message")).toHaveValue("a long thought");
    expect(desk.read("starts")).toBe("");
    await start(page);
    await expect.poll(() => desk.read("starts")).toBe("gemini --approval-mode default\n");
  });
});
