import { Desk, TOKEN } from "../support/desk.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { type App, expect, test } from "../support/test.ts";
import { Tunnel } from "../support/tunnel.ts";

// A call that the tunnel redirects to its sign-in is stopped by the page's own policy.
test.use({ expectedErrors: /Failed to load resource|WebSocket|Content Security Policy/ });

async function openThroughTunnel(app: App, path: string): Promise<Tunnel> {
  await app.desk.start();
  const tunnel = await Tunnel.start(app.desk);
  await app.page.goto(`${tunnel.origin}${path}?token=${TOKEN}`);
  await app.page.getByRole("button", { name: "Log in to Access" }).click();
  await app.isLive();
  await app.page.evaluate(() => navigator.serviceWorker.ready);
  return tunnel;
}

test("through a tunnel an address stays true, the manifest loads, and a refusal keeps its reason", async ({ app, desk, page }) => {
  const agent = await Puppet.start(desk, "shop", claude.asksToRun("git push git@github.com:a/b"));
  await openThroughTunnel(app, agent.pane.page);
  await expect(app.pane.locator(".detail")).toContainText("git@github.com");
  const html = await (await app.load(page.url())).text();
  expect(html).toContain("git@github.com");
  expect(html).not.toContain("[email protected]");
  await app.isLive();

  const manifest = await (await page.context().newCDPSession(page)).send("Page.getAppManifest");
  expect(JSON.parse(manifest.data ?? "").name).toBe("Agent Monitor");

  // The puppet never closes its dialog, so the answer is unconfirmed, which the API sends as a 502.
  const answered = page.waitForResponse("**/fn/choose_one");
  await app.button(/^(1\W*)?Yes$/).click();
  const { code, error } = await (await answered).json();
  expect(code).toBe("unconfirmed");
  await expect(app.notice).toHaveText(error);
});

test("an expired Access session leads to its sign-in, from a live page and from the offline page", async ({ app, desk, page }) => {
  const pane = await desk.shell("shop");
  const tunnel = await openThroughTunnel(app, pane.page);
  tunnel.endSession();
  await page.getByRole("button", { name: "Log in to Access" }).click();
  await app.isLive();
  await expect(page).toHaveURL(tunnel.origin + pane.page);

  await desk.stop();
  await page.reload();
  await expect(page.getByRole("heading", { name: "No connection" })).toBeVisible();
  tunnel.endSession();
  await expect(page.getByRole("button", { name: "Log in to Access" })).toBeVisible();
});

test("New task on an offline member says so, and is not taken for a dead tunnel", async ({ app, desk, page }) => {
  const member = new Desk();
  try {
    await desk.becomeHub();
    await member.shell("shop");
    member.command("fleet", "join", desk.command("fleet", "invite", "devbox"));
    await member.start();
    const tunnel = await openThroughTunnel(app, "/");
    await expect(app.row("shop")).toBeVisible();
    await member.stop();
    await expect(page.getByRole("list", { name: "Offline machines" })).toContainText("devbox");
    const response = await app.load(`${tunnel.origin}/new?machine=devbox`);
    expect([response.status(), response.fromServiceWorker()]).toEqual([503, true]);
    await expect(page.getByText(/devbox is offline/)).toBeVisible();
  } finally {
    await member.close();
  }
});
