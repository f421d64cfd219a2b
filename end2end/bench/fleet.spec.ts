// A real hub and NATS, with 100 simulated members of 50 panes each.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { type NatsConnection, connect, headers } from "@nats-io/transport-node";
import { WebSocket } from "ws";

import { TOKEN } from "../support/desk.ts";
import { expect, test } from "../support/test.ts";
import { longestTask, now, print, printSpread, timeInPage } from "./figures.ts";

const [MEMBERS, PANES] = [100, 50];
/** How many of each happen in the whole fleet, each second. */
const [STATUS_CHANGES, LINES] = [20, 200];

const [, PROTOCOL] = /PROTOCOL: &str = "(\d+)"/.exec(readFileSync(join(import.meta.dirname, "../../crates/fleet/src/wire.rs"), "utf8"))!;

type Pane = Record<string, unknown>;

/** Speaks the messages of crates/fleet/src/wire.rs. */
class Member {
  private readonly name: string;
  private readonly nats: NatsConnection;
  readonly panes: Pane[];
  private reports = 0;

  private constructor(name: string, nats: NatsConnection, like: Pane) {
    this.name = name;
    this.nats = nats;
    this.panes = Array.from({ length: PANES }, (_, number) => ({ ...like, id: `%${number}`, uid: `${number}`, session: `project${number}` }));
    nats.subscribe(`am.order.${name}`, {
      callback: (_, message) => {
        const { poll } = message.json<{ poll: { mark: number; whole: boolean } }>();
        const board = { now: new Date(), panes: this.panes, trouble: [] };
        this.report(poll.whole ? [{ hello: { build: "", board } }] : [], poll.mark);
      },
    });
  }

  static async join(code: string, like: Pane): Promise<Member> {
    const [, json, pass] = code.split(".");
    const { name, urls, certificate, serverName } = JSON.parse(Buffer.from(json, "base64url").toString());
    const tls = { ca: certificate, servername: serverName };
    return new Member(name, await connect({ servers: urls, user: `agent-monitor-member-${name}`, pass, tls }), like);
  }

  report(news: unknown[], mark?: number): void {
    const head = headers();
    head.set("Am-Protocol", PROTOCOL);
    const report = { run: "bench", number: ++this.reports, now: new Date(), news, viewed: [], mark };
    this.nats.publish(`am.report.${this.name}`, JSON.stringify(report), { headers: head });
  }

  close(): Promise<void> {
    return this.nats.close();
  }
}

function peakMemory(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

test("fleet", async ({ app, desk, page }) => {
  await desk.becomeHub();
  const codes = Array.from({ length: MEMBERS }, (_, number) => desk.command("fleet", "invite", `box${number}`));
  await (await desk.shell("home", "seq -f 'compiling crate number %g of the workspace' 40; sleep 6000")).shows(/number 40/);
  await desk.start();
  const snapshot = async (): Promise<Pane[]> => (await (await fetch(`${desk.url}/api/snapshot?lines=0&token=${TOKEN}`)).json()).panes;
  const [like] = await snapshot();
  await expect.poll(() => desk.command("fleet", "status")).not.toContain("can't be reached");
  await sleep(2000);
  const members: Member[] = [];
  for (const code of codes) members.push(await Member.join(code, like));
  await expect.poll(async () => (await snapshot()).length, { intervals: [2000] }).toBe(MEMBERS * PANES + 1);

  const socket = new WebSocket(`${desk.url.replace("http", "ws")}/api/live?token=${TOKEN}`);
  await once(socket, "message");
  const sent = new Map<string, number>();
  const times: number[] = [];
  socket.on("message", (data) => {
    const at = sent.get(JSON.parse(data.toString()).pane?.reason);
    if (at) times.push(now() - at);
  });
  let step = 0;
  const load = setInterval(() => {
    const member = members[(++step * 37) % MEMBERS];
    const pane = member.panes[Math.floor(step / 7) % PANES];
    if (step % (LINES / STATUS_CHANGES)) {
      return member.report([{ activity: { id: pane.id, at: new Date(), preview: { scroll: 1, keep: 99, insert: [`line ${step}`] } } }]);
    }
    Object.assign(pane, { status: pane.status === "running" ? "done" : "running", reason: `change ${step}`, since: new Date() });
    sent.set(`change ${step}`, now());
    member.report([{ pane }]);
  }, 1000 / LINES);

  try {
    await sleep(20_000);
    const count = sent.size;
    await expect.poll(() => times.length).toBeGreaterThanOrEqual(count);
    printSpread("fleet_status_change", times);
    socket.close();

    const opened = now();
    await app.signIn("/");
    await app.isLive();
    print("fleet_dashboard_live", now() - opened);
    await sleep(2000);
    print("fleet_longest_task", await longestTask(page, 5));
    const choose = async (): Promise<void> => void (await page.getByRole("combobox", { name: "Machine" }).selectOption("box42"));
    print("fleet_filter", await timeInPage(page, "change", "article", "box42", choose));
    print("fleet_hub_peak_rss", peakMemory(desk.pid), "MiB");
  } finally {
    clearInterval(load);
    await Promise.all(members.map((member) => member.close()));
  }
});
