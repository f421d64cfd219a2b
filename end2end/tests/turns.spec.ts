import { audit } from "../support/audit.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { stageAgents } from "../support/stage.ts";
import { Talker, line } from "../support/talker.ts";
import { expect, test } from "../support/test.ts";

test("cards say what each agent did, and one link steps through the unread ones", async ({ app, desk, page }) => {
  await stageAgents(desk);
  await app.open();
  const card = (task: string) => page.locator("article").filter({ hasText: task });
  await expect(card("Add coupon codes")).toContainText(/Unread.*Done in 1m 3\ds.*shop.*coupons.*Coupons now apply.*3 files, \+40 −12 \(partial\) · tests passed/s);
  await expect(card("Express 5")).toContainText("1 file, +12 −17 (partial) · tests failed · 1 edit failed");
  await expect(card("Dark mode")).toContainText("Editing Header.tsx");
  await expect(page.locator(".panes")).not.toContainText("d3d3151e");
  await audit(page);

  await page.getByRole("link", { name: "3 unread" }).tap();
  await expect(app.pane.getByRole("region", { name: "Last turn" })).toContainText(/coupon\.ts\s*\+31 −0.*npm test\s*passed/s);
  await audit(page);
  // The server looks a few times a second at what is being viewed, and a test can be quicker than that.
  const unread = async () => (await desk.snapshot()).split('"unread":true').length - 1;
  for (const left of [2, 1]) {
    await app.pane.getByRole("link", { name: `${left} unread` }).tap();
    await expect.poll(unread).toBe(left - 1);
  }
  await expect(app.conversation).toContainText("201 queries");
  await page.getByRole("link", { name: "All panes" }).tap();
  await expect(page.getByText("Unread").filter({ visible: true })).toHaveCount(0);

  await page.getByRole("button", { name: "By repository" }).tap();
  await expect(page.locator("h2.group")).toHaveText(["api", "shop", "site"]);
});

test("each turn keeps its receipt when the next one starts, also after a reload", async ({ app, desk, page }) => {
  const edit = line.call("1", "Write", { file_path: "<b>cart.js", content: "a\nb" });
  const talker = await Talker.start(desk, [line.user("fix the cart"), edit, line.result("1", ""), line.answer("Fixed."), line.end()]);
  await app.open(talker.puppet.pane.page);
  await expect(app.pane.getByRole("region", { name: "Last turn" })).toContainText("1 file, +2 −0 (partial)");

  talker.write([line.user("test it"), line.call("2", "Bash", { command: "npm test" }), line.failure("2", "1 failing"), line.answer("One fails."), line.end()]);
  const inOrder = app.conversation.locator(".receipt, .user .prose");
  const expected = ["fix the cart", /^1 file, \+2 −0 \(partial\).*\ds\s*<b>cart\.js\s*\+2 −0\s*From the transcript, [^.]*\.$/s, "test it", /^tests failed.*npm test/s];
  await expect(inOrder).toHaveText(expected);
  talker.write([line.user("thanks"), line.answer("Welcome."), line.end(), line.user("bye")]);
  await expect(inOrder).toHaveText([...expected, "thanks", "bye"]);
  await page.reload();
  await expect(inOrder).toHaveText([...expected, "thanks", "bye"]);
  await audit(page);
});

test("two agents with one task in one place can be told apart, also on their pages", async ({ app, desk, page }) => {
  const lines = [line.title("Fix the totals of the cart when a discount applies"), line.user("go")];
  const first = await Talker.start(desk, lines, { session: "cc_shop_d3d3151e", directory: "shop" });
  await Talker.start(desk, lines, { session: "cc_shop_d3d3151e_2", directory: "shop" });
  await app.open();
  await expect(page.locator(".row .task")).toHaveCount(2);
  expect((await page.locator(".row .window").allTextContents()).sort()).toEqual(["#0", "#1"]);
  await page.goto(desk.url + first.puppet.pane.page);
  await expect(app.pane.locator(".pane-header .window")).toBeInViewport({ ratio: 1 });
});

test("search finds all that a card shows, and its filter outlasts a reload and Back", async ({ app, desk, page }) => {
  await Puppet.start(desk, "asker", claude.asksToRun("ls"));
  await Talker.start(desk, [line.title("Coupons"), line.user("add vouchers")]);
  await app.open();
  const search = page.getByRole("searchbox");
  for (const [words, found] of [["waiting", "asker"], ["ask again", "asker"], ["coupons", "shop"], ["vouchers", "shop"]]) {
    await search.fill(words);
    await expect(page.locator("article .session")).toHaveText([found]);
  }
  await expect(page).toHaveURL(/q=vouchers/);
  await page.getByRole("link", { name: "Coupons" }).tap();
  await page.reload();
  await app.isLive();
  await page.goBack();
  await expect(search).toHaveValue("vouchers");
  await expect(page.locator("article")).toHaveCount(1);
});

test("a pane that has closed has no status", async ({ app, desk }) => {
  desk.session("other", "sleep 600");
  const { pane } = await Puppet.start(desk, "asker", claude.asksToRun("ls"));
  await app.open(pane.page);
  await expect(app.pane).toContainText("Waiting");
  desk.tmux("kill-pane", "-t", pane.id);
  await expect(app.pane).toContainText("This pane has closed");
  await expect(app.pane).not.toContainText("Waiting");
});
