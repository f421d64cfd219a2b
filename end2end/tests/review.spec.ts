import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Route } from "@playwright/test";
import type { Desk } from "../support/desk.ts";
import { Repository, comment } from "../support/repository.ts";
import { PNG, Talker, line } from "../support/talker.ts";
import { type App, expect, test } from "../support/test.ts";

const cart = (total: string): string =>
  `${Array.from({ length: 60 }, (_, index) => `// Note ${index + 1}\n`).join("")}export function total(items) {\n  return ${total};\n}\n`;

/** A branch with one commit of its own, and nothing uncommitted. */
function shop(desk: Desk): Repository {
  const repository = new Repository(join(desk.folder, "shop"));
  repository.run("git checkout -qb main");
  repository.write("src/cart.js", cart("items.length * 2"));
  repository.write("logo.png", PNG);
  repository.commit("Open the shop");
  repository.run("git checkout -qb topic");
  repository.write("src/cart.js", cart("items.length * price"));
  repository.write("logo.png", Buffer.concat([PNG, Buffer.from("newer")]));
  repository.write("docs/PLAN.md", "# Next steps\n\nSee [the cart](../src/cart.js).\n\n![](../logo.png)\n");
  repository.commit("Use the price");
  return repository;
}

const link = (app: App, name: string | RegExp) => app.pane.getByRole("link", { name });

test("a branch is reviewed in a pane with no agent, and Back and reload keep the place", async ({ app, desk, page }) => {
  shop(desk);
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Changes").tap();
  await expect(app.changes).toContainText(/Compared with main.*Use the price/s);

  await link(app, "logo.png").tap();
  for (const name of ["Before", "After"]) await expect(app.changes.getByRole("img", { name })).toHaveJSProperty("naturalWidth", 8);
  await link(app, /^Next file/).tap();
  await expect(app.changes.locator("mark")).toHaveText(["2", "price"]);
  await expect(app.changes.locator(".added .syntax-keyword").first()).toHaveText("return");
  await expect(app.changes).not.toContainText("Note 40");
  await link(app, "More context").first().tap();
  await expect(app.changes).toContainText("Note 40");
  await page.reload();
  await app.isLive();
  await expect(app.changes).toContainText("Note 40");
  await expect(app.changes.locator(".added")).toBeInViewport();

  for (let step = 0; step < 3; step++) await page.goBack();
  await expect(app.changes.getByRole("button", { pressed: true })).toHaveCount(2);
  await expect(app.button("Seen: docs/PLAN.md")).toHaveAttribute("aria-pressed", "false");
  await app.changes.getByText("Change", { exact: true }).tap();
  await app.changes.getByLabel("Base").fill("HEAD");
  await app.button("Compare").tap();
  await expect(app.changes).toContainText(/Compared with HEAD.*Nothing differs/s);
  await app.isLive();
  await app.tab("Terminal").tap();
  await expect(app.output).toBeVisible();
  await page.goBack();
  await expect(app.changes).toContainText("Compared with HEAD");
});

test("comments gather across files, survive a reload, and become one draft", async ({ app, desk, page }) => {
  shop(desk);
  await app.open((await Talker.start(desk, [], { directory: "shop" })).puppet.pane.page);
  await app.tab("Changes").tap();
  await link(app, "cart.js").tap();
  await comment(app, [".added", ".same[data-n='61']"], "Where is price from?");
  await comment(app, [".removed"], "Why?");
  await link(app, "All changed files").tap();
  await link(app, "PLAN.md").tap();
  await app.changes.locator(".added").first().tap();
  await app.pane.getByRole("textbox", { name: "Comment" }).fill("Half writ");
  await page.reload();
  await expect(app.pane.getByRole("textbox", { name: "Comment" })).toHaveValue("Half writ");
  await app.button("Save comment").tap();
  await app.changes.getByRole("button", { name: "Half writ" }).tap();
  await comment(app, [], "Rename");

  await app.reply.fill("Please:");
  await app.button("Add to reply").tap();
  await expect(app.reply).toHaveValue(
    "Please:\n\nsrc/cart.js:61-62\n>  export function total(items) {\n> -  return items.length * 2;\n> +  return items.length * price;\nWhere is price from?\n\n" +
      "src/cart.js:62 (removed, numbered as before)\n> -  return items.length * 2;\nWhy?\n\ndocs/PLAN.md:1\n> +# Next steps\nRename",
  );
  await expect(app.button("Add to reply")).toBeHidden();
});

