import type { Page } from "@playwright/test";

import { TOKEN } from "../support/desk.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

async function setHidden(page: Page, hidden: boolean): Promise<void> {
  await page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}

test("the page says when it is out of date, and catches up by itself @both", async ({ app, desk, page }) => {
  const pane = await desk.shell("work", "sleep 600");
  await app.open(pane.page);
  await desk.stop();
  await expect(page.getByText("Out of date")).toBeVisible();
  pane.print("meanwhile\r\n");
  await desk.start();
  await expect(app.output).toContainText("meanwhile");
  await expect(page.getByText("Out of date")).toBeHidden();
});

test("a page that returns from the background replaces its mute socket at once", async ({ app, desk, page }) => {
  const sockets: { mute: boolean; open: boolean }[] = [];
  await page.routeWebSocket("**/api/live", (client) => {
    const [socket, server] = [{ mute: false, open: true }, client.connectToServer()];
    sockets.push(socket);
    server.onMessage((message) => socket.mute || client.send(message));
    client.onClose(() => {
      socket.open = false;
      void server.close();
    });
  });
  const pane = await desk.shell("work", "sleep 600");
  await page.clock.install();
  await app.open(pane.page);
  // With the page's timers stopped, only the return from the background can bring the page up to date.
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5000));

  for (let round = 0; round < 10; round++) {
    await setHidden(page, true);
    sockets.forEach((socket) => (socket.mute = true));
    pane.print(`round ${round}\r\n`);
    await setHidden(page, false);
    await expect(app.output).toContainText(`round ${round}`);
    await expect.poll(() => sockets.filter((socket) => socket.open).length).toBe(1);
  }
});

test("a socket that falls silent is given up and replaced", async ({ app, desk, page }) => {
  let [sockets, mute] = [0, 0];
  await page.routeWebSocket("**/api/live", (client) => {
    const number = ++sockets;
    client.connectToServer().onMessage((message) => number <= mute || client.send(message));
  });
  const pane = await desk.shell("work", "sleep 600");
  await page.clock.install();
  await app.open(pane.page);
  mute = sockets;
  pane.print("unheard\r\n");
  await page.clock.runFor(40_000);
  await expect(app.output).toContainText("unheard");
});

test("a page from another build reloads, and keeps its draft", async ({ app, desk, page }) => {
  let upgraded = false;
  await page.routeWebSocket("**/api/live", (client) => {
    client.connectToServer().onMessage((message) => {
      client.send(upgraded ? `${message}`.replace('"build":"', '"build":"next') : message);
      upgraded = false;
    });
  });
  await app.open((await desk.shell("work")).page);
  await app.reply.fill("half a thought");
  upgraded = true;
  await Promise.all([page.waitForEvent("load"), setHidden(page, false)]);
  await app.isLive();
  await expect(app.reply).toHaveValue("half a thought");
});

test("a page can learn that the build has changed, even if it can't read the socket", async ({ desk, request }) => {
  await desk.start();
  const response = await request.post(`${desk.url}/fn/build`, { headers: { authorization: `Bearer ${TOKEN}` }, form: {} });
  expect([response.status(), await response.json()]).toEqual([200, expect.stringMatching(/^[0-9a-f]{16}$/)]);
});
