import { rmSync } from "node:fs";
import { join } from "node:path";

import type { Route } from "@playwright/test";

import { audit } from "../support/audit.ts";
import { TOKEN } from "../support/desk.ts";
import { claude } from "../support/puppet.ts";
import { Repository, changed, headers } from "../support/repository.ts";
import { Talker, line } from "../support/talker.ts";
import { type App, test as base, expect } from "../support/test.ts";

/** The new text of each file, or null to delete it. */
type Edits = Record<string, string | null>;

/** A stand-in agent in a repository, with its page open. Its transcript names none of its edits. */
class Shop {
  readonly repository: Repository;
  private readonly app: App;
  private readonly talker: Talker;

  constructor(app: App, repository: Repository, talker: Talker) {
    this.app = app;
    this.repository = repository;
    this.talker = talker;
  }

  /** Starts a turn at the desk, and waits for the snapshot of its start. */
  async begin(request: string): Promise<void> {
    this.talker.write([line.user(request)], claude.working());
    await expect.poll(() => this.listedTurn(), { intervals: [50] }).toMatchObject({ isUnderWay: true, accuracy: "exact" });
  }

  /** Ends the turn with these `lines`, and waits for the snapshot of its end. */
  async end(lines: object[] = []): Promise<void> {
    this.talker.write([...lines, line.answer("Done."), line.end()]);
    await expect.poll(() => this.listedTurn(), { intervals: [50] }).toMatchObject({ id: expect.any(String), accuracy: "exact" });
  }

  edit(edits: Edits): void {
    for (const [name, text] of Object.entries(edits)) {
      if (text === null) rmSync(join(this.repository.root, name));
      else this.repository.write(name, text);
    }
  }

  async turn(request: string, edits: Edits): Promise<void> {
    await this.begin(request);
    this.edit(edits);
    await this.end();
  }

  private async listedTurn(): Promise<unknown> {
    const query = new URLSearchParams({ paneId: this.talker.puppet.pane.id, scope: "turn", token: TOKEN });
    const reply = await fetch(`${this.app.desk.url}/api/pane/diff?${query.toString()}`);
    return ((await reply.json()) as { turn?: unknown }).turn;
  }
}

const test = base.extend<{ shop: Shop }>({
  shop: async ({ app, desk }, use) => {
    const repository = new Repository(join(desk.folder, "shop"));
    for (const name of ["cart.js", "tax.js"]) repository.write(name, "one\n");
    repository.commit("Open the shop");
    repository.write("draft.txt", "untracked\n");
    const talker = await Talker.start(desk, [line.title("Fix the totals"), line.user("hello"), line.answer("Hello."), line.end()], { directory: "shop" });
    await app.open(talker.puppet.pane.page);
    await expect(app.conversation).toContainText("Hello.");
    await use(new Shop(app, repository, talker));
  },
});

const link = (app: App, name: string | RegExp) => app.pane.getByRole("link", { name });
const receipt = (app: App) => app.pane.getByRole("region", { name: "Last turn" });
/** The rows under a heading of a list or a preview. */
const under = (app: App, heading: string) => app.changes.locator(`:is(h4, summary):has-text("${heading}") + .files .file`);

async function previewUndo(app: App): Promise<void> {
  await receipt(app).getByRole("link", { name: "Undo" }).tap();
}

/** Taps a button that undoes, and keeps its request from the server until `meanwhile` has run. */
async function tapSlowly(app: App, button: string, meanwhile: () => unknown): Promise<void> {
  const held = new Promise<Route>((resolve) => void app.page.route("**/fn/undo", resolve, { times: 1 }));
  await app.button(button).tap();
  const route = await held;
  await meanwhile();
  await route.continue();
}

