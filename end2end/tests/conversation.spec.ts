import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { audit } from "../support/audit.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { changed, headers } from "../support/repository.ts";
import { PNG, Talker, line } from "../support/talker.ts";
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
  await app.conversation.locator(".call summary").click();
  await expect(app.conversation.getByText("all touched")).toBeVisible();
  await expect(app.conversation.locator(".call summary")).toBeInViewport();

  talker.begin();
  talker.write([line.user("something else")]);
  await expect(app.conversation).toContainText("something else");
  await expect(app.conversation).not.toContainText("tidy");
});

test("a run of calls folds into one line, stays open once opened, and leaves out a failed or waiting call", async ({ app, desk, page }) => {
  let count = 0;
  const did = (name: string, input: object) => [line.call(`${++count}`, name, input), line.result(`${count}`, "fine")];
  const read = (file_path: string) => did("Read", { file_path });
  const talker = await Talker.start(desk, [line.user("fix it"), ...read("a.js")]);
  await app.open(talker.puppet.pane.page);
  await app.conversation.locator(".call summary").tap();
  talker.write([...read("b.js"), ...read("a.js"), ...did("Edit", { file_path: "a.js", old_string: "a", new_string: "b\nc" })]);
  const [first, second] = [0, 1].map((index) => app.conversation.locator(".run > summary").nth(index));
  await expect(first).toHaveText("Read 2 files, edited 1 +2 −1");
  await expect(app.conversation.getByText("fine").first()).toBeVisible();
  await first.tap();

  const failed = [line.call("x", "Bash", { command: "make" }), line.failure("x", "no rule")];
  talker.write([...did("Bash", { command: "ls" }), ...failed, ...did("Grep", { pattern: "a" }), ...did("Bash", { command: "pwd" })]);
  await expect(first).toHaveText("Read 2 files, edited 1, ran 1 command +2 −1");
  await expect(app.conversation.locator(".call:visible > summary")).toHaveText([/^Bash make\s*Failed$/]);
  await expect(app.conversation.getByText("no rule")).toBeVisible();
  await second.tap();
  talker.write([...did("Bash", { command: "id" }), line.call("y", "Bash", { command: "rm -rf build" })], claude.asksToRun("rm -rf build"));
  await expect(app.conversation.locator(".call:visible > summary")).toHaveText([/make/, "Grep a", "Bash pwd", "Bash id", /^Bash\s*Waiting$/]);
  await expect(app.pane.getByText("rm -rf build").filter({ visible: true })).toHaveCount(1);
  await audit(page);
});

test("attached and returned images have thumbnails, which a tap enlarges", async ({ app, desk, page }) => {
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PNG.toString("base64") } };
  const said = (content: object[]) => ({ type: "user", message: { content } });
  const shot = [line.call("a", "screenshot", {}), said([{ type: "tool_result", tool_use_id: "a", content: [image] }])];
  await app.open((await Talker.start(desk, [said([{ type: "text", text: "like this" }, image]), ...shot])).puppet.pane.page);
  const images = app.conversation.getByRole("img", { name: "Image 1" });
  await expect(images).toHaveCount(2);
  for (const one of await images.all()) await expect(one).toHaveJSProperty("naturalWidth", 8);
  await audit(page);
  await images.first().tap();
  await expect(images.first()).toHaveJSProperty("offsetHeight", 128);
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
  await expect(app.button("Copy message")).toHaveCSS("opacity", "0");
  await app.conversation.getByText("this").tap();
  await expect(app.button("Copy message")).toHaveCSS("opacity", "1");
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
  await expect(changed(app, name)).toBeVisible();
  await isText(app.changes);
  await expect(page).not.toHaveTitle("owned");
});

test("changes follow the repository", async ({ app, desk }) => {
  const talker = await Talker.start(desk, [], { directory: "shop" });
  const run = (script: string) => execSync(script, { cwd: join(desk.folder, "shop") });
  run("git init -q && git checkout -qb topic && echo one > a.js && git add . && git -c user.name=t -c user.email=t@t commit -qm first");
  await app.open(talker.puppet.pane.page);
  await expect(app.conversation).toContainText("No messages yet");
  await app.tab("Changes").tap();
  await expect(app.changes).toContainText(/topic.*Nothing has changed/);
  run("echo two > a.js && echo three > b.js");
  talker.write([]);
  await expect(headers(app)).toHaveText(["a.js +1 −1", "b.js new · untracked"]);
  await expect(changed(app, "a.js").locator(".removed")).toHaveText("one");
  await expect(changed(app, "b.js").locator(".added")).toHaveText("three");
});

test("without a certain transcript the terminal is shown, with the reason", async ({ app, desk }) => {
  await Talker.start(desk, [line.user("another agent's")]);
  await app.open((await Puppet.start(desk, "other", claude.done(["⏺ On screen"]))).pane.page);
  await expect(app.output).toContainText("On screen");
  await expect(app.pane).toContainText("CLAUDE_CONFIG_DIR");
  await expect(app.pane).not.toContainText("another agent's");
});
