import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Route } from "@playwright/test";
import { audit } from "../support/audit.ts";
import { type Desk, TOKEN } from "../support/desk.ts";
import { claude } from "../support/puppet.ts";
import { Repository, changed, comment, headers } from "../support/repository.ts";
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

  await expect(headers(app)).toHaveText([/^\s*PLAN.md docs · new \+5$/, "logo.png", "cart.js src +1 −1"]);
  for (const name of ["Before", "After"]) await expect(app.changes.getByRole("img", { name })).toHaveJSProperty("naturalWidth", 8);
  const diff = changed(app, "src/cart.js");
  await expect(diff.locator("mark")).toHaveText(["2", "price"]);
  await expect(diff.locator(".added .syntax-keyword").first()).toHaveText("return");
  await expect(diff).not.toContainText("Note 40");
  const more = diff.getByRole("link", { name: "More context" }).first();
  const address = await more.getAttribute("href");
  await more.tap();
  await expect(diff).toContainText("Note 40");
  await expect(diff.locator(".added")).toBeInViewport();
  await audit(page);
  await page.goto(`${desk.url}${address}`);
  await app.isLive();
  await expect(diff).toContainText("Note 40");
  await expect(diff.locator(".added")).toBeInViewport();
  await expect(diff.locator("header")).toBeInViewport();

  await diff.getByRole("link", { name: "Open file" }).tap();
  await expect(app.files).toContainText("Note 1");
  await page.goBack();
  await expect(diff.locator(".added")).toBeInViewport();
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
  await comment(app, changed(app, "src/cart.js"), [".added", ".same[data-n='61']"], "Where is price from?");
  await comment(app, changed(app, "src/cart.js"), [".removed"], "Why?");
  await changed(app, "docs/PLAN.md").locator(".added").first().tap();
  await expect(changed(app, "docs/PLAN.md").getByRole("textbox", { name: "Comment" })).toBeFocused();
  await page.keyboard.type("Half writ");
  await audit(page);
  await page.reload();
  await expect(app.pane.getByRole("textbox", { name: "Comment" })).toHaveValue("Half writ");
  // The box moves to the foot while its line is not shown.
  await link(app, /^Uncommitted$/).tap();
  await expect(app.changes).toContainText("Nothing has changed");
  await expect(app.pane.getByRole("textbox", { name: "Comment" })).toHaveValue("Half writ");
  await app.button("Save comment").tap();
  await link(app, /^Branch$/).tap();
  await app.changes.getByRole("button", { name: "Half writ" }).tap();
  await comment(app, app.changes, [], "Rename");

  await app.tab("Conversation").tap();
  await app.reply.fill("Please:");
  await app.tab("Changes").tap();
  await app.button("List 3 comments").tap();
  await app.button("Add to reply").tap();
  await expect(app.reply).toHaveValue(
    "Please:\n\nsrc/cart.js:61-62\n>  export function total(items) {\n> -  return items.length * 2;\n> +  return items.length * price;\nWhere is price from?\n\n" +
      "src/cart.js:62 (removed, numbered as before)\n> -  return items.length * 2;\nWhy?\n\ndocs/PLAN.md:1\n> +# Next steps\nRename",
  );
  await expect(app.reply).toBeVisible();
  await app.tab("Changes").tap();
  await expect(headers(app)).toHaveCount(3);
  await expect(app.button(/comments?$/)).toHaveCount(0);
});

test("comments are never sent to a prompt, and stay until the agent has taken them", async ({ app, desk }) => {
  shop(desk);
  const talker = await Talker.start(desk, [], { directory: "shop" });
  await app.open(talker.puppet.pane.page);
  await app.tab("Changes").tap();
  await comment(app, changed(app, "src/cart.js"), [".added"], "Why?");
  talker.write([], claude.asksToRun("ls"));
  await expect(app.button("Yes")).toBeVisible();
  await app.button("Send 1 comment").tap();
  await expect(app.notice).not.toBeEmpty();
  expect(talker.puppet.keys()).toBe("");
  await expect(app.changes.getByRole("button", { name: "Why?" })).toBeVisible();
});

