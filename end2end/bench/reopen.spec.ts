// A signed-in phone with a warm cache opens a prompt's page on the slow link, as a tap on a notification does.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import type { BrowserContext, Page } from "@playwright/test";

import { TOKEN } from "../support/desk.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { expect, test } from "../support/test.ts";
import { percentile, print, slowDown } from "./figures.ts";
import { type Proxy, SLOW_LINK, cleanUp, startProxy } from "./harness.mjs";

const SAMPLES = 7;

/** In ms from the start of the navigation. */
interface Times {
  shown?: number;
  button?: number;
  live?: number;
}

/** Runs in the page from its start, and notes the first frame in which each thing is true. */
function watchFrames(): void {
  const times: Times = {};
  Object.assign(window, { times });
  const look = (): void => {
    const buttons = document.querySelectorAll("[aria-label=Pane] form button, body > button");
    const button = [...buttons].find((element) => element.textContent?.trim().endsWith("Yes"));
    if (button) times.shown ??= performance.now();
    const takesTaps = button && getComputedStyle(button).pointerEvents !== "none" && !button.hasAttribute("aria-disabled");
    // A button that has moved is guarded again, and so does not count as working yet.
    times.button = takesTaps ? (times.button ?? performance.now()) : undefined;
    if (document.querySelector("[data-link=live]")) times.live ??= performance.now();
    requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
}

async function open(context: BrowserContext, proxy: Proxy, path: string): Promise<[Page, Times]> {
  proxy.disconnect();
  const page = await context.newPage();
  await slowDown(page);
  await page.addInitScript(watchFrames);
  await page.goto(proxy.origin + path, { waitUntil: "commit" });
  await sleep(6000);
  return [page, await page.evaluate(() => Reflect.get(window, "times"))];
}

async function sample(context: BrowserContext, proxy: Proxy, path: string): Promise<(key: keyof Times) => number> {
  const all: Times[] = [];
  for (let count = 0; count < SAMPLES; count++) {
    const [page, times] = await open(context, proxy, path);
    all.push(times);
    await page.close();
  }
  return (key) => percentile(all.map((times) => times[key] ?? Infinity), 50);
}

test("reopening a prompt's page, against a one-line page", async ({ context, desk, page }) => {
  for (let number = 1; number < 50; number++) desk.session(`idle${number}`, "seq -f 'line %g' 340; exec cat", { width: 120, height: 40 });
  const puppet = await Puppet.start(desk, "shop", claude.asksToRun("npm test"));
  await desk.start();
  const proxy = await startProxy(Number(new URL(desk.url).port), SLOW_LINK);
  await page.goto(`${proxy.origin}/?token=${TOKEN}`);
  await expect(page.locator("#app")).toHaveAttribute("data-link", "live");
  await page.evaluate(() => navigator.serviceWorker.ready);
  await page.goto("about:blank");

  const plain = createServer((_, response) => response.setHeader("content-type", "text/html").end("<button>Yes</button>"));
  await once(plain.listen(0, "127.0.0.1"), "listening");
  const floor = (await sample(context, await startProxy((plain.address() as AddressInfo).port, SLOW_LINK), "/"))("shown");
  print("reopen_one_line_page", floor);
  const ours = await sample(context, proxy, puppet.pane.page);
  for (const key of ["shown", "live"] as const) print(`reopen_${key}`, ours(key), `ms, ${(ours(key) / floor).toFixed(2)} times that`);
  print("reopen_button", ours("button") - ours("shown"), "ms after it shows");

  const [last] = await open(context, proxy, puppet.pane.page);
  await last.getByRole("region", { name: "Pane", exact: true }).getByRole("button", { name: "Yes", exact: true }).tap();
  await expect.poll(() => puppet.keys()).not.toBe("");
  plain.close();
  cleanUp();
});
