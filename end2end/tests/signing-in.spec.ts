import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

test("a double tap on Sign in, over a slow link, signs in one device", async ({ app, desk, page }) => {
  await desk.start();
  await page.goto(desk.url);
  await page.getByLabel("Pairing code or token").fill(desk.pair());
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.emulateNetworkConditions", { offline: false, latency: 400, downloadThroughput: -1, uploadThroughput: -1 });
  let posts = 0;
  page.on("request", (request) => (posts += Number(request.method() === "POST" && new URL(request.url()).pathname === "/pair")));
  await page.getByRole("button", { name: "Sign in" }).evaluate((button: HTMLElement) => {
    button.click();
    setTimeout(() => button.click(), 150);
  });
  await app.isLive();
  expect(posts).toBe(2);
  expect(desk.command("devices").split("\n")).toHaveLength(2);
});

test("a code with a character missing gets help and is kept, and the link's pane opens", async ({ app, desk, page }) => {
  const pane = await desk.shell("shop");
  await desk.start();
  await page.goto(desk.url + pane.page);
  const [code, field] = [desk.pair(), page.getByLabel("Pairing code or token")];
  await field.fill(code.slice(0, -1));
  await page.keyboard.press("Enter");
  await expect(app.notice).toHaveText("a pairing code has 10 letters and digits, and this has 9; check it, or get a new one with agent-monitor pair");
  await expect(field).toHaveValue(code.slice(0, -1));
  await field.fill(code);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(desk.url + pane.page);
  await app.isLive();
});

test("a read-only link asks before it lowers a browser's rights", async ({ app, desk, page }) => {
  await app.open();
  const link = `${desk.url}/pair?code=${desk.pair("--read-only")}`;
  await page.goto(link);
  await page.getByRole("link", { name: "Keep full rights" }).click();
  await expect(page.getByRole("link", { name: "New task" }).first()).toBeVisible();
  await page.goto(link);
  await page.getByRole("button", { name: "Make it read-only" }).click();
  await expect(page.getByText("Read-only", { exact: true })).toBeVisible();
  await expect(page.getByRole("link", { name: "New task" })).toHaveCount(0);
});

test("what another port receives of a paired browser signs no one in", async ({ app, desk, page }) => {
  const pane = await desk.shell("work");
  await desk.start();
  await page.goto(`${desk.url}/pair?code=${desk.pair()}`);
  await expect(page).toHaveURL(`${desk.url}/`);
  let cookie = "";
  const other = createServer((request, response) => response.end((cookie ||= request.headers.cookie ?? ""))).listen(0, "127.0.0.1");
  await once(other, "listening");
  await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}/`);
  other.close().closeAllConnections();
  expect(cookie).toContain("agent_monitor_");
  for (const path of ["/api/snapshot", pane.page]) expect((await fetch(desk.url + path, { headers: { cookie } })).status).toBe(401);

  await page.goto(desk.url + pane.page);
  await app.isLive();
  await app.say("echo still$((1 + 1))");
  await pane.shows(/still2/);
  await expect(page).toHaveURL(desk.url + pane.page);
});
