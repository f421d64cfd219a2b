import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import type { Desk, Pane, PaneOptions } from "./desk.ts";

/** A program with an agent's name that only records its keys. The test draws the screens. */
export class Puppet {
  readonly pane: Pane;
  private readonly keysFile: string;

  private constructor(pane: Pane, keysFile: string) {
    this.pane = pane;
    this.keysFile = keysFile;
  }

  static async start(desk: Desk, session: string, screen: Screen, options: PaneOptions & { agent?: string } = {}): Promise<Puppet> {
    const folder = join(desk.folder, `.${session}`);
    const program = join(folder, options.agent ?? "claude");
    mkdirSync(folder);
    symlinkSync("/bin/bash", program);
    const record = `echo $$ >${folder}/pid; stty raw -echo; printf ready; while IFS= read -rn1 -d "" key; do printf %s "$key" >>${folder}/keys; done`;
    const puppet = new Puppet(await desk.shell(session, `${program} -c '${record}'`, options), `.${session}/keys`);
    await puppet.pane.shows(/^ready/m);
    puppet.draw(screen);
    return puppet;
  }

  draw(screen: Screen): void {
    const rows = screen(Number(this.pane.format("#{pane_width}")));
    this.pane.print(`\x1b[?1049h\x1b[?25l\x1b[H\x1b[2J${rows.join("\x1b[0m\r\n")}`);
  }

  pid(): number {
    return Number(this.pane.desk.read(join(this.keysFile, "../pid")));
  }

  keys(): string {
    return this.pane.desk.read(this.keysFile);
  }

  async gets(keys: string): Promise<void> {
    await expect.poll(() => this.keys(), { intervals: [20] }).toContain(keys);
  }
}

/** Lays out a screen's rows for a pane of this width. */
export type Screen = (width: number) => string[];

/** A real agent's screen, from the detector's recordings. A recording's name ends in its size. */
export function recorded(name: string): Screen {
  const file = join(import.meta.dirname, `../../crates/detect/tests/screens/${name}.json`);
  return () => JSON.parse(readFileSync(file, "utf8")).screen_ansi.replace(/\n$/, "").split("\n");
}

export const paint = (code: string | number, text: string): string => `\x1b[${code}m${text}\x1b[0m`;
export const grey = (text: string): string => paint("38;5;248", text);
const selected = (text: string): string => paint("38;5;153", text);

function inputBox(width: number, draft: string, footer: string): string[] {
  const rule = paint("38;5;244", "─".repeat(width));
  return ["", rule, `❯\u00a0${draft}`, rule, grey(`  ⏸ manual mode on · ${footer}`)];
}

function menu(options: string[]): string[] {
  return options.map((label, index) => (index ? `   ${grey(`${index + 1}.`)} ${label}` : ` ${selected(`❯ 1. ${label}`)}`));
}

/** Screens laid out as Claude Code lays them out. `above` is the conversation so far. */
export const claude = {
  done: (above: string[], draft = ""): Screen => (width) =>
    [...above, "", grey("✻ Worked for 48s · done 10:48 AM"), ...inputBox(width, draft, "? for shortcuts")],

  working: (above: string[] = []): Screen => (width) =>
    [...above, "", paint("38;5;174", "✻ Thinking…"), ...inputBox(width, "", "esc to interrupt")],

  asksToRun: (command: string, { above = [] as string[], purpose = "Tidy up", hidden = 0 } = {}): Screen => (width) => [
    ...above,
    selected("─".repeat(width)),
    ...(hidden ? [] : [paint("1;38;5;153", " Bash command"), grey(` ${purpose}`), grey("╌".repeat(width))]),
    ` ${hidden ? "│ " : ""}${command}`,
    grey("╌".repeat(width)),
    " Do you want to proceed?",
    ...menu(["Yes", `Yes, and don't ask again for ${command.split(" ")[0]} commands in ~/shop`, "No"]),
    "",
    ...(hidden ? [grey(` ↑ ${hidden} more lines`)] : []),
    grey(" tab to amend · esc to cancel"),
  ],

  asksWhich: (question: string, options: [string, string][]): Screen => (width) => [
    "─".repeat(width),
    "  Ask · Features",
    "",
    `  ${question}`,
    ...options.flatMap(([label, description], index) => [
      `  ${index ? " " : selected("❯")} ${index + 1}. [ ] ${label}`,
      grey(`           ${description}`),
    ]),
    `    ${options.length + 1}. [ ] ${grey("Type something else")}`,
    paint(1, "       Submit"),
    "",
    grey("  ↑/↓ to navigate · space to toggle · esc to cancel"),
  ],
};