test("an earlier receipt opens its own diff, and one file of that turn is undone", async ({ app, shop }) => {
  await shop.turn("first", { "cart.js": "two\n", "draft.txt": null });
  await shop.turn("second", { "tax.js": "three\n" });
  const earlier = app.conversation.getByRole("group", { name: "Earlier turn" });
  await expect(earlier.getByRole("listitem")).toHaveText(["cart.js +1 −1", "draft.txt deleted +0 −1"]);
  await expect(app.conversation.locator(".receipt b")).toHaveText(["2 files, +1 −2", "1 file, +1 −1"]);
  await audit(app.page);

  await earlier.getByRole("link", { name: "Review" }).tap();
  await expect(app.changes).toContainText(/An earlier turn, .*: first/);
  await expect(link(app, "Last turn")).not.toHaveAttribute("aria-current", "true");
  await expect(headers(app)).toHaveText(["cart.js +1 −1", "draft.txt deleted −1"]);
  await expect(under(app, "Other turns")).toHaveText([/^second .* · 1 file, \+1 −1$/]);
  await audit(app.page);
  await expect(changed(app, "draft.txt")).toContainText("This file was deleted.");
  await expect(changed(app, "draft.txt").locator(".removed")).toHaveText("untracked");

  const files = shop.repository.files();
  await changed(app, "draft.txt").getByRole("link", { name: "Undo this file…" }).tap();
  await expect(under(app, "Will change")).toHaveText(["draft.txt comes back"]);
  await app.button("Undo 1 file").tap();
  await expect(app.reply).toHaveValue('I undid changes from your turn for "first". These files are as before again: draft.txt.');
  await expect(app.changes).toContainText("Partly undone.");
  expect(shop.repository.files()).toEqual({ ...files, "draft.txt": expect.stringMatching(/ untracked\n$/) });
});

test("going back to before an earlier turn undoes the later turns too, and is redone", async ({ app, shop }) => {
  await shop.turn("first", { "cart.js": "two\n" });
  const before = shop.repository.files();
  await shop.turn("second", { "cart.js": "three\n", "new.js": "new\n" });
  await shop.turn("third", { "cart.js": "four\n", "tax.js": null });
  const after = shop.repository.files();
  await app.tab("Changes").tap();
  await expect(under(app, "Other turns")).toHaveText([/^second/, /^first/]);
  await expect(link(app, "Go back to before this turn…")).toBeHidden();
  await app.changes.getByText("Other turns").tap();
  await link(app, /^second/).tap();
  await link(app, "Go back to before this turn…").tap();
  await expect(app.changes).toContainText("Undo 2 turns?");
  await expect(under(app, "Will change")).toHaveText(["cart.js goes back to how it was before", "new.js is deleted", "tax.js comes back"]);
  expect(shop.repository.files()).toEqual(after);
  await app.button("Undo 3 files").tap();
  await expect(app.reply).toHaveValue(/^I undid changes from your last 2 turns/);
  expect(shop.repository.files()).toEqual(before);

  await link(app, "Redo this and the later turns…").tap();
  await app.button("Redo 3 files").tap();
  await expect(app.reply).toHaveValue(/I restored changes from your last 2 turns/);
  expect(shop.repository.files()).toEqual(after);
});

test("a file that has changed since is named and left alone, also if it changes after the preview", async ({ app, shop }) => {
  await shop.turn("first", { "cart.js": "two\n", "tax.js": "two\n" });
  await previewUndo(app);
  await tapSlowly(app, "Undo 2 files", () => shop.edit({ "tax.js": "mine\n" }));
  await expect(app.notice).toContainText("changed since you looked");
  expect(shop.repository.run("cat cart.js tax.js")).toBe("two\nmine");

  await expect(under(app, "Left alone")).toHaveText(["tax.js changed since"]);
  await audit(app.page);
  await app.button("Undo 1 file").tap();
  await expect(app.reply).toHaveValue("I undid changes from your last turn. These files are as before again: cart.js. Left as they were: tax.js.");
  expect(shop.repository.run("cat cart.js tax.js")).toBe("one\nmine");
  await expect(app.changes).toContainText("Partly undone.");
});

