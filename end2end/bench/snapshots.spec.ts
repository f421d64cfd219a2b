// A snapshot's time and size, beside `git status` on the same files, and what a person waits for.
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import type { Desk } from "../support/desk.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { expect, test } from "../support/test.ts";
import { now, percentile, print } from "./figures.ts";
import { makeRepository, pathOf, request } from "./workplace.ts";

const SAMPLES = 9;

function run(desk: Desk, folder: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd: folder, env: desk.env, encoding: "utf8" });
}

/** A shell takes the time, since Node.js adds milliseconds to the start of a process. */
function timeGitStatus(desk: Desk, root: string): number {
  const script = "start=$EPOCHREALTIME; git --no-optional-locks status --porcelain >/dev/null; echo $start $EPOCHREALTIME";
  const [start, end] = run(desk, root, "bash", "-ec", script).split(" ").map(Number);
  return (end - start) * 1000;
}

async function timed(work: () => unknown): Promise<number> {
  const start = now();
  await work();
  return now() - start;
}

for (const files of [1000, 100_000]) {
  test(`turns that change 6 of ${files} files`, async ({ desk }) => {
    test.setTimeout(900_000);
    const root = join(desk.folder, "shop");
    makeRepository(root, files);
    const puppet = await Puppet.start(desk, "shop", claude.done([]), { directory: "shop" });
    await desk.start({ LOG_LEVEL: "debug" });
    const snapshots = (): number[] => [...desk.log.matchAll(/took a snapshot microseconds=(\d+)/g)].map(([, time]) => Number(time) / 1000);
    const snapshotAfter = async (act: () => void): Promise<number> => {
      const known = snapshots().length;
      act();
      await expect.poll(() => snapshots().length, { intervals: [20], timeout: 200_000 }).toBeGreaterThan(known);
      // What follows a snapshot must not count towards the next figure.
      await sleep(1500);
      return snapshots()[known];
    };
    const api = async (route: string, body?: object): Promise<{ version: string; total: number }> => JSON.parse(await request(desk, `/api/pane/${route}`, body));
    const size = (): number => parseInt(run(desk, desk.folder, "sh", "-c", "du -sk $(find . -path ./shop -prune -o -name snapshots -print)"));
    const first = await snapshotAfter(() => undefined);
    const firstSize = size();

    const paneId = puppet.pane.id;
    const times: Record<string, number[]> = { git_status: [], unchanged: [], changed: [], list: [], undo: [] };
    for (let sample = 0; sample < SAMPLES; sample++) {
      times.unchanged.push(await snapshotAfter(() => puppet.draw(claude.working())));
      for (let edit = 1; edit <= 5; edit++) appendFileSync(join(root, pathOf((edit * files) / 8 + sample)), "// edited\n");
      writeFileSync(join(root, `new${sample}.js`), "new\n");
      times.git_status.push(timeGitStatus(desk, root));
      times.changed.push(await snapshotAfter(() => puppet.draw(claude.done([`Turn ${sample}`]))));
      let version = "";
      times.list.push(await timed(async () => {
        const list = await api(`diff?scope=turn&paneId=${encodeURIComponent(paneId)}`);
        expect(list.total).toBe(6);
        version = list.version;
      }));
      times.undo.push(await timed(() => api("undo", { paneId, version })));
      await sleep(3000);
    }
    print(`${files}_first_snapshot`, first);
    print(`${files}_first_size`, firstSize, "KiB");
    print(`${files}_size_per_turn`, (size() - firstSize) / SAMPLES, "KiB");
    for (const [name, samples] of Object.entries(times)) print(`${files}_${name}`, percentile(samples, 50));
    for (const name of ["unchanged", "changed"]) print(`${files}_${name}_ratio`, percentile(times[name], 50) / percentile(times.git_status, 50), "x git status");
  });
}
