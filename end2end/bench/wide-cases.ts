// What the wide benchmark times: every page, route and command. A new feature adds its own here.
import { spawnSync } from "node:child_process";
import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Pane } from "../support/desk.ts";
import { claude } from "../support/puppet.ts";
import type { Repository } from "../support/repository.ts";
import { PNG, type Talker, line } from "../support/talker.ts";
import { type App, expect } from "../support/test.ts";
import { request } from "./workplace.ts";

/** The routes and commands that are not timed, each with the reason. */
export const LEFT_OUT: Record<string, string> = {
  "POST /api/notifications/answer": "is POST /api/answer, with a token from a notification",
  "POST /api/push/subscribe": "needs a browser's push service",
  "POST /api/push/unsubscribe": "needs a browser's push service",
  "agent-monitor service": "waits for the system's service manager",
  "page /unlock": "needs a passkey",
};

export interface Stage {
  app: App;
  repository: Repository;
  /** The paths of the changed files. */
  changed: string[];
  /** An agent with a long transcript, in the repository. */
  talker: Talker;
  /** tests/fake_agent.py, which takes input as Claude Code does. */
  agent: Pane;
  shell: Pane;
  /** Times `work` a few times. `prepare` runs before each, and is not timed. A name starts with the page, route or command. */
  time<T>(name: string, work: (prepared: T) => unknown, prepare?: (sample: number) => T | Promise<T>): Promise<void>;
}

function helpers({ app: { desk }, time }: Stage) {
  const get = async (route: string, query: Record<string, string> = {}) => JSON.parse(await request(desk, `/api/${route}?${new URLSearchParams(query)}`));
  const post = async (route: string, body: object) => JSON.parse(await request(desk, `/api/${route}`, body));
  const run = (words: string[], statuses = [0]): string => {
    const { status, stdout, stderr } = spawnSync(desk.binary, words, { env: desk.env, cwd: join(desk.folder, "shop"), encoding: "utf8", maxBuffer: Infinity });
    expect(statuses, stderr).toContain(status);
    return stdout;
  };
  return {
    desk,
    get,
    post,
    run,
    timeGet: (route: string, query: Record<string, string> = {}, note = "", status = 200) =>
      time(`GET /api/${route} ${note}`, () => request(desk, `/api/${route}?${new URLSearchParams(query)}`, undefined, status)),
    timePost: (route: string, body: (sample: number) => object | Promise<object>, note = "") =>
      time(`POST /api/${route.split("?")[0]} ${note}`, (prepared) => post(route, prepared), body),
    timeCommand: (name: string, words: (sample: number) => string[] | Promise<string[]> = () => [], statuses = [0]) =>
      time(`agent-monitor ${name}`, (prepared) => run([...name.split(" "), ...prepared], statuses), words),
    /** Waits until the pane has one of these statuses, and returns the pane. */
    reaches: async (paneId: string, status: string) => {
      const { pane } = await get("pane", { paneId, for: status });
      expect(status.split(",")).toContain(pane.status);
      return pane;
    },
  };
}

/** Each page, until it gets live updates. */
async function pages({ app, talker, shell, changed, time }: Stage): Promise<void> {
  const { page } = talker.puppet.pane;
  const addresses = [
    ["/", "/"],
    ["/pane/*id terminal", shell.page],
    ["/pane/*id conversation", page],
    ["/pane/*id changes", `${page}?view=changes`],
    ["/pane/*id changes of the branch", `${page}?view=changes&scope=branch`],
    ["/pane/*id the last changed file", `${page}?view=changes&scope=uncommitted&file=${changed.at(-1)}`],
    ["/pane/*id commit", `${page}?view=commit`],
    ["/pane/*id folder", `${page}?view=files`],
    ["/pane/*id file", `${page}?view=files&file=${changed[0]}`],
    ["/pane/*id subagent", `${page}?view=subagent&subagent=a1`],
    ["/team/*id", page.replace("pane", "team")],
    ["/new", "/new"],
    ["/resume", `/resume?${new URLSearchParams({ path: join(app.desk.folder, "shop") })}`],
    ...["/restore", "/tidy", "/settings"].map((path) => [path, path]),
  ];
  for (const [name, address] of addresses) {
    await time(`page ${name}`, async () => {
      await app.load(app.desk.url + address);
      await app.page.waitForFunction(() => document.querySelector("#app[data-link=live]") && ![...document.querySelectorAll("div.unloaded:not(:empty), p.unloaded")].some((view) => view.checkVisibility()));
    }, () => app.page.goto("about:blank"));
  }
  await app.page.goto("about:blank");
}

