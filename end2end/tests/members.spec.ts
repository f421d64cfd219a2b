// A fleet's members as they stop, start, are limited and are revoked.
import { Desk } from "../support/desk.ts";
import { test as base, expect } from "../support/test.ts";

const DEPLOY = "read -p 'Deploy now? [y/N] ' reply; echo got-$reply";

const test = base.extend<{ member: Desk; join: (name: string, settings?: Record<string, string>) => Promise<void> }>({
  member: async ({ desk }, use) => {
    const member = new Desk();
    await desk.becomeHub();
    await use(member);
    await member.close();
  },
  join: ({ desk, member }, use) =>
    use(async (name, settings) => {
      member.command("fleet", "join", desk.command("fleet", "invite", name));
      await member.start(settings);
    }),
});

test("a member's page, and a link to it, say that it is offline and come back with it", async ({ app, desk, member, join, page }) => {
  const pane = await member.shell("shop", DEPLOY);
  await join("devbox");
  await app.open();
  await app.row("shop").getByRole("link").click();
  await app.reply.fill("half a thought");
  await member.stop();
  await expect(app.pane).toContainText("This pane's machine is offline.");
  const link = await page.context().newPage();
  await link.goto(`${desk.url}/pane/devbox/0`);
  await expect(link.getByRole("heading", { name: "devbox is offline" })).toBeVisible();

  await member.start();
  await link.getByRole("region", { name: "Pane", exact: true }).getByRole("button", { name: "Yes" }).click();
  await pane.shows(/^got-y$/m);
  await expect(app.output).toContainText("got-y");
  await expect(app.pane.locator(".ending")).toHaveCount(0);
  await expect(app.reply).toHaveValue("half a thought");
});

test("a read-only member's prompt has no buttons", async ({ app, desk, member, join }) => {
  await desk.shell("home", DEPLOY);
  await member.shell("shop", DEPLOY);
  await join("devbox", { READ_ONLY: "1" });
  await app.open();
  await expect(app.row("home").getByRole("button", { name: "Yes" })).toBeVisible();
  await expect(app.row("shop").getByRole("group", { name: "Prompt" })).toContainText("Deploy now?");
  await expect(app.row("shop").locator("form")).toHaveCount(0);
  await app.row("shop").getByRole("link").click();
  await expect(app.pane).toContainText("This pane's machine is read-only.");
  await expect(app.pane.getByRole("group", { name: "Prompt" })).toBeVisible();
  await expect(app.pane.locator("form[method=post]")).toHaveCount(0);
});

test("a long machine name leaves the card readable, and a filter on it ends when it is revoked", async ({ app, desk, member, join, page }) => {
  const name = "build-server-in-the-basement-number-0040";
  await desk.shell("home");
  await member.shell("checkout", DEPLOY);
  await join(name);
  await app.open();
  await expect(app.row("checkout").locator(".session")).toBeInViewport({ ratio: 0.99 });
  await page.screenshot({ path: test.info().outputPath("long.png") });

  await page.getByRole("combobox", { name: "Machine" }).selectOption(name);
  await expect(app.row("home")).toHaveCount(0);
  desk.command("fleet", "revoke", name);
  await expect(app.row("home")).toBeVisible();
  await expect(page).toHaveURL(`${desk.url}/`);
  await page.goto(`${desk.url}/?machine=${name}`);
  await app.isLive();
  await expect(app.row("home")).toBeVisible();
});
