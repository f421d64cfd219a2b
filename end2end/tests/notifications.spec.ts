import { FULL_CHROMIUM } from "../support/chromium.ts";
import { TOKEN } from "../support/desk.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { findProgram } from "../support/programs.ts";
import { PushService, Tray } from "../support/push.ts";
import { Service } from "../support/services.ts";
import { type App, NETWORK_ERRORS, expect, test } from "../support/test.ts";

// The headless shell has no notifications.
test.use({ permissions: ["notifications"], launchOptions: FULL_CHROMIUM });

const DEPLOY = `bash -c 'read -p "Deploy? [y/N] " a; echo "got $a"; exec cat'`;

/** Signs in, as a full device unless `pair` gets flags, and turns notifications on. */
async function subscribe(app: App, ...flags: string[]): Promise<PushService> {
  const service = await PushService.start();
  await service.standIn(app.page);
  await app.desk.start({ PUSH_SERVICES: service.origin, NOTIFY_DELAY: "0.2" });
  await app.page.goto(`${app.desk.url}/pair?code=${app.desk.pair(...flags)}`);
  await app.page.getByRole("link", { name: "Settings" }).click();
  await app.page.getByRole("button", { name: "Turn on" }).click();
  await expect(app.page.getByRole("button", { name: "Turn off" })).toBeVisible();
  return service;
}

test("a push is signed and encrypted, and the worker shows it and opens its pane", async ({ app, desk, page }) => {
  const [service, tray] = [await subscribe(app), new Tray(page)];
  const agent = await Puppet.start(desk, "shop", claude.asksToRun("rm -rf build"));
  const { headers, key, claims, size, payload } = await service.next();

  expect(key).toBe(await page.evaluate(() => localStorage.getItem("subscribed-with")));
  expect(claims.sub).toMatch(/^mailto:/);
  expect(Number(claims.exp) - Date.now() / 1000).toBeLessThan(24 * 3600);
  expect(headers).toMatchObject({ ttl: "43200", urgency: "high", "content-encoding": "aes128gcm", topic: expect.stringMatching(/^[0-9a-f]{32}$/) });
  expect(size).toBeLessThanOrEqual(4096);
  expect(JSON.parse(payload)).toMatchObject({ web_push: 8030, app_badge: 1, notification: { navigate: desk.url + agent.pane.page } });
  for (const secret of [TOKEN, (await page.context().cookies())[0].value]) expect(payload).not.toContain(secret);

  await tray.deliver(payload);
  await expect.poll(() => tray.shown()).toEqual(["shop · Claude | asks to run: rm -rf build\n“Tidy up” | Allow | Deny"]);
  await tray.tap();
  await expect(page).toHaveURL(desk.url + agent.pane.page);
  expect(agent.keys()).toBe("");
});

test("a notification's button answers a real pane, once", async ({ app, desk, page }) => {
  const [service, tray] = [await subscribe(app), new Tray(page)];
  const pane = desk.session("shop", DEPLOY);
  const { payload } = await service.next();
  const press = async (): Promise<void> => {
    await tray.deliver(payload);
    await expect.poll(() => tray.shown()).toEqual(["shop · bash | Deploy? [y/N] | Yes | No"]);
    await tray.tap("Yes");
  };
  await press();
  await pane.shows(/got y/);
  await expect.poll(() => tray.shown()).toEqual([]);

  await press();
  await expect.poll(() => tray.shown()).toEqual([expect.stringContaining("Not answered: that button is used up")]);
  expect(pane.screen()).toBe("Deploy? [y/N] y\ngot y");
  await page.reload();
  await expect(page.getByRole("region", { name: "Recent actions" })).toContainText(/shop:0.0 · answer Chrome on \w+ \(notification\)/);
});

test("a read-only device is notified, with no buttons", async ({ app, desk }) => {
  const service = await subscribe(app, "--read-only");
  desk.session("shop", DEPLOY);
  expect(JSON.parse((await service.next()).payload)).toMatchObject({ notification: { body: "Deploy? [y/N]" }, buttons: [] });
});

test("a hidden page with an open socket is notified", async ({ app, desk, page }) => {
  const service = await subscribe(app);
  const agent = await Puppet.start(desk, "shop", claude.working());
  await page.goto(desk.url);
  await app.row("shop").getByRole("link").first().click();
  await app.isLive();
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  agent.draw(claude.asksToRun("make"));
  expect((await service.next()).payload).toContain("asks to run: make");
  await app.isLive();
});