async function reading(stage: Stage): Promise<void> {
  const { desk, get, timeGet } = helpers(stage);
  const [paneId, path] = [stage.talker.puppet.pane.id, stage.changed[0]];
  for (const route of ["snapshot", "server", "server/folders", "quota", "fleet", "notifications", "push/key", "scheduled", "sessions/restorable", "worktrees", "openapi.json"]) await timeGet(route);
  for (const route of ["pane", "pane/explain", "pane/conversation", "pane/folder"]) await timeGet(route, { paneId });
  await timeGet("pane/history", { paneId: stage.shell.id, lines: "2000" });
  await timeGet("pane/subagent", { paneId, subagent: "a1" });
  const { id, messages } = await get("pane/conversation", { paneId });
  await timeGet("pane/conversation/image", { paneId, conversation: id, image: messages.flatMap((message: { images?: string[] }) => message.images ?? [])[0] });
  for (const word of ["/re", "@file99"]) await timeGet("pane/completions", { paneId, word }, word);
  for (const scope of ["uncommitted", "branch"]) {
    await timeGet("pane/diff", { paneId, scope }, scope);
    await timeGet("pane/diff/file", { paneId, scope, path }, scope);
  }
  await timeGet("pane/file", { paneId, path });
  await timeGet("pane/file", { paneId, path: "/tmp/plan.md" }, "that the agent never named", 404);
  for (const route of ["session/places", "session/conversations"]) await timeGet(route, { path: join(desk.folder, "shop") });
}

async function typing(stage: Stage): Promise<void> {
  const { desk, get, post, reaches, timePost, timeCommand } = helpers(stage);
  const [paneId, shell] = [stage.agent.id, { paneId: stage.shell.id }];
  const order = (what: string, status: string) => {
    writeFileSync(join(desk.folder, "order"), what);
    renameSync(join(desk.folder, "order"), join(desk.folder, `order-${paneId}`));
    return reaches(paneId, status);
  };
  const ask = async () => {
    await order("idle", "idle,done");
    await order("command", "waiting");
    await expect.poll(async () => (await get("pane", { paneId })).pane.prompt).not.toBeNull();
    return (await get("pane", { paneId })).pane;
  };
  await timePost("send", () => ({ paneId, text: "go on" }));
  await timeCommand("send", () => [paneId, "go on"]);
  await timePost("answer", async () => ({ paneId, promptId: (await ask()).prompt.id, choices: [0] }));
  await timeCommand("answer", async () => [(await ask()).id, "allow"]);
  await timePost("pane/interrupt", async () => ({ paneId: (await order("interruptible", "running")).id }));
  await timePost("pane/mode", () => ({ paneId }));
  await timePost(`key?${new URLSearchParams({ ...shell, key: "Enter" })}`, () => ({}));
  await timePost("keys", () => ({ ...shell, keys: [{ key: "Enter" }] }));
  await timePost(`pane/image?${new URLSearchParams(shell)}`, async () => {
    await post("keys", { ...shell, keys: [{ key: "C-u" }] });
    return PNG;
  });
  const later = (sample: number) => ({ paneId, text: `reply ${sample}`, at: new Date(Date.now() + 3e6).toISOString() });
  await timePost("pane/schedule", later);
  await timePost("pane/schedule/cancel", async () => ({ paneId, id: (await get("scheduled")).replies[0].id }));
  await timePost("pane/tags", (sample) => ({ ...shell, tags: [`tag${sample}`] }));
  await timePost("session/tags", (sample) => ({ session: "shell", tags: [`tag${sample}`] }));
  await timePost("pane/progress", (percent) => ({ ...shell, progress: { percent, label: "Building" } }));
  await timePost("pane/notify", () => ({ ...shell, title: "Built" }));
  await timePost("notifications/mute", (sample) => ({ ...shell, muted: sample % 2 > 0 }));
  await timePost("notifications/test", () => ({ channel: "webhook" }));
  await timeCommand("tag", (sample) => ["--pane", shell.paneId, `mine${sample}`]);
  await timeCommand("progress", () => ["--pane", shell.paneId, "40%"]);
  await timeCommand("notify", () => ["--pane", shell.paneId, "--title", "Built"]);
  await post("pane/progress", { ...shell, progress: null });
}

