// What reviewing an agent's work costs the server: CPU for one file's diff, and the memory that stays in use.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { expect, test } from "../support/test.ts";
import { print } from "./figures.ts";
import { addPanes, cpuOf, makeChanges, request, startAgent } from "./workplace.ts";

const SAMPLES = 20;

/** The CPU time, in ms, of a process and of the children that it has waited for. */
function cpuTime(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * 10, 0);
}

function privateMemory(pid: number): number {
  return Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

test("one file's diff, among 100,000 files", async ({ desk }) => {
  const [repository, paths] = makeChanges(desk, 100_000, SAMPLES);
  const pane = await desk.shell("shop", undefined, { directory: "shop" });
  await desk.start();
  await expect.poll(() => desk.snapshot()).toContain('"branch":"work"');
  for (const [scope, base] of [["uncommitted", ""], ["branch", "HEAD"]]) {
    const before = cpuTime(desk.pid);
    for (const path of paths) expect(await request(desk, `/api/pane/diff/file?${new URLSearchParams({ paneId: pane.id, scope, path })}`)).toContain("@@");
    const ours = (cpuTime(desk.pid) - before) / SAMPLES;
    const gits = cpuOf(desk, repository.root, paths.map((path) => `git diff ${base} -- ${path}`).join("; ")) / SAMPLES;
    print(`diff_cpu_${scope}`, ours);
    print(`diff_cpu_${scope}_git`, gits);
    print(`diff_cpu_${scope}_ratio`, ours / gits, "x git diff");
  }
});

test("memory after 20 diffs and conversations", async ({ app, desk, page }) => {
  const [, paths] = makeChanges(desk, 1000, SAMPLES);
  const pages: string[] = [];
  for (let index = 0; index < SAMPLES; index++) pages.push((await startAgent(desk, `agent${index}`, 2e6 + index * 5e4)).puppet.pane.page);
  addPanes(desk, 50 - SAMPLES);
  await app.open("/");
  await sleep(10_000);
  const before = privateMemory(desk.pid);
  for (const [index, path] of paths.entries()) {
    await app.load(desk.url + pages[index]);
    await expect(app.conversation).toContainText("That part is done");
    await app.load(`${desk.url}${pages[index]}?view=changes&scope=uncommitted&file=${path}`);
    await expect(page.locator("[class^=syntax-]:visible").first()).toBeVisible();
  }
  const peak = privateMemory(desk.pid);
  await app.load(desk.url);
  await sleep(60_000);
  print("review_private_before", before, "MiB");
  print("review_private_at_once", peak - before, "MiB more");
  print("review_private_after_a_minute", privateMemory(desk.pid) - before, "MiB more");
});
