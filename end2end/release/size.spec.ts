// Only a release's wasm is small: this needs a build with RELEASE_WASM set, as scripts/test makes.
import { once } from "node:events";
import { type IncomingMessage, get } from "node:http";
import { type AddressInfo, connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";

import { TOKEN } from "../support/desk.ts";
import { stage } from "../support/stage.ts";
import { expect, test } from "../support/test.ts";

/** With brotli: the wasm, the scripts and the styles. They are fetched once for each release. */
const APP_BUDGET = 600_000;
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

test("wasm, scripts and styles fit the budget, and a second visit fetches none of them", async ({ app, desk, page }) => {
  const pane = await desk.shell("work");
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

  const visit = async (): Promise<string[]> => {
    requests = "";
    for (const path of ["/", pane.page]) {
      await page.goto(`http://127.0.0.1:${(relay.address() as AddressInfo).port}${path}?token=${TOKEN}`);
      await app.isLive();
      await page.evaluate(async () => void (await navigator.serviceWorker.ready));
    }
    return [...new Set(requests.match(/(?<=GET )\S+\.(wasm|js|css)\b/g))];
  };
  const files = await visit();
  expect(files.filter((path) => path.endsWith(".wasm"))).toHaveLength(1);
  const total = async (coding: string): Promise<number> =>
    (await Promise.all(files.map((path) => servedBytes(desk.url + path, coding)))).reduce((a, b) => a + b);
  console.log(`${files.length} files: ${await total("br")} bytes with brotli, ${await total("gzip")} with gzip`);
  expect(await total("br")).toBeLessThanOrEqual(APP_BUDGET);

  // A browser asks by itself whether the service worker has changed.
  expect((await visit()).filter((path) => path !== "/sw.js")).toEqual([]);
});