test("a conversation links to files and shows named images and plans, and files are browsed", async ({ app, desk }) => {
  shop(desk);
  writeFileSync(join(desk.folder, "shot.png"), PNG);
  const answer = `See \`src/cart.js:62\`, docs/PLAN.md and ${desk.folder}/shot.png.\n\n\`\`\`js\nreturn 1;\n\`\`\``;
  await app.open((await Talker.start(desk, [line.answer(answer)], { directory: "shop" })).puppet.pane.page);
  await expect(app.conversation.locator(".named-image img")).toHaveJSProperty("naturalWidth", 8);
  await expect(app.conversation.getByRole("heading")).toHaveText("Next steps");
  await expect(app.conversation.locator(".syntax-keyword")).toHaveText("return");
  await link(app, "src/cart.js:62").tap();
  await expect(app.files.locator("[data-target]")).toHaveText("  return items.length * price;");
  await expect(app.files.locator("[data-target]")).toBeInViewport();

  await app.tab("Files").tap();
  await link(app, /^docs/).tap();
  await link(app, "PLAN.md").tap();
  await expect(app.files.getByRole("heading")).toHaveText("Next steps");
  await expect(app.files.locator("img")).toHaveJSProperty("naturalWidth", 8);
  await link(app, "the cart").tap();
  await expect(app.files).toContainText("export function total");
});

test("a commit is of what was shown, and its message outlasts a refusal", async ({ app, desk, page }) => {
  const repository = shop(desk);
  for (const name of ["a.js", "b.js", "c.js"]) repository.write(name, "one\n");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Changes").tap();
  await link(app, "a.js").tap();
  await expect(app.changes.locator(".added")).toHaveText("one");
  repository.write("a.js", "two\n");
  await link(app, "All changed files").tap();
  await link(app, "Commit…").tap();
  await expect(app.changes.getByRole("checkbox", { name: /a\.js.*Changed since you looked/ })).not.toBeChecked();
  await app.changes.getByRole("checkbox", { name: "c.js" }).uncheck();
  await app.changes.getByLabel("Commit message").fill("Add b");

  repository.write("b.js", "unseen\n");
  await app.button("Commit").tap();
  await expect(app.notice).toContainText("b.js has changed");
  await expect(app.button("Show it now")).toBeVisible();
  await page.reload();
  await expect(app.changes.getByLabel("Commit message")).toHaveValue("Add b");
  await expect(app.changes.getByRole("checkbox", { checked: true })).toHaveCount(1);
  // A tick is for the version that was ticked.
  await app.changes.getByRole("checkbox", { name: "a.js" }).check();
  repository.write("a.js", "three\n");
  await page.reload();
  await expect(app.changes.getByRole("checkbox", { name: /a\.js.*Changed since you looked/ })).not.toBeChecked();
  await app.button("Commit").tap();
  await expect(app.changes).toContainText("Commits · 2");
  expect(repository.run("git show --format=%s --name-only")).toBe("Add b\n\nb.js");
});

test("a turn from before the server is partial, and a commit marks the files that its transcript names", async ({ app, desk }) => {
  const repository = shop(desk);
  for (const name of ["agents.js", "mine.js"]) repository.write(name, "one\n");
  const written = line.call("1", "Write", { file_path: join(desk.folder, "shop/agents.js"), content: "one\n" });
  const talker = await Talker.start(desk, [line.user("write it"), written, line.result("1", ""), line.end()], { directory: "shop" });
  await app.open(talker.puppet.pane.page);
  await expect(app.pane.getByRole("region", { name: "Last turn" })).toContainText("agents.js");
  await app.tab("Changes").tap();
  await expect(app.changes).toContainText("Partial. This turn has no snapshots.");
  await expect(link(app, "Other uncommitted files")).toBeVisible();
  await expect(link(app, "Undo…")).toBeHidden();
  await link(app, "Commit…").tap();
  await expect(app.changes.locator("label", { hasText: "Last turn" }).locator("bdi")).toHaveText(["agents.js"]);
  for (const name of ["agents.js", "mine.js"]) await expect(app.changes.getByRole("checkbox", { name })).toBeChecked();
  await app.changes.getByRole("checkbox", { name: "mine.js" }).uncheck();
  await app.changes.getByLabel("Commit message").fill("Add it");
  await app.button("Commit").tap();
  await expect.poll(() => repository.run("git status --porcelain")).toBe("?? mine.js");
});

