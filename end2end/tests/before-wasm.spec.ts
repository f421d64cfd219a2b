import { Talker, line } from "../support/talker.ts";
import { expect, test } from "../support/test.ts";

test.describe("with no script", () => {
  test.use({ javaScriptEnabled: false });

  test("the first view is whole, and replies, keys and prompts work @both", async ({ app, desk, page }) => {
    const pane = await desk.shell("work", "seq 100; read -p 'Continue? [y/N] ' answer; echo $answer >got; cat >>got");
    await pane.shows(/^Continue/m);
    await desk.start();
    await app.signIn("/");
    const yes = app.row("work").getByRole("button", { name: /^y/i });
    await expect.poll(() => page.goto(desk.url).then(() => yes.count())).toBe(1);
    await yes.click();
    await expect.poll(() => pane.format("#{pane_current_command}")).toBe("cat");

    await page.goto(desk.url + pane.page);
    await expect(app.output.getByText("100", { exact: true })).toBeInViewport();
    await app.reply.fill("继续\nsecond");
    await app.button("Send").click();
    await expect.poll(() => desk.read("got")).toBe("y\n继续\nsecond\n");
    await expect(app.reply).toHaveValue("");

    await app.button("Ctrl-C").click();
    await expect.poll(() => pane.format("#{pane_current_command}")).toBe("bash");
    await expect(page).toHaveURL(desk.url + pane.page);
  });

  test("a refused reply comes back with its text", async ({ app, desk }) => {
    const pane = await desk.shell("work", "echo started-$((1)); sleep 600");
    await expect.poll(() => pane.format("#{pane_current_command}")).toBe("sleep");
    await desk.start();
    await app.signIn(pane.page);
    const text = "\n</textarea><b>&amp; more";
    await app.reply.fill(text);
    pane.press("C-c");
    await expect.poll(() => pane.format("#{pane_current_command}")).toBe("bash");

    await app.button("Send").click();
    await expect(app.notice).toBeVisible();
    await expect(app.reply).toHaveValue(text);
    expect(pane.screen()).not.toContain("textarea");
  });

  test("the counts filter the list", async ({ app, desk, page }) => {
    await desk.shell("idle");
    const busy = await desk.shell("busy", "sleep 600");
    await expect.poll(() => busy.format("#{pane_current_command}")).toBe("sleep");
    await desk.start();
    await app.signIn("/");
    await page.getByRole("button", { name: "1 Running" }).click();
    await expect(page.locator("article .session")).toHaveText(["busy"]);
  });
});

test("text typed while the wasm loads survives it", async ({ app, desk, page }) => {
  const pane = await desk.shell("work");
  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/*.wasm", (route) => released.then(() => route.continue()));
  await desk.start();
  await app.signIn(pane.page);
  await app.reply.pressSequentially("echo early");
  release();
  await app.isLive();
  await page.keyboard.type(" late >got\n");
  await expect.poll(() => desk.read("got")).toBe("early late\n");
});

test("a pane's page comes with no other pane, and with only the tab that is shown", async ({ app, desk, page }) => {
  await desk.shell("elsewhere");
  const { pane } = (await Talker.start(desk, [line.user("hello"), line.answer("an earlier answer"), line.user("go on"), line.answer("Done.")])).puppet;
  await app.open(pane.page);
  const html = async (): Promise<string> => (await app.load(desk.url + pane.page)).text();
  expect(await html()).toContain("an earlier answer");
  expect(await html()).not.toMatch(/elsewhere|aria-label="Output"/);

  await app.isLive();
  await app.tab("Terminal").tap();
  expect(await html()).not.toContain("an earlier answer");
  await expect(app.output).toContainText("Answer 1");
  await app.isLive();
  await app.tab("Conversation").tap();
  await expect(app.conversation).toContainText("an earlier answer");
  await page.getByRole("link", { name: "All panes" }).tap();
  await expect(app.row("elsewhere")).toBeVisible();
});
