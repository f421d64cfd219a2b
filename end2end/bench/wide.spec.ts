// Times every page, route and command on a usual desk and on one that is ten times as large.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import type { Desk } from "../support/desk.ts";
import { expect, test } from "../support/test.ts";
import { now, percentile } from "./figures.ts";
import { CASES, LEFT_OUT, type Stage } from "./wide-cases.ts";
import { addPanes, addPastConversations, makeChanges, request, startAgent } from "./workplace.ts";

const USUAL = { panes: 20, files: 5000, changed: 20, transcriptBytes: 5e6, conversations: 30 };
const SCALES = [1, 10];
const SAMPLES = 3;

/** By name, the median time at each scale. */
const times = new Map<string, number[]>();

/** The names of all pages, routes and commands, as the program and its source give them. */
async function features(desk: Desk): Promise<string[]> {
  const paths: Record<string, object> = JSON.parse(await request(desk, "/api/openapi.json")).paths;
  const routes = Object.entries(paths).flatMap(([path, methods]) => Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`));
  const commands = [...desk.command("--help").split("Options:")[0].matchAll(/^ {2}([a-z-]+) /gm)].map(([, name]) => `agent-monitor ${name}`);
  const router = readFileSync(join(import.meta.dirname, "../../app/src/app.rs"), "utf8");
  return [...routes, ...commands, ...[...router.matchAll(/path!\("(.*?)"\)/g)].map(([, path]) => `page ${path || "/"}`)];
}

for (const scale of SCALES) {
  test(`${scale} times the usual size`, async ({ app, desk }) => {
    test.setTimeout(900_000);
    app.page.setDefaultTimeout(15_000);
    const webhook = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
    await once(webhook, "listening");
    const [repository, changed] = makeChanges(desk, USUAL.files * scale, USUAL.changed * scale);
    desk.installAgent("Fix the cart");
    desk.install("codex", "exec cat");
    writeFileSync(join(desk.folder, "habits/modes"), "⏸ manual mode on\n⏵⏵ accept edits on\n");
    const talker = await startAgent(desk, "talker", USUAL.transcriptBytes * scale);
    const [agent, shell] = [await desk.shell("agent", "claude"), await desk.shell("shell", "seq 2000")];
    addPanes(desk, USUAL.panes * scale - 3);
    addPastConversations(desk, USUAL.conversations * scale);
    await app.open("/", { WEBHOOK_URL: `http://127.0.0.1:${(webhook.address() as AddressInfo).port}/` });
    // The repository's first snapshot must not count towards any figure.
    await sleep(2000 + 600 * scale);
    const all = await features(desk);

    const time: Stage["time"] = async (name, work, prepare) => {
      const samples: number[] = [];
      const sample = async (): Promise<void> => {
        const prepared = await prepare?.(samples.length);
        const start = now();
        await work(prepared as never);
        samples.push(now() - start);
      };
      try {
        while (samples.length < SAMPLES) await sample();
      } catch (error) {
        // One failure must not hide the other figures.
        expect.soft(String(error), name).toBe("");
      }
      times.set(name.trim(), [...(times.get(name.trim()) ?? []), percentile(samples, 50) ?? Infinity]);
    };
    try {
      for (const timeCases of CASES) await timeCases({ app, repository, changed, talker, agent, shell, time });
    } finally {
      webhook.close();
    }
    const isTimed = (feature: string): boolean => [...times.keys()].some((name) => name.split(/[ ,]/).slice(0, 2).join(" ") === feature);
    expect(all.filter((feature) => !isTimed(feature) && !(feature in LEFT_OUT)), "wide-cases.ts lacks these").toEqual([]);
  });
}

test.afterAll(() => {
  const row = (name: string, cells: string[]): void => console.log(name.padEnd(50) + cells.map((cell) => cell.padStart(12)).join(""));
  row("ms, slowest first", SCALES.map((scale) => `${scale} x usual`));
  for (const [name, medians] of [...times].sort(([, a], [, b]) => Math.max(...b) - Math.max(...a))) row(name, medians.map((median) => median.toFixed(0)));
});
