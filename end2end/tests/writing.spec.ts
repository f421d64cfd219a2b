// Send later, completions and reading aloud.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { claude } from "../support/puppet.ts";
import { Talker, line } from "../support/talker.ts";
import { expect, test } from "../support/test.ts";

test.use({ timezoneId: "Asia/Kolkata", locale: "en-GB", expectedErrors: /status of 400/ });

const inKolkata = (time: number): string => new Date(time + 330 * 60_000).toISOString().slice(0, 16);

test("a reply is scheduled for a time in the phone's zone, shows on the card, and is cancelled", async ({ app, desk, page }) => {
  const { puppet } = await Talker.start(desk, [line.user("fix the cart")]);
  await app.open(puppet.pane.page);
  await expect(app.button("Send later")).toBeHidden();
  await app.reply.fill("then <b>run</b> the tests");
  await app.button("Send later").tap();
  await expect(app.button("When this turn ends")).toBeHidden();

  await page.getByLabel("Time").fill("2020-01-01T10:00");
  await app.button("Schedule").tap();
  await expect(app.notice).toContainText("that time has passed");
  await expect(app.reply).toHaveValue("then <b>run</b> the tests");

  const chosen = inKolkata(Date.now() + 3 * 3600_000);
  await app.button("Send later").tap();
  await expect(page.getByLabel("Time")).not.toHaveValue("2020-01-01T10:00");
  await page.getByLabel("Time").fill(chosen);
  await app.button("Schedule").tap();
  await expect(app.reply).toHaveValue("");
  const row = { name: "Scheduled reply" };
  await expect(app.pane.getByRole("group", row)).toContainText(new RegExp(`Sends.* at 0?${chosen.slice(11).replace(/^0/, "")}then <b>run</b>`));
  const at = await app.pane.getByRole("group", row).locator("time").getAttribute("datetime");
  expect(inKolkata(Date.parse(at ?? ""))).toBe(chosen);

  await page.goto(desk.url);
  await app.isLive();
  await page.locator("article").getByRole("button", { name: "Cancel" }).tap();
  await expect(page.getByRole("group", row)).toHaveCount(0);
  expect(puppet.keys()).toBe("");
});

test("a reply whose pane has closed stays on the dashboard until it is dismissed", async ({ app, desk, page }) => {
  const talker = await Talker.start(desk, [line.user("fix the cart")]);
  await desk.shell("other");
  talker.write([], claude.working());
  await app.open(talker.puppet.pane.page);
  await expect(app.pane).toHaveAttribute("data-status", "running");
  await app.reply.fill("then commit");
  await app.button("Send later").tap();
  await app.button("When this turn ends").tap();
  await expect(app.pane).toContainText("Sends when the turn ends");

  await page.goto(desk.url);
  await app.isLive();
  desk.tmux("kill-session", "-t", "shop");
  const row = page.getByRole("group", { name: "Scheduled reply" });
  await expect(row).toContainText(/To shop.*Not sent: its pane had closed.*then commit/);
  await row.getByRole("button", { name: "Dismiss" }).tap();
  await expect(row).toBeHidden();
});

test("commands and files are completed in the box, and nothing is typed in the pane @both", async ({ app, desk, page }) => {
  const shop = join(desk.folder, "shop");
  for (const folder of [".claude/commands", "src"]) mkdirSync(join(shop, folder), { recursive: true });
  writeFileSync(join(shop, ".claude/commands/release.md"), "---\ndescription: Cut a <b>release</b>\n---\n");
  for (const file of ["cart.js", "cart.test.js"]) writeFileSync(join(shop, "src", file), "");
  execFileSync("git", ["init", "-q", shop]);
  const { puppet } = await Talker.start(desk, [line.user("hello")], { directory: "shop" });
  await app.open(puppet.pane.page);

  await app.reply.pressSequentially("/rel");
  await page.getByRole("option", { name: "/release Cut a <b>release</b>" }).click();
  await expect(app.reply).toHaveValue("/release ");
  await expect(app.reply).toBeFocused();
  await page.keyboard.type("继 @cart");
  await expect(page.getByRole("option")).toHaveText(["@src/cart.js", "@src/cart.test.js"]);
  for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
  await expect(app.reply).toHaveValue("/release 继 @src/cart.test.js ");
  await page.keyboard.type("@c");
  await expect(page.getByRole("listbox")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("listbox")).toBeHidden();
  await expect(app.reply).toBeFocused();

  // The list that was tapped has left the page. The tap guard's timer must have outlived the list.
  await app.button("Send later").click();
  await app.button(/^In 2 hours/).click();
  await expect(app.pane.getByRole("group", { name: "Scheduled reply" })).toContainText("/release 继");
  expect(puppet.keys()).toBe("");
});

test("an answer is read aloud without its code, until it is stopped or the page is left", async ({ app, desk, page }) => {
  // A browser without a desktop has no voices, so this one only queues what it is given.
  await page.addInitScript(() => {
    const queue: string[] = [];
    const value = { queue, speak: (element: SpeechSynthesisUtterance) => queue.push(element.text), cancel: () => queue.splice(0) };
    Object.defineProperty(window, "speechSynthesis", { value });
  });
  const queued = () => page.evaluate(() => (speechSynthesis as unknown as { queue: string[] }).queue);
  const { puppet } = await Talker.start(desk, [line.user("fix it"), line.answer("It is **fixed**.\n\n```js\nlet a;\n```\n\n- Tests pass")]);
  await app.open(puppet.pane.page);
  const button = app.button("Read aloud");
  await app.conversation.getByText("fixed").tap();
  await button.tap();
  await expect(button).toHaveAttribute("aria-pressed", "true");
  expect(await queued()).toEqual(["It is fixed.", "Code block.", "Tests pass"]);
  await button.tap();
  await expect(button).toHaveAttribute("aria-pressed", "false");
  expect(await queued()).toEqual([]);
  await button.tap();
  await app.pane.locator('a[href="/"]').first().tap();
  await expect.poll(queued).toEqual([]);
});
