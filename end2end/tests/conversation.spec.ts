import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { Puppet, claude } from "../support/puppet.ts";
import { Talker, line } from "../support/talker.ts";
import { expect, test } from "../support/test.ts";

const HOSTILE = `<img src=x onerror="document.title='owned'"><script>document.title='owned'</script>`;

test("a conversation is live, shows a pending command whole, and starts afresh after /clear @both", async ({ app, desk }) => {
  const talker = await Talker.start(desk, [line.user("tidy up"), line.answer("I will **tidy**.")]);
  await app.open(talker.puppet.pane.page);
  await expect(app.conversation.locator("strong")).toHaveText("tidy");
  await expect(app.output).toBeHidden();

  talker.write([], claude.working());
  await expect(app.conversation).toContainText("Claude is working");
  const command = Array.from({ length: 40 }, (_, number) => `touch file_${number}`).join("\n");
  talker.write([line.call("a", "Bash", { command })], claude.asksToRun("touch file_39", { hidden: 39 }));
  await expect(app.conversation.locator("details[open] pre")).toHaveText(command);
  await expect(app.button("Yes")).toBeInViewport();

  talker.write([line.result("a", "all touched"), line.answer("Finished.")]);
  await expect(app.conversation.getByText("Finished.")).toBeInViewport();
  await expect(app.conversation.getByText("all touched")).toBeHidden();
  await app.conversation.locator("summary").click();
  await expect(app.conversation.getByText("all touched")).toBeVisible();
  await expect(app.conversation.locator("summary")).toBeInViewport();

  talker.begin();
  talker.write([line.user("something else")]);
  await expect(app.conversation).toContainText("something else");
  await expect(app.conversation).not.toContainText("tidy");
});

test("older turns load on scroll, and the reader's place holds", async ({ app, desk }) => {
  const talker = await Talker.start(desk, Array.from({ length: 100 }, (_, number) => line.user(`turn ${number}`)));
  await app.open(talker.puppet.pane.page);
  const turn = (number: number) => app.conversation.getByText(`turn ${number}`, { exact: true });
  await expect(turn(99)).toBeInViewport();
  await expect(turn(59)).toHaveCount(0);
  for (const top of [60, 20]) {
    await app.conversation.evaluate((scroller) => scroller.scrollTo(0, 0));
    await expect(turn(top - 1)).toHaveCount(1);
    await expect(turn(top)).toBeInViewport();
  }
  talker.write([line.user("turn 100")]);
  await expect(app.conversation.locator(".said")).toHaveCount(101);
  await expect(turn(20)).toBeInViewport();
  await app.button("Latest").click();
  await expect(turn(100)).toBeInViewport();
});

test("a still pane's conversation is not asked for", async ({ app, desk, page }) => {
  const talker = await Talker.start(desk, [line.user("hello")]);
  await app.open(talker.puppet.pane.page);
  const staysQuiet = () => page.waitForRequest("**/fn/*", { timeout: 5000 }).then(() => false, () => true);
  await expect.poll(staysQuiet, { intervals: [0], timeout: 30_000 }).toBe(true);
});

test("a tap copies a message's Markdown, or a code block", async ({ app, context, desk, page }) => {
  await context.grantPermissions(["clipboard-read"]);
  const answer = 'Run *this*:\n\n```sh\necho "a < b"\n```';
  await app.open((await Talker.start(desk, [line.answer(answer)])).puppet.pane.page);
  for (const [button, text] of [["Copy code", 'echo "a < b"'], ["Copy message", answer]] as const) {
    await app.button(button).tap();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(text);
  }
});

test("hostile Markdown, file names and diffs stay text, and nothing is wider than the phone", async ({ app, desk, page }) => {
  const wide = "w".repeat(300);
  const answer = `${HOSTILE}\n\n![pixel](http://127.0.0.1:1/a.png) [run](javascript:alert(1)) ${wide}\n\n|a|b|\n|-|-|\n|${wide}|c|`;
  const talker = await Talker.start(desk, [line.user(HOSTILE), line.call("a", HOSTILE, { query: HOSTILE }), line.result("a", HOSTILE), line.answer(answer)], { directory: "shop" });
  const name = `"><img src=x onerror=alert(1)>.js`;
  execSync("git init -q", { cwd: join(desk.folder, "shop") });
  writeFileSync(join(desk.folder, "shop", name), `${HOSTILE}\n${wide}\n`);
  await app.open(talker.puppet.pane.page);
  const isText = async (region: typeof app.pane): Promise<void> => {
    await expect(region).toContainText(HOSTILE);
    await expect(region.locator("img, script, a[href^=javascript]")).toHaveCount(0);
    expect(await region.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
  };
  await isText(app.conversation);
  await app.tab("Changes").tap();
  await app.changes.getByRole("link", { name }).tap();
  await isText(app.changes);
  await expect(page).not.toHaveTitle("owned");
});

test("changes follow the repository, from file to file and back", async ({ app, desk }) => {
  const talker = await Talker.start(desk, [], { directory: "shop" });
  const run = (script: string) => execSync(script, { cwd: join(desk.folder, "shop") });
  run("git init -q && git checkout -qb topic && echo one > a.js && git add . && git -c user.name=t -c user.email=t@t commit -qm first");
  await app.open(talker.puppet.pane.page);
  await expect(app.conversation).toContainText("No messages yet");
  await app.tab("Changes").tap();
  await expect(app.changes).toContainText(/topic.*Nothing has changed/);
  run("echo two > a.js && echo three > b.js");
  talker.write([]);
  await app.changes.getByRole("link", { name: "a.js +1 −1" }).tap();
  await expect(app.changes.locator(".removed")).toHaveText("one");
  await app.changes.getByRole("link", { name: "Next file", exact: true }).tap();
  await expect(app.changes.locator(".added")).toHaveText("three");
  await app.changes.getByRole("link", { name: "All changed files" }).tap();
  await expect(app.changes).toContainText("Untracked · 1");
});

test("without a certain transcript the terminal is shown, with the reason", async ({ app, desk }) => {
  await Talker.start(desk, [line.user("another agent's")]);
  await app.open((await Puppet.start(desk, "other", claude.done(["⏺ On screen"]))).pane.page);
  await expect(app.output).toContainText("On screen");
  await expect(app.pane).toContainText("CLAUDE_CONFIG_DIR");
  await expect(app.pane).not.toContainText("another agent's");
});
