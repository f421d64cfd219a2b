// A day's agents, with the dashboard open: 20 panes, of which 5 work and have growing 50 MB transcripts.
// Each keeps a status file, as Claude Code does.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import type { Page } from "@playwright/test";

import { type Desk, TOKEN } from "../support/desk.ts";
import { freePort } from "../support/sandbox.mjs";
import { claude, paint } from "../support/puppet.ts";
import { Talker, line } from "../support/talker.ts";
import { expect, test } from "../support/test.ts";
import { now, print, printSpread } from "./figures.ts";
import { type Usage, cleanUp, startProcess, usage } from "./harness.mjs";

const [AGENTS, WORKING] = [20, 5];
const TRANSCRIPT_BYTES = 50e6;
const SECONDS = 12;
const PROMPTS = 9;
const SPINNER = "·✢✳✶✻✽";
const HISTORY = Array.from({ length: 30 }, (_, row) => `⏺ Step ${row} of the work, with enough words to fill most of a row of the pane`);

let calls = 0;

const call = (id: string): object => line.call(id, "Read", { file_path: `src/file${calls}.ts` });
const result = (id: string): object => line.result(id, "const total = price * count;\n".repeat(130));

/** A turn of 50 calls, each with a result of about 4 KB. */
function turn(): object[] {
  const ids = Array.from({ length: 50 }, () => `call${calls++}`);
  return [line.user("go on"), ...ids.flatMap((id) => [call(id), result(id)]), line.answer("That part is done."), line.end()];
}

async function startAgent(desk: Desk, number: number): Promise<Talker> {
  const directory = `project${number % 4}`;
  const talker = await Talker.start(desk, turn(), { session: `agent${number}`, directory, width: 120, height: 40 });
  execFileSync("git", ["init", "--quiet", join(desk.folder, directory)]);
  const isWorking = number < WORKING;
  const earlier = Array.from({ length: isWorking ? TRANSCRIPT_BYTES / JSON.stringify(turn()).length : 0 }, turn).flat();
  const latest = [line.title(`Task ${number}`), ...(isWorking ? [line.user("next")] : [])];
  talker.write([...earlier, ...latest], isWorking ? claude.working(HISTORY) : claude.done(HISTORY));
  talker.report(isWorking ? "busy" : "idle");
  return talker;
}

/** Turns each spinner ten times a second, and adds a call to each transcript once a second. */
function work(talkers: Talker[]): NodeJS.Timeout {
  const terminals = talkers.map((talker) => talker.puppet.pane.terminal());
  let frame = 0;
  return setInterval(() => {
    const spinner = paint("38;5;174", `${SPINNER[++frame % SPINNER.length]} Thinking… (${Math.floor(frame / 10)}s)`);
    for (const write of terminals) write(`\x1b7\x1b[${HISTORY.length + 2}H\x1b[2K${spinner}\x1b8`);
    talkers[frame % 10]?.append([result(`step${frame - 10}`), call(`step${frame}`)]);
  }, 100);
}

/** The times from a working agent's prompt until its row shows that it waits. */
async function timePrompts(page: Page, talker: Talker): Promise<number[]> {
  const times = [];
  const write = talker.puppet.pane.terminal();
  const prompt = `\x1b[H\x1b[2J${claude.asksToRun("make deploy")(120).join("\x1b[0m\r\n")}`;
  for (let sample = 0; sample < PROMPTS; sample++) {
    await sleep(1500 + Math.random() * 1000);
    const shown = page.waitForFunction(() => document.body.textContent?.includes("make deploy") && performance.timeOrigin + performance.now());
    await sleep(100);
    const start = now();
    write(prompt);
    talker.report("waiting");
    times.push(Number(await (await shown).jsonValue()) - start);
    talker.puppet.draw(claude.working(HISTORY));
    talker.report("busy");
    await expect(page.locator("body")).not.toContainText("make deploy");
  }
  return times;
}

let working: NodeJS.Timeout | undefined;

test.afterEach(() => {
  clearInterval(working);
  cleanUp();
});

test("20 agents, against the polling baseline", async ({ app, desk, page }) => {
  const talkers: Talker[] = [];
  for (let number = 0; number < AGENTS; number++) talkers.push(await startAgent(desk, number));
  const panes = talkers.map(({ puppet }) => ({ pid: Number(puppet.pane.format("#{pane_pid}")) }));
  const workload = { panes, tmuxPid: Number(desk.tmux("display-message", "-p", "#{pid}")) };
  working = work(talkers.slice(0, WORKING));
  const floor = await usage(0, workload, { bytes: 0 }, SECONDS);
  print("agents_cpu_with_no_monitor", floor.cpu, "ms/s");

  /** Prints the CPU that a monitor adds to tmux's own, and its memory. */
  async function measure(name: string, pid: number): Promise<Usage> {
    await sleep(8000);
    const { cpu, rss, anon } = await usage(pid, workload, { bytes: 0 }, SECONDS);
    print(`agents_cpu_${name}`, cpu - floor.cpu, "ms/s");
    print(`agents_private_${name}`, anon, "MiB");
    return { cpu: cpu - floor.cpu, rss, anon };
  }

  const ours: Record<string, Usage> = {};
  for (const engine of ["auto", "poll"]) {
    await app.open("/", { WATCH: engine });
    await expect(page.locator("article").filter({ hasText: /Task \d.*Reading file\d+\.ts/s })).toHaveCount(WORKING);
    ours[engine] = await measure(engine, desk.pid);
    printSpread(`agents_prompt_${engine}`, await timePrompts(page, talkers[0]));
    await page.goto("about:blank");
    await desk.stop();
  }

  const port = await freePort();
  const settings = { AGENT_MONITOR_HOST: "127.0.0.1", AGENT_MONITOR_PORT: `${port}`, AGENT_MONITOR_TOKEN: TOKEN };
  const env = { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: desk.folder, TMUX_TMPDIR: desk.folder, ...settings };
  const poller = startProcess([process.execPath, join(import.meta.dirname, "baseline.mjs")], env);
  // This needs a second page, since any console error on the first page fails the test.
  const other = await page.context().newPage();
  await expect(() => other.goto(`http://127.0.0.1:${port}/?token=${TOKEN}`)).toPass();
  await expect(other.locator("body")).toContainText("agent19");
  const baseline = await measure("baseline", poller.pid ?? 0);
  for (const [engine, { cpu, anon }] of Object.entries(ours)) {
    print(`agents_cpu_${engine}_ratio`, baseline.cpu / cpu, "times less");
    print(`agents_private_${engine}_ratio`, baseline.anon / anon, "times less");
  }
});
