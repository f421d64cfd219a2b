// A tap does what was under the finger when the person decided, and a key goes to the field that they meant.
import { execSync } from "node:child_process";

import type { Desk, Pane } from "../support/desk.ts";
import { buttonAt, freezeTime, ready, tap } from "../support/finger.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { Talker, line } from "../support/talker.ts";
import { App, NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

const ACTION = "**/fn/send_reply";

const sessions = (desk: Desk): string => desk.tmux("list-sessions", "-F#S");

/** A pane that writes what it is sent to the file `got`. */
async function recorder(desk: Desk): Promise<Pane> {
  const pane = await desk.shell("work", "cat >got");
  await expect.poll(() => pane.format("#{pane_current_command}")).toBe("cat");
  return pane;
}

test("with the focus left in the reply box, the first tap on No denies, and nothing moves", async ({ app, desk, page }) => {
  const talker = await Talker.start(desk, [line.user("tidy up")], { directory: "shop" });
  execSync("git init -q && git -c user.name=t -c user.email=t@t commit -q --allow-empty -m first", { cwd: `${desk.folder}/shop` });
  await app.open(talker.puppet.pane.page);
  await app.reply.fill("and then");
  talker.write([line.call("a", "Bash", { command: "rm -rf build" })], claude.asksToRun("rm -rf build"));
  await expect(app.conversation.locator(".call[data-status=waiting]")).toBeVisible();
  await expect(app.pane.locator(".chip").first()).toBeAttached();
  const [no, tab] = [await ready(app.button("No")), await ready(app.tab("Terminal"))];
  await expect(app.reply).toBeFocused();

  await tap(page, no);
  await expect.poll(() => talker.puppet.keys()).not.toBe("");
  expect([await buttonAt(page, no), await ready(app.tab("Terminal"))]).toEqual(["No", tab]);
  await tap(page, no);
  talker.write([], claude.working());
  await expect(app.button("No")).toBeHidden();
  expect(talker.puppet.keys()).not.toMatch(/[12]/);
});

test("a double tap on Kill tmux session leaves the confirmation waiting", async ({ app, desk, page }) => {
  await desk.shell("kept");
  await app.open((await desk.shell("old")).page);
  await app.button("Pane menu").tap();
  await app.button("Kill tmux session").tap();
  const kill = await ready(page.getByRole("dialog").getByRole("button", { name: "Kill tmux session" }));
  await app.button("Cancel").tap();
  const opener = await ready(app.button("Kill tmux session"));

  // On a screen of another height, the confirmation comes up where the menu's button is.
  const thaw = await freezeTime(page);
  await tap(page, opener);
  await expect(page.getByRole("dialog")).toBeVisible();
  expect(await buttonAt(page, kill)).toBe("Kill tmux session");
  await tap(page, kill);
  await thaw();
  await expect(page.getByRole("dialog").locator("[aria-busy]")).toHaveCount(0);
  expect(sessions(desk)).toBe("kept\nold");

  await tap(page, kill);
  await expect.poll(() => sessions(desk)).toBe("kept");
});

test("a double tap that closes a sheet does not press what it covered", async ({ app, desk, page }) => {
  const puppet = await Puppet.start(desk, "editor", () => ["text"], { agent: "vim" });
  await app.open(puppet.pane.page);
  const [enter, down] = [await ready(app.button("Enter")), await ready(app.button("Down"))];
  await app.button("Pane menu").tap();
  await ready(app.button("Kill pane"));
  const thaw = await freezeTime(page);
  await page.keyboard.press("Escape");
  await tap(page, enter);
  await thaw();
  await tap(page, down);
  await puppet.gets("\x1b[B");
  expect(puppet.keys()).toBe("\x1b[B");
});

test("a password that is typed on from the reply box goes in the masked field @desktop", async ({ app, desk, page }) => {
  const other = await desk.shell("other", "read -p 'Continue? [y/N] ' answer; echo $answer >other");
  const pane = await desk.shell("work");
  desk.install("login", "read -sp 'Password: ' answer; echo $answer >got");
  await app.open(pane.page);
  await expect(page.getByRole("button", { name: "1 Waiting" })).toBeVisible();
  await app.reply.click();
  await page.keyboard.type(`${desk.folder}/bin/login\n`);
  await ready(app.pane.getByRole("group", { name: "Prompt" }).getByRole("button"));
  await page.keyboard.type("hunter2\n");
  await expect.poll(() => desk.read("got")).toBe("hunter2\n");
  await expect(page).toHaveURL(desk.url + pane.page);
  expect(other.screen()).toMatch(/\[y\/N\]$/);
});

test("no part of a password is left in the reply box, before its prompt or after it @desktop", async ({ app, desk, page }) => {
  const pane = await desk.shell("work");
  desk.install("login", "until [ -e go ]; do sleep 0.05; done; read -sp 'Password: ' answer");
  await app.open(pane.page);
  await app.reply.click();
  await page.keyboard.type(`${desk.folder}/bin/login\n`);
  await expect(app.reply).toHaveValue("");
  await page.keyboard.type("hun");
  desk.read("go");
  await expect(app.pane.getByLabel("Password")).toHaveValue("hun");
  desk.tmux("send-keys", "-t", pane.id, "C-c");
  await expect(app.reply).toBeVisible();
  await page.evaluate(() => new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame)));
  await page.keyboard.type("ter2\n");
  await expect(app.reply).toHaveValue("");
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toMatch(/hun|ter2/);
  expect(pane.screen()).not.toContain("ter2");
});

