import { TOKEN } from "../support/desk.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test("a read-only viewer sees the prompt, and no control that acts @both", async ({ app, desk, page }) => {
  const agent = await Puppet.start(desk, "shop", claude.asksToRun("rm -rf build"));
  await app.open(agent.pane.page, { READ_ONLY: "1" });
  await expect(app.pane.locator(".detail")).toContainText("rm -rf build");
  await expect(page.locator("form[method=post], textarea, dialog")).toHaveCount(0);
  await page.getByRole("link", { name: /^(All panes|Panes)/ }).click();
  await expect(page.getByText("Read-only")).toBeVisible();
});

test("a page runs no script but its own", async ({ desk, request }) => {
  await desk.start();
  const response = await request.get(desk.url, { headers: { authorization: `Bearer ${TOKEN}` } });
  const policy = response.headers()["content-security-policy"];
  expect(policy).toMatch(/script-src 'self' 'nonce-[\w-]{16,}' 'wasm-unsafe-eval'; style-src 'self';/);
  expect(policy).toContain("default-src 'none'");
});

test.describe("refused pages", () => {
  test.use({ expectedErrors: NETWORK_ERRORS });

  test("a signed-out browser gets a form, which takes the token", async ({ app, desk, page }) => {
    await desk.shell("private");
    await desk.start();
    expect((await page.goto(desk.url))?.status()).toBe(401);
    expect(await page.content()).not.toContain("private");

    await page.getByLabel("Pairing code or token").fill("wrong");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toBeVisible();
    await page.getByLabel("Pairing code or token").fill(TOKEN);
    await page.getByRole("button", { name: "Sign in" }).click();
    await expect(app.row("private")).toBeVisible();
    await expect(page).toHaveURL(`${desk.url}/`);
  });

  test("a page that loses its credential returns to the form", async ({ app, desk, page }) => {
    await app.open();
    await page.context().clearCookies();
    await desk.stop();
    await desk.start();
    await expect(page.getByLabel("Pairing code or token")).toBeVisible();
  });

  test("an unknown or hidden pane is not found", async ({ app, desk, page }) => {
    const hidden = await desk.shell("secret");
    await app.open("/", { HIDE_SESSIONS: "secret" });
    for (const path of [hidden.page, "/pane/99", "/pane/nonsense"]) {
      expect((await app.load(desk.url + path)).status()).toBe(404);
      await app.isLive();
      await expect(page.getByRole("heading", { name: "No such pane" })).toBeVisible();
    }
  });
});