test("a file is ticked once its end has been on screen, until it changes, and a diff waits while it is read", async ({ app, desk }) => {
  const repository = shop(desk);
  repository.write("a.js", "one\n");
  repository.run("seq 200 > b.txt");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Changes").tap();
  const [short, long] = [app.button("Seen: a.js"), app.button("Seen: b.txt")];
  await expect(short).toHaveAttribute("aria-pressed", "true");
  await expect(changed(app, "b.txt").locator(".added")).toHaveCount(200);
  await expect(long).toHaveAttribute("aria-pressed", "false");

  repository.write("a.js", "two\n");
  await expect(app.button("Show it now")).toBeVisible();
  await expect(changed(app, "a.js").locator(".added")).toHaveText("one");
  await app.button("Show it now").tap();
  await expect(changed(app, "a.js").locator(".added")).toHaveText("two");

  await changed(app, "b.txt").locator("footer").scrollIntoViewIfNeeded();
  await expect(long).toHaveAttribute("aria-pressed", "true");
  await expect(long).toBeInViewport();
  await long.tap();
  await expect(long).toHaveAttribute("aria-pressed", "false");
  // A file that is out of sight is replaced unasked, and what is on screen stays where it is.
  const row = changed(app, "b.txt").locator("[data-n='190']");
  const before = (await row.boundingBox())!.y;
  repository.run("seq 30 > a.js");
  await expect(changed(app, "a.js").locator(".added")).not.toHaveCount(1);
  await expect(short).toHaveAttribute("aria-pressed", "false");
  await expect.poll(async () => Math.abs((await row.boundingBox())!.y - before)).toBeLessThan(2);
  await long.tap();
  await expect(row).toBeHidden();
});

test("a wide column has the two sides of a diff next to each other @desktop", async ({ app, desk, page }) => {
  shop(desk);
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Changes").click();
  const diff = changed(app, "src/cart.js");
  const gap = async () => (await diff.locator(".added").boundingBox())!.y - (await diff.locator(".removed").boundingBox())!.y;
  await expect.poll(gap).toBe(0);
  await diff.locator(".removed").click();
  await expect(diff.getByRole("textbox", { name: "Comment" })).toBeFocused();
  await audit(page);
  await app.button("Discard").click();
  await page.setViewportSize({ width: 1000, height: 900 });
  await expect.poll(gap).toBe(20);
});

test("changes beside a conversation follow the agent until they are turned to @desktop", async ({ app, desk }) => {
  const repository = shop(desk);
  repository.write("a.js", "one\n");
  await app.open((await Talker.start(desk, [line.user("hello")], { directory: "shop" })).puppet.pane.page);
  await expect(app.conversation).toContainText("hello");
  await expect(app.changes.locator(".added")).toHaveText("one");
  repository.write("a.js", "two\n");
  await expect(app.changes.locator(".added")).toHaveText("two");
  await expect(app.button("Seen: a.js")).toHaveAttribute("aria-pressed", "false");
});

test("a document's anchors lead to its headings, and a link or a deleted file says what it is", async ({ app, desk }) => {
  const repository = shop(desk);
  const filler = "Words.\n\n".repeat(80);
  repository.write("README.md", `---\ntitle: Shop\n---\n[Down](#the-end)\n\n${filler}## The end\n\n[Terms](docs/terms.md#refunds)\n`);
  repository.write("docs/terms.md", `${filler}## Refunds\n`);
  repository.run("ln -s src/cart.js latest");
  repository.commit("Describe the shop");
  repository.run("rm logo.png");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Files").tap();
  await link(app, "README.md").tap();
  await expect(app.files.locator("pre")).toHaveText("title: Shop");
  await link(app, "Down").tap();
  await expect(app.files.getByRole("heading", { name: "The end" })).toBeInViewport();
  await link(app, "Terms").tap();
  await expect(app.files.getByRole("heading", { name: "Refunds" })).toBeInViewport();
  for (const [name, words] of [["latest", "This is a symbolic link to src/cart.js."], ["logo.png", "This file has been deleted."]]) {
    await app.tab("Files").tap();
    await link(app, name).tap();
    await expect(app.files).toContainText(words);
  }
});

