// A desk of a given size: panes, a repository with changes, and an agent with a long transcript.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";

import { type Desk, TOKEN } from "../support/desk.ts";
import { Repository } from "../support/repository.ts";
import { PNG, Talker, line } from "../support/talker.ts";

const PROJECT = join(import.meta.dirname, "../..");
const FILES_PER_FOLDER = 25;
const IGNORE_RULES = ["node_modules/", "dist/", "coverage/", ".env", ".env.*", "*.log", "*.pyc", "__pycache__/", ".DS_Store", "*.swp"];

/** Real code in five languages, from this project. */
const SAMPLES = ["src/main.rs", "end2end/support/desk.ts", "tests/fake_agent.py", "style/30-base.css", "docs/review.md"];
const sample = (index: number): { extension: string; code: string } => {
  const name = SAMPLES[index % SAMPLES.length];
  return { extension: extname(name), code: `${readFileSync(join(PROJECT, name), "utf8").split("\n").slice(0, 60).join("\n")}\n` };
};

export function pathOf(index: number): string {
  const folder = Math.floor(index / FILES_PER_FOLDER);
  return `part${Math.floor(folder / 40)}/module${folder % 40}/file${index}.js`;
}

/** A repository with one commit, of this many small files and whatever is in `root` already. */
export function makeRepository(root: string, files: number): Repository {
  const repository = new Repository(root);
  for (let index = 0; index < files; index++) {
    if (index % FILES_PER_FOLDER === 0) mkdirSync(join(root, pathOf(index), ".."), { recursive: true });
    writeFileSync(join(root, pathOf(index)), `export const value${index} = ${index};\n`.repeat(40));
  }
  writeFileSync(join(root, ".gitignore"), IGNORE_RULES.join("\n"));
  // git trusts the index's entry for a file only if the index is newer.
  repository.run("git config gc.auto 0; git add .; git commit -qm first; git gc -q; sync; sleep 1.5; git status");
  return repository;
}

/** A repository in `shop`, with a branch on which `changed` files each have 60 new lines. Returns their paths too. */
export function makeChanges(desk: Desk, files: number, changed: number): [Repository, string[]] {
  const paths = Array.from({ length: changed }, (_, index) => `src/changed${index}${sample(index).extension}`);
  mkdirSync(join(desk.folder, "shop/src"), { recursive: true });
  for (const path of paths) writeFileSync(join(desk.folder, "shop", path), "\n");
  const repository = makeRepository(join(desk.folder, "shop"), files);
  repository.run("git checkout -qb work");
  paths.forEach((path, index) => appendFileSync(join(repository.root, path), sample(index).code));
  return [repository, paths];
}

let calls = 0;

/** A turn of ten commands, each with 4 KB of output, and an answer that has code. */
function turn(index: number): object[] {
  const { extension, code } = sample(index);
  const command = (): object[] => [line.call(`${++calls}`, "Bash", { command: "npm test | tail -130" }), line.result(`${calls}`, "ok 12 - the total has the tax\n".repeat(130))];
  const answer = line.answer(`That part is **done**:\n\n~~~~${extension.slice(1)}\n${code}~~~~`);
  return [line.user("go on"), ...Array.from({ length: 10 }, command).flat(), answer, line.end()];
}

/** Starts an agent in `shop`, with a transcript of about this many bytes that ends with an image and a subagent. */
export async function startAgent(desk: Desk, session: string, bytes: number): Promise<Talker> {
  const talker = await Talker.start(desk, [], { session, directory: "shop" });
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PNG.toString("base64") } };
  const turns = Array.from({ length: Math.ceil(bytes / JSON.stringify(turn(0)).length) }, (_, index) => turn(index));
  talker.delegate("a1", "Add payment", turns.slice(0, turns.length / 10).flat());
  talker.write([...turns.flat(), { type: "user", message: { content: [{ type: "text", text: "like this" }, image] } }, ...turn(turns.length).slice(-2)]);
  return talker;
}

/** Adds panes that each have 300 lines of history. */
export function addPanes(desk: Desk, count: number): void {
  for (let index = 0; index < count; index++) desk.session(`build${index}`, "seq -f 'test number %g ... ok' 340; exec cat", { width: 120, height: 40 });
}

/** Adds conversations that could be resumed in `shop`. */
export function addPastConversations(desk: Desk, count: number): void {
  const cwd = join(desk.folder, "shop");
  const folder = join(desk.folder, ".claude/projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"));
  mkdirSync(folder, { recursive: true });
  for (let index = 0; index < count; index++) {
    const lines = [line.user(`Task ${index}`), ...turn(index), ...turn(index + 1)];
    writeFileSync(join(folder, `${crypto.randomUUID()}.jsonl`), lines.map((entry) => `${JSON.stringify({ cwd, ...entry })}\n`).join(""));
  }
}

/** Sends a request to the desk's server, and fails unless it gets this status. */
export async function request(desk: Desk, path: string, body?: object, status = 200): Promise<string> {
  const isImage = body instanceof Buffer;
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": isImage ? "image/png" : "application/json" };
  const response = await fetch(desk.url + path, { headers, method: body ? "POST" : "GET", body: isImage ? new Uint8Array(body) : JSON.stringify(body) });
  const text = await response.text();
  if (response.status !== status) throw new Error(`${path} answered ${response.status}: ${text.slice(0, 300)}`);
  return text;
}

/** The CPU time, in ms, that `script` takes in `folder`. A shell measures it, since Node.js adds milliseconds to the start of a process. */
export function cpuOf(desk: Desk, folder: string, script: string): number {
  const timed = `TIMEFORMAT='%3U %3S'; { time { ${script}; } >/dev/null; } 2>&1`;
  const [user, system] = execFileSync("bash", ["-ec", timed], { cwd: folder, env: desk.env, encoding: "utf8" }).split(" ").map(Number);
  return (user + system) * 1000;
}