async function changing(stage: Stage): Promise<void> {
  const { get, post, reaches, timeGet, timePost } = helpers(stage);
  const { talker, repository, changed } = stage;
  const paneId = talker.puppet.pane.id;
  const edit = (path: string) => appendFileSync(join(repository.root, path), "// edited\n");
  await expect(async () => {
    talker.write([line.user("edit them")], claude.working());
    await reaches(paneId, "running");
    await get("pane/diff", { paneId, scope: "turn" });
    changed.forEach(edit);
    talker.write([line.answer("Edited."), line.end()]);
    await reaches(paneId, "done");
    await expect.poll(async () => (await get("pane/diff", { paneId, scope: "turn" })).turn, { timeout: 15_000 }).toMatchObject({ canUndo: true });
  }).toPass();
  await timeGet("pane/diff", { paneId, scope: "turn" }, "turn");
  await timeGet("pane/undo/preview", { paneId, direction: "undo" });
  /** The body for a route, once the turn has been put in the state that the route needs. */
  const ready = async (direction: string, opposite: string) => {
    const body = async (direction: string) => ({ paneId, ...(await get("pane/undo/preview", { paneId, direction })) });
    const { version, total, obstacle } = await body(opposite);
    if (total && !obstacle) await post(`pane/${opposite}`, { paneId, version });
    return { paneId, version: (await body(direction)).version };
  };
  await timePost("pane/undo", () => ready("undo", "redo"));
  await timePost("pane/redo", () => ready("redo", "undo"));
  await timePost("pane/commit", async () => {
    changed.forEach(edit);
    const { version, files } = await get("pane/diff", { paneId });
    return { paneId, version, message: "Edit", files: files.map(({ path, version }: Record<string, string>) => ({ path, version })) };
  });
  repository.run("git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q origin");
  await timePost("pane/push", async () => {
    repository.run("git commit -q --allow-empty -m More");
    return { paneId, version: (await get("pane/diff", { paneId })).version };
  });
}

async function sessions(stage: Stage): Promise<void> {
  const { desk, get, post, timePost, timeCommand } = helpers(stage);
  const path = join(desk.folder, "shop");
  const inWorktrees: string[] = [];
  await timePost("session/new", (sample) => ({ launcher: "claude", path, name: `task${sample}` }));
  const inWorktree = async (body: object) => inWorktrees.push((await post("session/new", body)).paneId);
  await stage.time("POST /api/session/new in a new worktree", inWorktree, (sample) => ({ launcher: "shell", path, worktree: `branch${sample}` }));
  await timePost("session/kill", (sample) => ({ session: `task${sample}` }));
  await timePost("pane/kill", () => ({ paneId: inWorktrees.pop() }));
  await stage.time("GET /api/worktrees with some", () => get("worktrees"));
  await timePost("worktree/remove", async () => {
    const [{ path, ignoredVersion }] = (await get("worktrees")).worktrees;
    return { path, ignoredVersion };
  });
  await timeCommand("new", () => ["shell"]);
  for (const name of ["cc", "cx", "claude-teams"]) await timeCommand(`${name} --detach`);
}

async function commands(stage: Stage): Promise<void> {
  const { desk, run, timeCommand } = helpers(stage);
  for (const name of ["tree", "tree --json", "pair", "devices", "fleet status", "token", "shell-init zsh", "completions zsh", "restore --list", "help"]) await timeCommand(name);
  await timeCommand("explain", () => [stage.agent.id]);
  await timeCommand("wait", () => [stage.agent.id, "--for", "idle,done,running"]);
  await timeCommand("man", () => [join(desk.folder, "man")]);
  await stage.time("agent-monitor status-line add", () => run(["status-line", "add"]), () => run(["status-line", "remove"]));
  // These find no phone, and say so.
  await timeCommand("doctor", () => [], [0, 1]);
  await timeCommand("setup --dry-run", () => [], [0, 1]);
}

/** This comes last, since it ends tmux. */
async function restoring(stage: Stage): Promise<void> {
  const { desk, get, reaches, timePost } = helpers(stage);
  await stage.time("agent-monitor serve, until it answers", () => desk.start(), () => desk.stop());
  const lost = async () => {
    const pane = await desk.shell(`lost${Date.now()}`, "claude", { directory: "shop" });
    await expect.poll(() => desk.read(".local/state/agent-monitor/agents.json")).toContain(pane.format("#{session_name}"));
    await reaches(pane.id, "idle");
    const session = pane.format("#{session_name}");
    desk.tmux("kill-server");
    const find = async () => (await get("sessions/restorable")).sessions.find((one: { session: string }) => one.session === session)?.id;
    await expect.poll(find).toBeDefined();
    return { ids: [await find()], force: true };
  };
  await timePost("sessions/restore", lost);
  await timePost("sessions/dismiss", async () => ({ ids: (await lost()).ids }));
}

export const CASES = [pages, reading, typing, changing, sessions, commands, restoring];