test("a commit that ends after its page was left takes its message with it", async ({ app, desk, page }) => {
  const repository = shop(desk);
  repository.write("a.js", "one\n");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  const openForm = async () => {
    await app.tab("Changes").tap();
    await link(app, "Commit…").tap();
  };
  await openForm();
  await app.changes.getByLabel("Commit message").fill("Add a");
  const held = new Promise<Route>((resolve) => void page.route("**/fn/commit", resolve));
  await app.button("Commit").tap();
  const route = await held;
  await page.locator('a[href="/"]:visible').first().tap();
  await expect(app.pane).toHaveCount(0);
  await Promise.all([page.waitForResponse("**/fn/commit"), route.continue()]);

  repository.write("b.js", "two\n");
  await expect(page.locator("article")).toHaveCount(1);
  await page.locator("article h3 a").tap();
  await openForm();
  await expect(app.changes.getByRole("checkbox", { name: "b.js" })).toBeVisible();
  await expect(app.changes.getByLabel("Commit message")).toHaveValue("");
});

test("a huge branch and a huge diff open in pages", async ({ app, desk }) => {
  const repository = shop(desk);
  repository.run("mkdir many && (cd many && seq 4996 | xargs touch) && seq 20000 > a.txt");
  repository.commit("Add many");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Changes").tap();
  await expect(app.changes).toContainText("Files 1 to 500 of 5000");
  await link(app, "More files").tap();
  await expect(app.changes).toContainText("Files 501 to 1000 of 5000");
  await app.page.goBack();
  await link(app, "a.txt").tap();
  await expect(app.changes.locator(".added")).toHaveCount(600);
  await link(app, "More lines").tap();
  await expect(app.changes.locator(".added[data-n='601']")).toHaveText("601");
  await expect(app.changes.locator(".added").first()).toBeInViewport();
});

test.describe("without the wasm", () => {
  test.use({ javaScriptEnabled: false });

  test("changes are read and committed", async ({ app, desk }) => {
    const repository = shop(desk);
    repository.write("a.js", "one\n");
    const pane = await desk.shell("shop", undefined, { directory: "shop" });
    await desk.start();
    await app.signIn(pane.page);
    await app.page.goto(`${desk.url}${pane.page}?view=changes`);
    await link(app, "Commit…").tap();
    await app.changes.getByLabel("Commit message").fill("Add a");
    repository.write("a.js", "two\n");
    await app.button("Commit").tap();
    await expect(app.notice).toContainText("a.js has changed");
    await app.button("Commit").tap();
    await expect(app.changes).toContainText(/Commits · 2\s*Add a/);
  });
});

test("the list follows edits from outside the pane, and names a rebase", async ({ app, desk, page }) => {
  const repository = shop(desk);
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Changes").tap();
  await link(app, "Uncommitted").tap();
  await expect(app.changes).toContainText("Nothing has changed");
  // By then the fetches that follow a change of the pane have ended.
  for (let count = 0; count < 2; count++) await page.waitForResponse("**/fn/changes");
  repository.write("a.js", "one\n");
  await expect(link(app, "Commit…")).toBeVisible();
  repository.run("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD~");
  await expect(app.changes).toContainText("a rebase is in progress");
  await expect(link(app, "Commit…")).toBeHidden();
  await page.screenshot({ path: test.info().outputPath("rebase.png") });
});

test("a commit that outlasts its request ends as a quick one does", async ({ app, desk, page }) => {
  const repository = shop(desk);
  repository.write("a.js", "one\n");
  repository.hook(".git/hooks/pre-commit", "until [ -e ../go ]; do sleep 0.05; done");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Changes").tap();
  await link(app, "Commit…").tap();
  await app.changes.getByLabel("Commit message").fill("Add a");
  await app.button("Commit").tap();
  await expect(app.pane).toContainText("git commit is running");
  await expect(app.notice).toBeHidden();
  await expect(app.button("Show it now")).toBeHidden();
  await page.screenshot({ path: test.info().outputPath("running.png") });
  desk.read("go");
  await expect(app.changes).toContainText("Commits · 2");
});
