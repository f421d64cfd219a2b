import { execSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Locator } from "@playwright/test";
import type { App } from "./test.ts";

/** A git repository, as someone at the desk has it. */
export class Repository {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
    mkdirSync(root, { recursive: true });
    this.run("git init -q && git config user.name Sam && git config user.email sam@shop.example");
  }

  run(script: string): string {
    return execSync(script, { cwd: this.root, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  write(name: string, contents: string | Buffer): void {
    mkdirSync(dirname(join(this.root, name)), { recursive: true });
    writeFileSync(join(this.root, name), contents);
  }

  commit(message: string): void {
    this.run(`git add -A && git commit -qm '${message}'`);
  }

  /** The mode and bytes of each file in the work tree, by its path. */
  files(): Record<string, string> {
    const paths = this.run("find . -name .git -prune -o -type f -print").split("\n");
    const state = (file: string): string => `${statSync(file).mode.toString(8)} ${readFileSync(file, "latin1")}`;
    return Object.fromEntries(paths.map((path) => [path.slice(2), state(join(this.root, path))]));
  }

  hook(file: string, script: string): void {
    this.write(file, `#!/bin/sh\n${script}\n`);
    chmodSync(join(this.root, file), 0o755);
  }

  /** Adds a bare remote in `folder`, which prints `link` as a forge would. */
  addRemote(folder: string, link: string): void {
    this.run(`git init -q --bare ${folder} && git remote add origin ${folder} && mkdir -p ${folder}/hooks`);
    writeFileSync(join(folder, "hooks/post-receive"), `#!/bin/sh\necho Visit ${link}\n`, { mode: 0o755 });
  }
}

/** Taps the rows of `diff` that `selectors` match, and saves a comment on them. */
export async function comment(app: App, diff: Locator, selectors: string[], text: string): Promise<void> {
  for (const selector of selectors) await diff.locator(selector).first().tap();
  await app.pane.getByRole("textbox", { name: "Comment" }).fill(text);
  await app.button("Save comment").tap();
}

/** One file of the continuous diff. */
export function changed(app: App, path: string): Locator {
  return app.changes.getByRole("group", { name: path, exact: true });
}

/** The header of each file in the continuous diff. */
export function headers(app: App): Locator {
  return app.changes.locator(".changed-file > header .file");
}
