import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Desk, PaneOptions } from "./desk.ts";
import { Puppet, type Screen, claude } from "./puppet.ts";

/** Lines of Claude Code's transcript. */
export const line = {
  title: (aiTitle: string) => ({ type: "ai-title", aiTitle }),
  end: () => ({ type: "system", subtype: "turn_duration" }),
  failure: (id: string, content: string) => ({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: id, content, is_error: true }] } }),
  user: (content: string) => ({ type: "user", message: { content } }),
  answer: (text: string) => ({ type: "assistant", message: { content: [{ type: "text", text }] } }),
  call: (id: string, name: string, input: object) => ({ type: "assistant", message: { content: [{ type: "tool_use", id, name, input }] } }),
  result: (id: string, content: string) => ({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: id, content }] } }),
};

/** A puppet that keeps a transcript, where Claude Code keeps its own. */
export class Talker {
  readonly puppet: Puppet;
  private file = "";
  private sessionId = "";
  private draws = 0;

  private constructor(puppet: Puppet) {
    this.puppet = puppet;
  }

  static async start(desk: Desk, lines: object[], options?: PaneOptions & { session?: string }): Promise<Talker> {
    const talker = new Talker(await Puppet.start(desk, options?.session ?? "shop", claude.done([]), options));
    talker.begin();
    talker.write(lines);
    return talker;
  }

  /** Starts another conversation, as `/clear` does. */
  begin(): void {
    const folder = join(this.puppet.pane.desk.folder, ".claude");
    for (const name of ["sessions", "projects/-shop"]) mkdirSync(join(folder, name), { recursive: true });
    this.sessionId = randomUUID();
    this.report(undefined);
    this.file = join(folder, `projects/-shop/${this.sessionId}.jsonl`);
  }

  /** Writes the status file. With no `status`, only the screen says what the agent is doing. */
  report(status: "busy" | "waiting" | "idle" | undefined): void {
    const file = join(this.puppet.pane.desk.folder, `.claude/sessions/${this.puppet.pid()}.json`);
    writeFileSync(file, JSON.stringify({ sessionId: this.sessionId, status }));
  }

  /** Adds to the transcript, and then changes the screen, as an agent would. */
  write(lines: object[], screen: Screen = claude.done([`⏺ Answer ${++this.draws}`])): void {
    this.append(lines);
    this.puppet.draw(screen);
  }

  /** Adds to the transcript of a subagent. */
  delegate(id: string, description: string, lines: object[]): void {
    const folder = join(this.file.replace(/\.jsonl$/, ""), "subagents");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `agent-${id}.meta.json`), JSON.stringify({ description }));
    appendFileSync(join(folder, `agent-${id}.jsonl`), lines.map((entry) => `${JSON.stringify({ timestamp: new Date(), isSidechain: true, ...entry })}\n`).join(""));
  }

  /** Adds to the transcript, and leaves the screen as it is. */
  append(lines: object[]): void {
    appendFileSync(this.file, lines.map((entry) => `${JSON.stringify({ timestamp: new Date(), ...entry })}\n`).join(""));
  }
}

/** A whole PNG file, of 8 by 8 red pixels. */
export const PNG = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEklEQVR4nGP4z8CAFWEXHbQSACj/P8Fu7N9hAAAAAElFTkSuQmCC", "base64");
