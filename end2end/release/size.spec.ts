// Only a release's wasm is small: this needs a build with RELEASE_WASM set, as scripts/test makes.
import { once } from "node:events";
import { type IncomingMessage, get } from "node:http";
import { type AddressInfo, connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";

import { TOKEN } from "../support/desk.ts";
import { stage } from "../support/stage.ts";
import { Talker, line } from "../support/talker.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

/** With brotli: the wasm that a pane's page loads on a phone. It is fetched once for each release. */
const PANE_BUDGET = 300_000;
/** As it is sent: the page, and all that it needs to be drawn. */
const FIRST_VIEW_BUDGET = 50_000;

async function servedBytes(url: string, coding: string): Promise<number> {
  const [response]: IncomingMessage[] = await once(get(url, { headers: { "accept-encoding": coding, authorization: `Bearer ${TOKEN}` } }), "response");
  expect(response.statusCode).toBe(200);
  return (await buffer(response)).length;
}

test("the first view of every page fits its budget", async ({ app, desk, page }) => {
  const waiting = await stage(desk);
  await app.open();
  await expect(page.locator("article")).toHaveCount(9);
  const files = await page.locator("link[rel=stylesheet], img").evaluateAll((all) => all.map((element) => element.getAttribute("href") ?? element.getAttribute("src")));
  for (const path of ["/", waiting.page, "/settings", "/new", "/tidy"]) {
    // Over plain HTTP a browser takes no brotli, so gzip is the worse case.
    const sizes = await Promise.all([path, ...files].map((file) => servedBytes(desk.url + file, "gzip")));
    const total = sizes.reduce((a, b) => a + b);
    console.log(`${path}: ${total} bytes with gzip`);
    expect(total).toBeLessThanOrEqual(FIRST_VIEW_BUDGET);
  }
});

test("a pane's wasm fits its budget, other pages' comes when they open, and a second visit fetches nothing", async ({ app, desk, page }) => {
  const panes = [await desk.shell("work"), (await Talker.start(desk, [line.user("fix the cart")])).puppet.pane];
  await desk.start();
  // What reaches the server, whether the page or its service worker asked.
  let requests = "";
  const relay = createServer((browser) => {
    const server = connect(Number(new URL(desk.url).port), "127.0.0.1");
    browser.on("data", (data) => (requests += data));
    for (const socket of [browser, server]) socket.on("error", () => socket.destroy());
    browser.pipe(server).pipe(browser);
  }).listen(0, "127.0.0.1").unref();
  await once(relay, "listening");

  const visit = async (...paths: string[]): Promise<string[]> => {
    requests = "";
    for (const path of paths) {
      await page.goto(`http://127.0.0.1:${(relay.address() as AddressInfo).port}${path}?token=${TOKEN}`);
      await app.isLive();
      await page.evaluate(async () => void (await navigator.serviceWorker.ready));
    }
    // A browser asks by itself whether the service worker has changed.
    return [...new Set(requests.match(/(?<=GET )\S+\.(wasm|js|css)\b/g))].filter((path) => path !== "/sw.js");
  };
  const total = async (files: string[]): Promise<number> =>
    (await Promise.all(files.map((path) => servedBytes(desk.url + path, "br")))).reduce((a, b) => a + b, 0);
  const pages = panes.map((pane) => pane.page);
  const wasm = await total((await visit(...pages)).filter((path) => path.endsWith(".wasm")));
  console.log(`a pane's page: ${wasm} bytes of wasm with brotli`);
  expect(wasm).toBeGreaterThan(0);
  expect(wasm).toBeLessThanOrEqual(PANE_BUDGET);

  const others = ["/", "/new", "/settings"];
  for (const path of others) {
    const files = await visit(path);
    console.log(`${path}: ${await total(files)} more bytes, in ${files.length} files`);
    expect(files).not.toEqual([]);
  }
  expect(await visit(...pages, ...others)).toEqual([]);
});

test.describe("with a chunk that does not arrive", () => {
  test.use({ expectedErrors: new RegExp(`${NETWORK_ERRORS.source}|Service Worker registration blocked`), serviceWorkers: "block" });

  test("a menu says so and then opens, and a page works as plain forms until it is live", async ({ app, desk, page }) => {
    const pane = await desk.shell("work", "read -p 'Continue? [y/N] '; echo went-$REPLY; sleep 600");
    await page.route(/split_.*\.wasm/, (route) => route.abort());
    await app.open(pane.page);
    await app.button("Pane menu").tap();
    await expect(app.menu).toContainText("No answer from the server");

    await page.goto(desk.url);
    await app.row("work").getByRole("button", { name: "Yes" }).tap();
    await pane.shows(/^went-y/m);
    await page.unrouteAll();
    await app.isLive();
    await app.row("work").getByRole("link").tap();
    await app.button("Pane menu").tap();
    await expect(app.menu).toContainText("Kill pane");
  });
});