test("an undo is refused while the agent works", async ({ app, shop }) => {
  await shop.turn("first", { "cart.js": "two\n" });
  await previewUndo(app);
  await tapSlowly(app, "Undo 1 file", () => shop.begin("second"));
  await expect(app.notice).toContainText("is working in this checkout");
  await expect(app.changes).toContainText("in shop is working in this checkout; stop it or wait for it.");
  await expect(app.button("Undo 1 file")).toBeHidden();
  await expect(app.pane.locator(".compose textarea")).toHaveValue("");
  expect(shop.repository.run("cat cart.js")).toBe("two");

  await shop.end();
  await app.button("Undo 1 file").tap();
  await expect(app.reply).toHaveValue(/^I undid changes from your turn for "first"/);
  expect(shop.repository.run("cat cart.js")).toBe("one");
});

test("a second tap, Back and reload do no harm", async ({ app, page, shop }) => {
  const before = shop.repository.files();
  await shop.turn("first", { "cart.js": "two\n", "new.js": "new\n" });
  await receipt(app).getByRole("link", { name: "Review" }).tap();
  await link(app, "Undo…").tap();
  await expect(app.button("Undo 2 files")).toBeVisible();
  const preview = page.url();
  await app.button("Undo 2 files").dblclick();
  const message = "I undid changes from your last turn. These files are as before again: cart.js and new.js.";
  await expect(app.changes).toContainText("Undone.");
  await expect(app.pane).toContainText("A line that tells the agent is in the reply box.");
  await expect(app.reply).toHaveValue(message);

  await page.goBack();
  await expect(link(app, "Redo…")).toBeVisible();
  await page.reload();
  await app.isLive();
  await expect(link(app, "Redo…")).toBeVisible();
  await expect(link(app, "Undo…")).toBeHidden();
  await page.goto(preview);
  await app.isLive();
  await expect(under(app, "Already undone")).toHaveText(["cart.js", "new.js"]);
  await expect(app.button(/^Undo/)).toBeHidden();
  await expect(app.reply).toHaveValue(message);
  expect(shop.repository.files()).toEqual(before);
  await app.tab("Conversation").tap();
  await expect(receipt(app).locator("b")).toHaveText("2 files, +2 −1 · undone");
});

test("tests that passed are not run since, once a file has changed", async ({ app, shop }) => {
  await shop.begin("first");
  shop.edit({ "cart.js": "two\n" });
  await shop.end([line.call("1", "Bash", { command: "npm test" }), line.result("1", "")]);
  await expect(receipt(app).locator("b")).toHaveText("1 file, +1 −1 · tests passed");
  shop.edit({ "tax.js": "mine\n" });
  // The slower a snapshot is, the longer the server waits before it looks again.
  await expect(receipt(app).locator("b")).toHaveText("1 file, +1 −1 · tests not run since", { timeout: 70_000 });
  await expect(receipt(app).getByRole("listitem")).toHaveText(["cart.js +1 −1", "npm test not run since"]);
});

test("a commit starts from every file and the task, and marks the last turn's files", async ({ app, shop }) => {
  await shop.turn("first", { "tax.js": "two\n" });
  await shop.turn("second", { "cart.js": "two\n", "new.js": "new\n" });
  await app.tab("Changes").tap();
  await link(app, /^Commit \d+ uncommitted files$/).tap();
  const [all, ticked] = [app.changes.getByRole("checkbox", { name: "Select all" }), app.changes.locator("label:has([name=files]:checked) bdi")];
  const everyFile = ["cart.js", "tax.js", "draft.txt", "new.js"];
  await expect(ticked).toHaveText(everyFile);
  await expect(app.changes.locator("label", { hasText: "Last turn" }).locator("bdi")).toHaveText(["cart.js", "new.js"]);
  await expect(app.pane.getByLabel("Commit message")).toHaveValue("Fix the totals");
  await audit(app.page);

  await app.changes.getByRole("checkbox", { name: "tax.js" }).uncheck();
  await expect(all).not.toBeChecked();
  await all.check();
  await expect(ticked).toHaveText(everyFile);
  await all.uncheck();
  await expect(ticked).toHaveCount(0);
  await app.changes.getByRole("checkbox", { name: "new.js" }).check();
  await app.button("Commit").tap();
  await expect.poll(() => shop.repository.run("git show --format=%s --name-only")).toBe("Fix the totals\n\nnew.js");
});
