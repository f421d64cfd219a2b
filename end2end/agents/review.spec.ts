// Reviewing a real agent's work and landing it. It runs only inside the rig of scripts/test-agents.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Repository, changed, comment } from "../support/repository.ts";
import { RIG_LOG, ROOMY, SHOP, resetShop } from "../support/rig.ts";
import { expect, test } from "../support/test.ts";

const PULL_REQUEST = "https://git.example/shop/pull/new/reviewed";

test.use({ inherited: process.env, actionTimeout: 60_000 });

let repository: Repository;

test.beforeEach(({ desk }) => {
  resetShop();
  repository = new Repository(SHOP);
  repository.run("git checkout -qb reviewed");
  repository.addRemote(join(desk.folder, "remote"), PULL_REQUEST);
});

// The other tests share this repository.
test.afterEach(() => {
  repository.run("rm -f .git/hooks/pre-commit; git remote remove origin; git checkout -qf - && git branch -qD reviewed");
});

test("Claude Code's edit is reviewed, commented on, committed through a hook and pushed", async ({ app, desk, page }) => {
  const link = (name: string | RegExp) => app.pane.getByRole("link", { name });
  const pane = desk.session("shop", "claude", ROOMY);
  await pane.shows(/manual mode on/);
  repository.write("mine.txt", "not the agent's\n");
  await app.open(pane.page);
  await app.reply.fill("edit the cart");
  await app.button("Send").tap();
  await expect(app.conversation.locator("details[open] .added")).toContainText("items.reduce");
  await app.button("Yes").tap();
  await expect(app.conversation).toContainText("All set.");
  await expect(app.pane).toHaveAttribute("data-status", "done");

  await app.tab("Changes").tap();
  await expect(link("Last turn")).toHaveAttribute("aria-current", "true");
  await expect(app.changes).not.toContainText("mine.txt");
  await comment(app, changed(app, "cart.js"), [".added"], "Mind the quantity.");
  await comment(app, changed(app, "cart.js"), [".removed"], "Was this tested?");
  await app.button("Send 2 comments").tap();
  await expect(app.pane).toContainText("Your comments were sent.");
  await expect(app.button("Send 2 comments")).toBeHidden();
  const heard = () => readFileSync(join(RIG_LOG, "anthropic.jsonl"), "utf8").trim().split("\n").map((entry) => (JSON.parse(entry) as { user: string }).user);
  await expect.poll(heard).toContainEqual(expect.stringMatching(/cart\.js:\d+\n> \+.*items\.reduce.*\nMind the quantity\.\n\ncart\.js:\d+ .*\n> -.*return 0;\nWas this tested\?/));

  repository.hook(".git/hooks/pre-commit", "echo 'lint: a semicolon is missing'; exit 1");
  await link(/^Uncommitted$/).tap();
  await expect(changed(app, "mine.txt")).toBeVisible();
  await link(/^Commit \d+ files?$/).tap();
  await app.changes.getByRole("checkbox", { name: "mine.txt" }).uncheck();
  await app.pane.getByLabel("Commit message").fill("Add up the cart");
  await app.button("Commit").tap();
  await expect(app.pane.locator(".git-run")).toContainText(/git commit failed.*lint: a semicolon is missing/s);
  await link("Open its pane").tap();
  await expect(app.output).toContainText("lint: a semicolon is missing");
  await expect(app.pane).toHaveAttribute("data-status", "failed");

  repository.hook(".git/hooks/pre-commit", "echo fine");
  await page.goBack();
  await expect(app.pane.getByLabel("Commit message")).toHaveValue("Add up the cart");
  await app.button("Commit").tap();
  await expect(app.changes).toContainText(/Add up the cart.*Not pushed/s);
  await app.button(/^Push \d+ commits? to origin$/).tap();
  await expect(link("Open a pull request")).toHaveAttribute("href", PULL_REQUEST);
  expect(repository.run(`git -C ${desk.folder}/remote show --format=%s --name-only reviewed`)).toBe("Add up the cart\n\ncart.js");
  expect(pane.format("#{window_active}")).toBe("1");
});