test("a hook's output and the commit's outcome show in place", async ({ app, desk, page }) => {
  const repository = shop(desk);
  repository.write("a.js", "one\n");
  repository.hook(".git/hooks/pre-commit", "echo 'lint: <b> is missing'; exit 1");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Changes").tap();
  await link(app, "Commit 1 file").tap();
  await app.pane.getByLabel("Commit message").fill("Add a");
  await app.button("Commit").tap();
  const run = app.pane.locator(".git-run");
  await expect(run.getByRole("status")).toHaveText("git commit failed");
  await expect(run.locator("pre")).toHaveText("lint: <b> is missing");
  await expect(app.notice).toBeHidden();
  await audit(page);

  repository.hook(".git/hooks/pre-commit", "echo 'lint: one warning'");
  await app.button("Commit").tap();
  await expect(run.getByRole("status")).toHaveText("Committed");
  await app.button("Output").tap();
  await expect(run.locator("pre")).toContainText(/^lint: one warning\n\[topic \w+\] Add a/);
  repository.run("git commit -q --allow-empty -m Later");
  await expect(run).toBeHidden();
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
  await expect(app.button("Seen: a.js")).toHaveAttribute("aria-pressed", "true");
  repository.write("a.js", "two\n");
  await link(app, /^Commit \d+ files?$/).tap();
  await expect(app.changes.getByRole("checkbox", { name: /a\.js.*Changed since you looked/ })).not.toBeChecked();
  await app.changes.getByRole("checkbox", { name: "c.js" }).uncheck();
  await app.pane.getByLabel("Commit message").fill("Add b");

  repository.write("b.js", "unseen\n");
  await app.button("Commit").tap();
  await expect(app.notice).toContainText("b.js has changed");
  await expect(app.button("Show it now")).toBeVisible();
  await page.reload();
  await expect(app.pane.getByLabel("Commit message")).toHaveValue("Add b");
  await expect(app.changes.getByRole("checkbox", { name: /b\.js.*Changed since you looked/ })).toBeVisible();
  await expect(app.changes.getByRole("checkbox", { checked: true })).toHaveCount(0);
  await app.changes.getByRole("checkbox", { name: "b.js" }).check();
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
  await link(app, "Commit 2 uncommitted files").tap();
  await expect(app.changes.locator("label", { hasText: "Last turn" }).locator("bdi")).toHaveText(["agents.js"]);
  for (const name of ["agents.js", "mine.js"]) await expect(app.changes.getByRole("checkbox", { name })).toBeChecked();
  await app.changes.getByRole("checkbox", { name: "mine.js" }).uncheck();
  await app.pane.getByLabel("Commit message").fill("Add it");
  await app.button("Commit").tap();
  await expect.poll(() => repository.run("git status --porcelain")).toBe("?? mine.js");
});

test("a commit that ends after its page was left takes its message with it", async ({ app, desk, page }) => {
  const repository = shop(desk);
  repository.write("a.js", "one\n");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  const openForm = async () => {
    await app.tab("Changes").tap();
    await link(app, /^Commit \d+ files?$/).tap();
  };
  await openForm();
  await app.pane.getByLabel("Commit message").fill("Add a");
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
  await expect(app.pane.getByLabel("Commit message")).toHaveValue("");
});

test("a huge branch and a huge diff are loaded as they are scrolled to, and little of them is in the page", async ({ app, desk, page }) => {
  const repository = shop(desk);
  repository.run("mkdir many && (cd many && for n in $(seq 1000 1995); do echo $n > $n; done) && seq 50000 > a.txt");
  repository.commit("Add many");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  let requests = 0;
  page.on("request", (request) => (requests += Number(request.url().endsWith("/fn/lines"))));
  await app.tab("Changes").tap();
  await expect(app.changes).toContainText("Files 1 to 500 of 1000");
  const long = changed(app, "a.txt");
  await expect(long.locator(".added")).toHaveCount(400);
  for (let last = 400; last < 2400; last += 400) await long.locator(`[data-n='${last}']`).scrollIntoViewIfNeeded();
  await expect(long.locator("[data-n='2001']")).toHaveText("2001");
  await expect(long.locator("header")).toBeInViewport();
  await expect(long.locator("[data-n='1']")).toHaveCount(0);
  await expect(long.locator(".hunk")).toHaveCount(0);

  await app.changes.getByText("Files 1 to 500").tap();
  await link(app, /^1400/).tap();
  await expect(changed(app, "many/1400").locator(".added")).toBeInViewport();
  await expect(changed(app, "many/1398").locator(".added")).toHaveText("1398");
  await expect(changed(app, "many/1400").locator(".added")).toBeInViewport();
  await link(app, "More files").tap();
  await expect(app.changes).toContainText("Files 501 to 1000 of 1000");
  expect(requests).toBeLessThan(100);
  await page.goBack();
  await expect(changed(app, "many/1494")).toBeInViewport();
});

