// What bench.mjs does not measure: answering, live typing and a flood, each among 50 panes.
import { watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import type { Desk } from "../support/desk.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { expect, test } from "../support/test.ts";
import { longestTask, now, print, printSpread, slowDown, timeInPage } from "./figures.ts";

const SAMPLES = 30;
const SETTINGS = { TERMINAL_EVENTS: process.env.AGENT_MONITOR_TERMINAL_EVENTS ?? "0" };

/** Prints coloured lines that all differ, as fast as tmux takes them. */
const flood = (lines: number): string => `seq -f $'\\033[32mok\\033[0m test %.0f of a suite that prints without a pause' ${lines}`;

function crowd(desk: Desk): void {
  for (let number = 1; number < 50; number++) desk.session(`idle${number}`, "seq -f 'line %g' 340; exec cat", { width: 120, height: 40 });
}

test.beforeEach(({ desk }) => crowd(desk));

test("a tap on an answer, until its key reaches the program", async ({ app, desk, page }) => {
  const puppet = await Puppet.start(desk, "shop", claude.working());
  await app.open("/", SETTINGS);
  const times: number[] = [];
  let arrived = 0;
  const watcher = watch(join(desk.folder, ".shop"), () => {
    arrived ||= now();
    puppet.draw(claude.working());
  });
  for (let sample = 0; sample < SAMPLES; sample++) {
    puppet.draw(claude.asksToRun(`touch file${sample}`));
    await expect(app.row("shop")).toContainText(`touch file${sample}`);
    // Leaves time to read the prompt. Buttons that have just appeared or moved ignore a tap.
    await sleep(1800);
    const tap = await page.evaluateHandle(() => ({
      at: new Promise<number>((resolve) => addEventListener("click", (event) => resolve(performance.timeOrigin + event.timeStamp), { capture: true, once: true })),
    }));
    arrived = 0;
    await app.row("shop").getByRole("button", { name: "Yes", exact: true }).click();
    await sleep(300);
    await expect(app.row("shop")).toHaveAttribute("data-status", "running");
    times.push(arrived - (await tap.evaluate(({ at }) => at)));
  }
  watcher.close();
  printSpread("answer", times);
});

test("a live keystroke, until its echo is in the DOM", async ({ app, desk, page }) => {
  await app.open((await desk.shell("work", undefined, { width: 120, height: 40 })).page, SETTINGS);
  await app.pane.getByLabel("More keys").click();
  await app.button("Live keys").click();
  const times: number[] = [];
  for (let count = 1; count <= SAMPLES; count++) {
    await sleep(150);
    times.push(await timeInPage(page, "keydown", "[aria-label=Output]", "z".repeat(count), () => page.keyboard.press("z")));
  }
  printSpread("keystroke", times);
});

test("the page's longest task while its pane floods, at 4x CPU slowdown", async ({ app, desk, page }) => {
  const pane = await desk.shell("flood", undefined, { width: 120, height: 40 });
  await app.open(pane.page, SETTINGS);
  pane.run(flood(1e10));
  await expect(app.output).toContainText("without a pause");
  await slowDown(page);
  await sleep(1000);
  print("flood_longest_task", await longestTask(page, 6));
});

test("a flood's own speed, and another pane's echo beside it", async ({ app, desk, page }) => {
  const pane = await desk.shell("flood", undefined, { width: 120, height: 40 });
  const other = await desk.shell("other", "exec cat", { width: 120, height: 40 });
  const timeFlood = async (name: string): Promise<void> => {
    pane.run(`TIMEFORMAT=%R; { time ${flood(2e6)}; } 2>${name}`);
    await expect.poll(() => desk.read(name), { intervals: [500] }).toMatch(/\n/);
    print(name, Number(desk.read(name)) * 1000);
  };
  await timeFlood("flood_with_no_monitor");
  await app.open(other.page, SETTINGS);
  await timeFlood("flood_with_monitor");

  pane.run(flood(1e10));
  const times: number[] = [];
  const tty = other.terminal();
  for (let sample = 0; sample < SAMPLES; sample++) {
    await sleep(200);
    let printed = 0;
    const act = async (): Promise<void> => {
      printed = now();
      tty(`mark${sample}x\n`);
    };
    // With no event, the time counts from the page's own start.
    const seen = await timeInPage(page, "none", "[aria-label=Output]", `mark${sample}x`, act);
    times.push(seen + (await page.evaluate(() => performance.timeOrigin)) - printed);
  }
  printSpread("echo_beside_flood", times);
});
