import type { Page } from "@playwright/test";

export function percentile(values: number[], rank: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];
}

export function print(name: string, value: number, unit = "ms"): void {
  console.log(`${name.padEnd(30)}${value.toFixed(1).padStart(10)} ${unit}`);
}

export function printSpread(name: string, times: number[]): void {
  for (const rank of [50, 95]) print(`${name}_p${rank}`, percentile(times, rank));
}

/** The wall clock, which pages share, finer than `Date.now`. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

/** Calls `act`, and gives the time from the page's next `event` until `selector` has `text`. */
export async function timeInPage(page: Page, event: string, selector: string, text: string, act: () => Promise<void>): Promise<number> {
  const watch = await page.evaluateHandle(([event, selector, text]) => {
    let start = 0;
    addEventListener(event, (seen) => (start = seen.timeStamp), { capture: true, once: true });
    const time = new Promise<number>((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)?.textContent?.includes(text)) return;
        observer.disconnect();
        resolve(performance.now() - start);
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    });
    return { time };
  }, [event, selector, text]);
  await act();
  return watch.evaluate(({ time }) => time);
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** In microseconds. */
  dur?: number;
  args?: { name?: string };
}

/** The longest task on the page's main thread during `seconds`, from a trace: `longtask` entries show none under 50 ms. */
export async function longestTask(page: Page, seconds: number): Promise<number> {
  const browser = page.context().browser()!;
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await page.waitForTimeout(seconds * 1000);
  const events: TraceEvent[] = JSON.parse((await browser.stopTracing()).toString()).traceEvents;
  const threads = events.filter((event) => event.args?.name === "CrRendererMain");
  const onMain = (event: TraceEvent): boolean => threads.some(({ pid, tid }) => pid === event.pid && tid === event.tid);
  const tasks = events.filter((event) => event.name === "RunTask" && onMain(event));
  if (!tasks.length) throw new Error("the trace has no task");
  return tasks.reduce((longest, task) => Math.max(longest, task.dur ?? 0), 0) / 1000;
}

export async function slowDown(page: Page): Promise<void> {
  await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate: 4 });
}