test.describe("without the wasm", () => {
  test.use({ javaScriptEnabled: false });

  test("changes are read and committed", async ({ app, desk }) => {
    const repository = shop(desk);
    repository.write("a.js", "one\n");
    const pane = await desk.shell("shop", undefined, { directory: "shop" });
    await desk.start();
    await app.signIn(pane.page);
    await app.page.goto(`${desk.url}${pane.page}?view=changes&scope=branch&file=src/cart.js`);
    await expect(changed(app, "src/cart.js").locator(".added")).toContainText("price");
    await changed(app, "docs/PLAN.md").getByRole("link", { name: "Show the changes" }).tap();
    await expect(changed(app, "docs/PLAN.md")).toContainText("# Next steps");
    await app.page.goto(`${desk.url}${pane.page}?view=changes`);
    await link(app, /^Commit \d+ files?$/).tap();
    await app.pane.getByLabel("Commit message").fill("Add a");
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
  await link(app, /^Uncommitted$/).tap();
  await expect(app.changes).toContainText("Nothing has changed");
  // By then the fetches that follow a change of the pane have ended.
  for (let count = 0; count < 2; count++) await page.waitForResponse("**/fn/changes");
  repository.write("a.js", "one\n");
  await expect(link(app, /^Commit \d+ files?$/)).toBeVisible();
  repository.run("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD~");
  await expect(app.changes).toContainText("a rebase is in progress");
  await expect(link(app, /^Commit \d+ files?$/)).toBeHidden();
  await page.screenshot({ path: test.info().outputPath("rebase.png") });
});

test("a commit that outlasts its request ends as a quick one does", async ({ app, desk, page }) => {
  const repository = shop(desk);
  repository.write("a.js", "one\n");
  repository.hook(".git/hooks/pre-commit", "echo checking; until [ -e ../go ]; do sleep 0.05; done");
  await app.open((await desk.shell("shop", undefined, { directory: "shop" })).page);
  await app.tab("Changes").tap();
  await link(app, /^Commit \d+ files?$/).tap();
  await app.pane.getByLabel("Commit message").fill("Add a");
  await app.button("Commit").tap();
  await expect(app.pane).toContainText(/git commit is running.*checking/s);
  await expect(app.notice).toBeHidden();
  await expect(app.button("Show it now")).toBeHidden();
  await page.screenshot({ path: test.info().outputPath("running.png") });
  desk.read("go");
  await expect(app.changes).toContainText("Commits · 2");
});

test("a file that is unticked before the wasm has loaded stays out of the commit", async ({ app, desk, page }) => {
  const repository = shop(desk);
  for (const name of ["a.js", "b.js"]) repository.write(name, "one\n");
  const pane = await desk.shell("shop", undefined, { directory: "shop" });
  let load = (): void => undefined;
  const loads = new Promise<void>((resolve) => (load = resolve));
  await page.route("**/*.wasm", (route) => loads.then(() => route.continue()));
  await desk.start();
  await page.goto(`${desk.url}${pane.page}?view=commit&token=${TOKEN}`, { waitUntil: "commit" });
  await app.changes.getByRole("checkbox", { name: "b.js" }).uncheck();
  await app.pane.getByLabel("Commit message").fill("Add a");
  load();
  await app.isLive();
  await app.button("Commit").tap();
  await expect.poll(() => repository.run("git show --format=%s --name-only")).toBe("Add a\n\na.js");
});