test("keys that were meant for a field that has vanished are no shortcuts @desktop", async ({ app, desk, page }) => {
  await desk.shell("other", "read -p 'Continue? [y/N] '");
  const pane = await desk.shell("work");
  await app.open(pane.page);
  await app.reply.click();
  desk.tmux("kill-pane", "-t", pane.id);
  await expect(app.reply).toBeHidden();
  await page.keyboard.type("nr2");
  await expect(app.pane.getByText("This pane has closed.")).toBeVisible();
  await expect(page).toHaveURL(desk.url + pane.page);
  await page.keyboard.press("Escape");
  await page.keyboard.press("n");
  await expect(app.pane.getByRole("heading", { name: "other" })).toBeVisible();
});

test("a reply whose answer was lost is typed once, over a reload too", async ({ app, desk, page }) => {
  await app.open((await recorder(desk)).page);
  await page.route(ACTION, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await app.reply.fill("once");
  await tap(page, await ready(app.button("Send")));
  await expect(app.notice).toContainText("No answer from the server");
  await page.reload();
  await expect(app.reply).toHaveValue("once");
  await tap(page, await ready(app.button("Send")));
  await expect(app.reply).toHaveValue("");

  await app.reply.fill("end");
  await tap(page, await ready(app.button("Send")));
  await expect.poll(() => desk.read("got")).toBe("once\nend\n");
});

test("a reply that replaced a draft is not typed again once that draft has gone", async ({ app, desk, page }) => {
  const pane = await desk.shell("work");
  await app.open(pane.page);
  desk.tmux("send-keys", "-t", "work", "half");
  await page.route(ACTION, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await app.reply.fill("echo once >> got");
  await tap(page, await ready(app.button("Replace")));
  await expect(app.notice).toContainText("No answer from the server");
  await expect(app.button("Replace")).toHaveCount(0);
  await tap(page, await ready(app.button("Send")));
  await expect(app.reply).toHaveValue("");

  await app.reply.fill("echo end >> got");
  await tap(page, await ready(app.button("Send")));
  await expect.poll(() => desk.read("got")).toBe("once\nend\n");
});

test("a reply for later whose answer was lost is scheduled once", async ({ app, desk, page }) => {
  const { puppet } = await Talker.start(desk, [line.user("fix the cart")]);
  await app.open(puppet.pane.page);
  await page.route("**/fn/schedule_reply", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await app.reply.fill("then commit");
  const choose = async () => {
    await app.button("Send later").tap();
    await tap(page, await ready(page.getByRole("button", { name: /In 30 minutes/ })));
  };
  await choose();
  await expect(app.notice).toContainText("No answer from the server");
  await choose();
  await expect(app.reply).toHaveValue("");
  await page.reload();
  await expect(app.pane.getByRole("group", { name: "Scheduled reply" })).toHaveCount(1);
});

test("a sheet's buttons are dimmed in the first frame that shows them", async ({ app, desk, page }) => {
  const { puppet } = await Talker.start(desk, [line.user("fix the cart")]);
  await app.open(puppet.pane.page);
  await app.reply.fill("then commit");
  await app.button("Send later").tap();
  const choice = await page.getByRole("button", { name: /In 30 minutes/ }).elementHandle();
  await page.keyboard.press("Escape");
  await expect(page.locator("[aria-disabled]")).toHaveCount(0);
  const isDimmed = await choice!.evaluate(async (button) => {
    const sheet = button.closest<HTMLElement>("[popover]")!;
    // From within a frame, the next one can come before any task does.
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    sheet.showPopover();
    await new Promise(requestAnimationFrame);
    return button.hasAttribute("aria-disabled");
  });
  expect(isDimmed).toBe(true);
});

test("a session whose answer was lost is started once, over a reload too", async ({ app, desk, page }) => {
  await app.open();
  await page.goto(`${desk.url}/new?path=~&launcher=shell`);
  await app.isLive();
  await page.route("**/fn/start_session", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByLabel("First message").fill("echo hello");
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.notice).toContainText("No answer from the server");
  await page.reload();
  await expect(page.getByText("may have been started")).toBeVisible();
  await page.screenshot({ path: test.info().outputPath("unanswered.png") });
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.pane).toBeVisible();
  expect(sessions(desk).match(/^shell_/gm)).toHaveLength(1);
});

test("a page that is reloaded in mid-send warns that the reply may have gone", async ({ app, desk, page }) => {
  await app.open((await recorder(desk)).page);
  await page.route(ACTION, (route) => void route.fetch().catch(() => {}), { times: 1 });
  await app.reply.fill("once");
  await tap(page, await ready(app.button("Send")));
  await expect.poll(() => desk.read("got")).toBe("once\n");
  await page.reload();
  await expect(app.pane).toContainText("may have been sent already");

  // Words that are typed afresh are a new reply, even if they are the same.
  await app.reply.fill("");
  await app.reply.fill("once");
  await tap(page, await ready(app.button("Send")));
  await expect.poll(() => desk.read("got")).toBe("once\nonce\n");
});

test("a second tab does not keep a draft that was sent", async ({ app, context, desk, page }) => {
  const pane = await recorder(desk);
  await app.open(pane.page);
  await app.reply.fill("once");
  const second = new App(await context.newPage(), desk);
  await second.page.goto(desk.url + pane.page);
  await expect(second.reply).toHaveValue("once");
  await page.bringToFront();
  await tap(page, await ready(app.button("Send")));
  await expect(second.reply).toHaveValue("");
});

test("two taps on Up go two steps back, and the keys stay where they are", async ({ app, desk, page }) => {
  const pane = await desk.shell("work", "echo first");
  pane.run("echo second");
  await pane.shows(/^second\n\$$/m);
  await app.open(pane.page);
  const [up, enter] = [await ready(app.button("Up")), await ready(app.button("Enter"))];
  await tap(page, up);
  await expect(app.pane.locator("q")).toHaveText("echo second");
  expect([await buttonAt(page, up), await buttonAt(page, enter)]).toEqual(["Up", "Enter"]);
  await tap(page, up);
  await expect(app.pane.locator("q")).toHaveText("echo first");
});

test("no field that takes a command or a code is autocorrected", async ({ app, desk, page }) => {
  const pane = await desk.shell("work");
  await desk.shell("setup", "read -p 'Project name: '");
  await desk.start();
  await page.goto(desk.url);
  await expect(page.getByLabel("Pairing code or token")).toHaveAttribute("autocorrect", "off");
  await app.signIn("/");
  await expect(app.row("setup").getByRole("textbox")).toHaveAttribute("autocorrect", "off");
  await page.goto(desk.url + pane.page);
  await expect(app.reply).toHaveAttribute("autocorrect", "off");
  await page.goto(`${desk.url}/new?browse=~`);
  await expect(page.getByLabel("Folder", { exact: true })).toHaveAttribute("autocorrect", "off");
  await page.goto(`${desk.url}/new?path=~`);
  await expect(page.getByLabel("First message")).toHaveAttribute("autocorrect", "off");
});

test("Live keys refuses a paste of several lines, and takes one line", async ({ app, context, desk, page }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const puppet = await Puppet.start(desk, "editor", () => ["text"], { agent: "vim" });
  await app.open(puppet.pane.page);
  await app.pane.getByLabel("More keys").tap();
  await tap(page, await ready(app.button("Live keys")));
  const paste = async (text: string): Promise<void> => {
    await page.evaluate((text) => navigator.clipboard.writeText(text), text);
    // Ctrl-V would go to the pane.
    await page.keyboard.press(process.platform === "darwin" ? "Meta+v" : "Shift+Insert");
  };
  await paste("one\ntwo\nthree");
  await expect(app.notice).toContainText("nothing was typed");
  await paste("four");
  await expect.poll(() => puppet.keys()).toBe("four");
});

test("Kill 3 sessions tells the true outcome after a double tap on a slow link, and after Back", async ({ app, desk, page }) => {
  for (const name of ["one", "two", "three", "keep"]) desk.session(name, "sleep 600");
  await app.open();
  await page.getByRole("link", { name: "Tidy up sessions" }).tap();
  for (const name of ["one", "two", "three"]) await page.getByRole("checkbox", { name }).check();
  await tap(page, await ready(page.getByRole("button", { name: "Kill selected" })));
  const kill = await ready(page.getByRole("button", { name: "Kill 3 sessions" }));

  // The first request arrives, and its answer is held up until the second tap has come.
  let [posts, release] = [0, (): void => {}];
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.context().route(/tidy|kill/, async (route) => {
    if (route.request().method() !== "POST" || posts++) return route.continue();
    const response = await route.fetch({ maxRedirects: 0 });
    await released;
    await route.fulfill({ response }).catch(() => {});
  });
  await tap(page, kill);
  await expect.poll(() => sessions(desk)).toBe("keep");
  await tap(page, kill);
  release();
  await expect(page).toHaveURL(`${desk.url}/`);
  await expect(app.notice).toBeHidden();

  await page.goBack();
  await expect(page.getByText("Those sessions have ended")).toBeVisible();
  await expect(app.notice).toBeHidden();
});

test("a reply that the program did not take stays in the box, and the keys are offered", async ({ app, desk, page }) => {
  const { puppet } = await Talker.start(desk, [line.user("hello")]);
  await app.open(puppet.pane.page);
  await expect(app.conversation).toContainText("hello");
  await expect(app.button("Enter")).toBeHidden();
  await app.reply.fill("No, do not run that");
  await tap(page, await ready(app.button("Send")));
  await expect(app.notice).toBeVisible();
  await expect(app.button("Enter")).toBeVisible();
  await expect(app.reply).toHaveValue("No, do not run that");
});
