// Only a release's wasm is small: this needs a build with RELEASE_WASM set, as scripts/test makes.
import { once } from "node:events";
import { type IncomingMessage, get } from "node:http";
import { type AddressInfo, connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";

import { TOKEN } from "../support/desk.ts";
import { expect, test } from "../support/test.ts";

const BUDGET = 300_000;

async function servedBytes(url: string, coding: string): Promise<number> {
  const [response]: IncomingMessage[] = await once(get(url, { headers: { "accept-encoding": coding } }), "response");
  expect(response.statusCode).toBe(200);
  return (await buffer(response)).length;
}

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
  expect(await total("br")).toBeLessThanOrEqual(BUDGET);

  // A browser asks by itself whether the service worker has changed.
  expect((await visit()).filter((path) => path !== "/sw.js")).toEqual([]);
});
