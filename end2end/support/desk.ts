import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { expect } from "@playwright/test";

import { Sandbox, freePort } from "./sandbox.mjs";

export const TOKEN = "0123456789abcdef0123456789abcdef";
const BINARY = resolve(process.env.AGENT_MONITOR_BIN ?? join(import.meta.dirname, "../../target/debug/agent-monitor"));

export interface PaneOptions {
  width?: number;
  height?: number;
  window?: string;
  directory?: string;
}

/** One test's own home folder, tmux server and Agent Monitor. */
export class Desk extends Sandbox {
  private server?: ChildProcess;
  private port = 0;
  log = "";
  binary = BINARY;

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** The server's process id. */
  get pid(): number {
    return this.server?.pid ?? 0;
  }

  /** Runs one of our commands in `directory`, and returns what it printed. */
  cli(args: string[], directory = this.folder): string {
    return execFileSync(this.binary, args, { env: this.env, cwd: directory, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  /** Starts a session whose one pane runs `command`. */
  session(name: string, command: string, options: PaneOptions = {}): Pane {
    const { width = 80, height = 24, window = "main" } = options;
    const directory = resolve(this.folder, options.directory ?? ".");
    mkdirSync(directory, { recursive: true });
    const size = ["-x", `${width}`, "-y", `${height}`];
    const id = this.tmux("new-session", "-dPF#{pane_id}", "-s", name, "-n", window, "-c", directory, ...size, command);
    return new Pane(this, id);
  }

  /** Starts a session with a shell, and runs `line` at its prompt. */
  async shell(name: string, line?: string, options?: PaneOptions): Promise<Pane> {
    const pane = this.session(name, "PS1='$ ' BASH_SILENCE_DEPRECATION_WARNING=1 exec bash --norc", options);
    await pane.shows(/^\$$/m);
    if (line) pane.run(line);
    return pane;
  }

  /** Puts a shell script on the PATH of the desk's panes. */
  install(name: string, script: string): void {
    mkdirSync(join(this.folder, "bin"), { recursive: true });
    writeFileSync(join(this.folder, "bin", name), `#!/bin/bash\n${script}\n`, { mode: 0o755 });
  }

  /**
   * Puts tests/fake_agent.py on the PATH of the desk's panes, as `claude`. Each start begins a conversation
   * with `request`, and is noted in the file `starts`.
   */
  installAgent(request: string): void {
    for (const name of ["bin", "habits"]) mkdirSync(join(this.folder, name), { recursive: true });
    symlinkSync(join(import.meta.dirname, "../../tests/fake_agent.py"), join(this.folder, "bin/claude"));
    writeFileSync(join(this.folder, "habits/resumable"), request);
  }

  /** The text of a file in the desk's folder, or nothing if it is not there yet. */
  read(name: string): string {
    return readFileSync(join(this.folder, name), { encoding: "utf8", flag: "a+" });
  }

  /** Runs `agent-monitor` to its end, and gives what it printed. */
  command(...args: string[]): string {
    return this.cli(args);
  }

  /** Makes this desk a fleet's hub, with NATS on a free port. */
  async becomeHub(): Promise<void> {
    this.command("fleet", "init", "--listen", `127.0.0.1:${await freePort()}`);
  }

  /** Starts the server. A server that has run before gets the same port again. */
  async start(settings: Record<string, string> = {}): Promise<void> {
    this.port ||= await freePort();
    const all = Object.entries({ PORT: `${this.port}`, TOKEN, ...settings });
    const env = { ...this.env, ...Object.fromEntries(all.map(([name, value]) => [`AGENT_MONITOR_${name}`, value])) };
    const server = spawn(this.binary, [], { env, cwd: this.folder });
    this.server = server;
    for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (this.log += text));
    const health = (): Promise<unknown> => fetch(`${this.url}/healthz`).then((reply) => reply.status, () => this.log);
    await expect.poll(health, { intervals: [50] }).toBe(200);
  }

  /** The text of `/api/snapshot`. */
  async snapshot(): Promise<string> {
    return (await fetch(`${this.url}/api/snapshot?lines=0&token=${TOKEN}`)).text();
  }

  /** Runs `agent-monitor pair`, and gives its code. */
  pair(...flags: string[]): string {
    return this.command("pair", ...flags).split("?code=")[1].slice(0, 11);
  }

  async stop(): Promise<void> {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
    this.server = undefined;
  }

  async close(): Promise<void> {
    await this.stop();
    this.remove();
  }
}

/** A pane, as someone at the desk has it. */
export class Pane {
  readonly desk: Desk;
  readonly id: string;

  constructor(desk: Desk, id: string) {
    this.desk = desk;
    this.id = id;
  }

  /** The path of the pane's page. */
  get page(): string {
    return `/pane/${this.id.slice(1)}`;
  }

  format(format: string): string {
    return this.desk.tmux("display-message", "-p", "-t", this.id, format);
  }

  screen(): string {
    return this.desk.tmux("capture-pane", "-p", "-t", this.id);
  }

  async shows(pattern: RegExp): Promise<void> {
    await expect.poll(() => this.screen(), { intervals: [50] }).toMatch(pattern);
  }

  press(...keys: string[]): void {
    this.desk.tmux("send-keys", "-t", this.id, ...keys);
  }

  /** Presses a key until `before` has gone, since a dialog that has just opened drops keys. Each press gets time to show. */
  async pressInDialog(key: string, before: RegExp): Promise<void> {
    await this.shows(before);
    await expect(async () => {
      if (before.test(this.screen())) this.press(key);
      await expect.poll(() => this.screen(), { intervals: [50], timeout: 5000 }).not.toMatch(before);
    }).toPass();
  }

  run(line: string): void {
    this.press("-l", line);
    this.press("Enter");
  }

  /** Presses Enter only once the words show, since Claude Code may take keys that come together for a paste. */
  async tellClaude(words: string): Promise<void> {
    this.press("-l", words);
    await this.shows(new RegExp(`^❯\\s${words}`, "m"));
    this.press("Enter");
  }

  /** Writes to the pane's terminal, as the pane's program would. */
  print(text: string): void {
    this.terminal()(text);
  }

  /** Returns a function that writes to the pane's terminal without running tmux, so that it can be timed. */
  terminal(): (text: string) => void {
    const tty = this.format("#{pane_tty}");
    return (text) => writeFileSync(tty, text);
  }
}