test("Settings tests a device, keeps its choices, mutes a pane and turns push off", async ({ app, desk, page }) => {
  const service = await subscribe(app);
  const channels = page.getByRole("region", { name: "Channels" });
  await channels.getByRole("button", { name: "Test" }).click();
  expect((await service.next()).payload).toContain("This is a test");
  await expect(channels).toContainText("This device Sent just now");
  await Promise.all([page.waitForResponse("**/fn/set_preference"), page.getByLabel("Names only").click()]);
  await expect(page.getByLabel("Names only")).toBeChecked();

  await desk.shell("first");
  const noisy = await Puppet.start(desk, "noisy", claude.working());
  await page.goto(desk.url);
  await app.row("noisy").getByRole("link").first().click();
  await app.fromMenu("Mute session");
  await expect(app.menu.getByText("Muted", { exact: true })).toBeVisible();
  await page.goto(`${desk.url}/settings`);
  await expect(page.getByRole("region", { name: "Muted" })).toContainText("noisy The whole session");
  noisy.draw(claude.asksToRun("make"));
  desk.session("shop", DEPLOY);
  expect(JSON.parse((await service.next()).payload).notification).toMatchObject({ title: "shop · bash", body: "is waiting for you" });
  await page.getByRole("button", { name: "Unmute" }).click();
  await expect(page.getByText("The whole session")).toHaveCount(0);

  await page.getByRole("button", { name: "Turn off" }).click();
  await expect(page.getByRole("button", { name: "Turn on" })).toBeVisible();
  await expect(channels).toHaveCount(0);
});

test("a real ntfy server takes a notification, whose action answers once", async ({ desk }) => {
  test.skip(process.platform === "darwin", "ntfy has no server for macOS");
  test.skip(!findProgram("ntfy"), "ntfy is not installed");
  const ntfy = await Service.ntfy(desk);
  try {
    const topic = `http://127.0.0.1:${ntfy.port}/my-agents`;
    await desk.start({ NTFY_URL: topic, NTFY_ACTIONS: "1", NOTIFY_DELAY: "0.2" });
    const pane = desk.session("shop", DEPLOY);
    const published = async (): Promise<string> => (await fetch(`${topic}/json?poll=1`)).text();
    await expect.poll(published).not.toBe("");
    const message = JSON.parse(await published());
    expect(message).toMatchObject({ title: "shop · bash", message: "Deploy? [y/N]", priority: 4, click: desk.url + pane.page });
    expect(message.actions).toMatchObject([{ action: "http", label: "Yes" }, { action: "http", label: "No" }]);
    expect(JSON.stringify(message)).not.toContain(TOKEN);

    // Makes a button's request as ntfy's apps do.
    const press = async ({ url, method, body }: Record<string, string>): Promise<number> => (await fetch(url, { method, body })).status;
    const [yes, no] = message.actions;
    expect((await Promise.all([press(yes), press(yes)])).sort()).toEqual([200, 409]);
    expect(await press(no)).toBe(409);
    await pane.shows(/got y/);
    expect(pane.screen()).toBe("Deploy? [y/N] y\ngot y");
  } finally {
    await ntfy.stop();
  }
});

test.describe(() => {
  test.use({ expectedErrors: NETWORK_ERRORS });

  test("a choice shows what the server has, and saves only itself", async ({ app, desk, page, context }) => {
    await subscribe(app);
    const other = await context.newPage();
    await other.goto(`${desk.url}/settings`);
    await expect(other.getByLabel("Names only")).toBeEnabled();

    await page.route("**/fn/set_preference*", (route) => route.abort(), { times: 1 });
    await page.getByLabel("Names only").click();
    await expect(app.notice).toContainText("No answer");
    await expect(page.getByLabel("Names only")).not.toBeChecked();

    await Promise.all([page.waitForResponse("**/fn/set_preference*"), page.getByLabel("Names only").click()]);
    await Promise.all([other.waitForResponse("**/fn/set_preference*"), other.getByLabel("Failed").click()]);
    await expect(other.getByLabel("Names only")).toBeChecked();
    await page.reload();
    await expect(page.getByLabel("Names only")).toBeChecked();
    await expect(page.getByLabel("Failed")).not.toBeChecked();
  });
});
