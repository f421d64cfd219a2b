import { type Page, devices } from "@playwright/test";

import { audit } from "../support/audit.ts";
import { FULL_CHROMIUM } from "../support/chromium.ts";
import { Desk } from "../support/desk.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { PushService, Tray } from "../support/push.ts";
import { type App, NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ permissions: ["notifications"], launchOptions: FULL_CHROMIUM, userAgent: devices["iPhone 15"].userAgent, expectedErrors: NETWORK_ERRORS });

const line = (page: Page) => page.getByRole("complementary", { name: "Next step" });

/** The app on an iPhone's Home Screen, which says that it is installed only in Safari's way. */
async function install(page: Page): Promise<void> {
  await page.addInitScript(() => Object.defineProperty(navigator, "standalone", { value: true }));
}

const settingsFor = (service: PushService): Record<string, string> => ({ PUSH_SERVICES: service.origin, NOTIFY_DELAY: "0.2" });

async function subscribed(app: App): Promise<PushService> {
  const service = await PushService.start();
  await service.standIn(app.page);
  await install(app.page);
  await app.open("/", settingsFor(service));
  await line(app.page).getByRole("button", { name: "Turn on" }).click();
  await expect(line(app.page)).toContainText("Notifications are on");
  return service;
}

const endpoints = (app: App): string => JSON.stringify(JSON.parse(app.desk.read(".local/state/agent-monitor/notifications.json")).subscriptions);

test("a new iPhone is led through installing, turning notifications on and a test", async ({ app, desk, page }) => {
  const service = await PushService.start();
  await service.standIn(page);
  await desk.start(settingsFor(service));
  await page.goto(`${desk.url}/pair?code=${desk.pair()}`);
  await expect(line(page)).toContainText("install the app: tap Share, then Add to Home Screen");
  await audit(page);

  await install(page);
  await page.reload();
  await line(page).getByRole("button", { name: "Turn on" }).click();
  await line(page).getByRole("button", { name: "Send a test" }).click();
  expect((await service.next()).payload).toContain("This is a test");
  await Promise.all([page.waitForResponse("**/fn/subscribe_push"), page.reload()]);
  await app.isLive();
  await expect(line(page)).toHaveCount(0);
});

test("the line says that a device will not be notified, until it is dismissed", async ({ app, page }) => {
  await install(page);
  await page.addInitScript(() => Object.defineProperty(Notification, "permission", { value: "denied" }));
  await app.open();
  await expect(line(page)).toContainText("This device will not be notified");
  await line(page).getByRole("link", { name: "See why" }).click();
  await expect(page.getByText(/^Notifications are blocked/)).toBeVisible();
  await page.goBack();
  await line(page).getByRole("button", { name: "Hide this line" }).click();
  await page.goto(`${app.desk.url}/settings`);
  await expect(page.getByText(/^Notifications are blocked/)).toBeVisible();
  await page.getByRole("link", { name: "All panes" }).click();
  await expect(page.getByRole("heading", { name: "No tmux panes yet" })).toBeVisible();
  await expect(line(page)).toHaveCount(0);
});

test("a subscription that the phone has dropped is renewed, or else the line says so", async ({ app, page }) => {
  await subscribed(app);
  const dropAndResume = (): Promise<unknown> =>
    page.evaluate(() => {
      localStorage.removeItem("subscribed-with");
      document.dispatchEvent(new Event("visibilitychange"));
    });
  await Promise.all([page.waitForResponse("**/fn/subscribe_push"), dropAndResume()]);
  await expect.poll(() => endpoints(app)).toContain("/subscriber/2");

  await page.evaluate(() => void (PushManager.prototype.subscribe = () => Promise.reject(new Error("this needs a tap"))));
  await dropAndResume();
  await expect(line(page)).toContainText("Notifications are off on this device");
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByRole("region", { name: "Notifications on this device" }).getByRole("status")).toHaveText("Off");
});

test("a subscription that its service has ended is renewed, also after a restart", async ({ app, desk, page }) => {
  const service = await subscribed(app);
  service.status = 410;
  await line(page).getByRole("button", { name: "Send a test" }).click();
  await expect.poll(() => endpoints(app)).toBe("{}");
  await desk.stop();
  await desk.start(settingsFor(service));
  await page.goto(`${desk.url}/settings`);
  await expect(page.getByRole("button", { name: "Turn off" })).toBeVisible();
  expect(endpoints(app)).toContain("/subscriber/2");

  await page.getByRole("button", { name: "Turn off" }).click();
  await expect(page.getByRole("button", { name: "Turn on" })).toBeVisible();
  await page.reload();
  await expect(page.getByRole("button", { name: "Turn on" })).toBeVisible();
  expect(endpoints(app)).toBe("{}");
});

test("opening the app closes the notifications of answered prompts, and no others", async ({ app, desk, page }) => {
  const [service, tray] = [await subscribed(app), new Tray(page)];
  await page.goto(`${desk.url}/healthz`);
  const agents = [];
  for (const name of ["answered", "open"]) {
    agents.push(await Puppet.start(desk, name, claude.asksToRun("make")));
    const { payload } = await service.next();
    const { notification } = JSON.parse(payload);
    expect(notification.app_badge).toBe(agents.length);
    // The first notification is shown as Safari shows it, with no help from the worker.
    if (name === "open") await tray.deliver(payload);
    else await page.evaluate(async (shown) => (await navigator.serviceWorker.ready).showNotification(shown.title, { body: shown.body, data: shown.data }), notification);
  }
  await expect.poll(() => tray.shown()).toHaveLength(2);
  agents[0].draw(claude.working());
  await page.goto(desk.url);
  await expect.poll(() => tray.shown()).toEqual([expect.stringMatching(/^open · Claude/)]);
});

test("the notification of a prompt on an offline member stays", async ({ app, desk, page }) => {
  const [member, tray] = [new Desk(), new Tray(page)];
  await desk.becomeHub();
  const service = await subscribed(app);
  await page.goto(`${desk.url}/healthz`);
  try {
    member.command("fleet", "join", desk.command("fleet", "invite", "devbox"));
    await member.start();
    await Puppet.start(member, "far", claude.asksToRun("make"));
    await tray.deliver((await service.next()).payload);
    const near = await Puppet.start(desk, "near", claude.asksToRun("make"));
    await tray.deliver((await service.next()).payload);
    near.draw(claude.working());
  } finally {
    await member.close();
  }
  await expect.poll(() => desk.command("fleet", "status")).toContain("offline");
  await page.goto(desk.url);
  await expect.poll(() => tray.shown()).toEqual([expect.stringMatching(/^far on devbox/)]);
});
