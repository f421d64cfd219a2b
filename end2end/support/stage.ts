import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Desk, Pane } from "./desk.ts";
import { Puppet, type Screen, claude, grey, paint } from "./puppet.ts";
import { Talker, line } from "./talker.ts";

const said = (text: string): string => paint("48;5;236", `${grey("❯")} ${text}`);
const tool = (name: string, argument: string): string => `${paint("38;5;114", "●")} ${paint(1, name)}(${argument})`;
const result = (text: string): string => grey(`  ⎿  ${text}`);

const CART = [
  said("the cart total is off by a cent when a discount applies"),
  "",
  "● Each line is rounded before the discount, so the errors add up.",
  "",
  tool("Update", "src/cart.ts"),
  result("Added 2 lines, removed 1 line"),
  `     ${grey("41")}  export function total(cart: Cart) {`,
  `     ${paint("48;5;52", "42 -  return sum(cart.lines.map(rounded));")}`,
  `     ${paint("48;5;22", "42 +  const exact = sum(cart.lines);")}`,
  `     ${paint("48;5;22", "43 +  return round(exact * cart.discount);")}`,
  `     ${grey("44")}  }`,
  "",
  tool("Bash", "npm test"),
  result("38 passed (2.1s)"),
  "",
  "● The tests pass. The old bundle is still cached.",
  "",
];

const codexWorking: Screen = (width) => [
  "› move the sessions table to the new schema",
  "",
  `${paint(32, "•")} ${paint(1, "Edited")} migrations/0042_sessions.sql (${paint(32, "+18")} ${paint(31, "-3")})`,
  `${paint(32, "•")} ${paint(1, "Ran")} sqlx migrate run`,
  paint(2, "  └ Applied 42/migrate sessions (31ms)"),
  "• Now updating the queries that read it.",
  "",
  `• ${paint(1, "Working")} ${paint(2, "(1m 12s • esc to interrupt)")}`,
  "",
  paint(2, "─".repeat(width)),
  `${paint(1, "›")} ${paint(2, "Ask Codex to do anything")}`,
  paint(2, "─".repeat(width)),
  paint(2, "  GPT-6-Sol medium fast · ~/auth · Move sessions"),
  paint(2, "  ← for agents · ? for shortcuts"),
];

const FAILED_TESTS = [
  `test refunds::partial ... ${paint(31, "FAILED")}`,
  "",
  "thread 'refunds::partial' panicked at src/refunds.rs:88:",
  "  left: 4199",
  " right: 4200",
  "",
  `test result: ${paint(31, "FAILED")}. 38 passed; 2 failed`,
];

const PASSED_TESTS = [`tests/test_index.py ${paint(32, "..................")}`, `tests/test_query.py ${paint(32, "........")}`, paint(32, "========= 26 passed in 3.41s =========")];

/** A shell that has run a command called `name`, which printed `lines` and then did `ending`. */
async function ran(desk: Desk, session: string, window: string, command: string, lines: string[], ending = ":"): Promise<Pane> {
  const pane = await desk.shell(session, undefined, { window, directory: session });
  desk.install(command.split(" ")[0], `cat <<'END'\n${lines.join("\n")}\nEND\n${ending}`);
  pane.run(command);
  return pane;
}

/** Fills a desk with an afternoon's panes, one of each kind, and returns the one that is waiting. */
export async function stage(desk: Desk): Promise<Pane> {
  const asks = claude.asksToRun("rm -rf build && npm run build", { above: CART, purpose: "Rebuild from scratch" });
  const shop = await Puppet.start(desk, "shop", asks, { window: "cart", directory: "shop", height: 40 });
  const question = [said("add a guide to webhooks"), "", "● The guide is in docs/webhooks.md.", "", "  Should I link it from the sidebar too?"];
  await Puppet.start(desk, "docs", claude.done(question), { window: "guides", directory: "docs" });
  await Puppet.start(desk, "auth", codexWorking, { window: "schema", directory: "auth", agent: "codex" });
  await stageShells(desk);
  return shop.pane;
}

/** Adds shells: tests that failed and that passed, a server, and three where nothing is happening. */
export async function stageShells(desk: Desk): Promise<void> {
  await ran(desk, "billing", "tests", "cargo test", FAILED_TESTS, "exit 101");
  await ran(desk, "search", "tests", "pytest -q", PASSED_TESTS);
  const served = [`${paint(32, "ready")} on http://localhost:5173`, "GET /cart 200 in 14ms", "GET /checkout 200 in 22ms", "POST /orders 201 in 87ms"];
  await ran(desk, "web", "server", "vite dev", served, "exec -a vite bash -c 'sleep 600; :'");
  await desk.shell("notes", "echo 'renew the certificate'", { window: "todo" });
  await desk.shell("infra", "echo 'No changes.'", { window: "plan" });
  await desk.shell("scratch", undefined, { window: "bash" });
}

/** Adds a day's work by several agents in three repositories, each with a transcript. */
export async function stageAgents(desk: Desk): Promise<void> {
  let calls = 0;
  const call = (name: string, input: object, failed = false): object[] =>
    [line.call(`${++calls}`, name, input), (failed ? line.failure : line.result)(`${calls}`, "")];
  const edit = (file_path: string, added: number, removed: number, failed = false): object[] =>
    call("Edit", { file_path, old_string: "a\n".repeat(removed), new_string: "b\n".repeat(added) }, failed);
  const tests = (failed = false): object[] => call("Bash", { command: "npm test" }, failed);
  const turns: [string, string, object[], string?][] = [
    ["shop/coupons", "Add coupon codes", [...edit("coupon.ts", 31, 0), ...edit("cart.ts", 6, 9), ...edit("api.ts", 3, 3), ...tests()], "Coupons now apply before tax, and an expired one is refused with its date."],
    ["api/main", "Upgrade to Express 5", [...edit("server.ts", 12, 17), ...edit("routes.ts", 4, 4, true), ...tests(true)], "Express is upgraded, but two route tests still fail on wildcard paths."],
    ["site/dark-mode", "Dark mode for the docs", [...edit("theme.css", 48, 5), line.call("open", "Edit", { file_path: "Header.tsx", old_string: "a", new_string: "b" })]],
    ["api/main", "Why is /orders slow?", call("Read", { file_path: "orders.ts" }), "Each order loads its customer in a query of its own: 201 queries for one page."],
  ];
  for (const [index, [where, task, work, answer]] of turns.entries()) {
    const [directory, branch] = where.split("/");
    const request = { ...line.user(task), timestamp: new Date(Date.now() - 47_000 * (index + 2)) };
    const talker = await Talker.start(desk, [], { session: `cc_${directory}_d3d3151e_${index}`, directory });
    execFileSync("git", ["init", "-q", "-b", branch], { cwd: join(desk.folder, directory), stdio: "pipe" });
    talker.write([request, ...work, ...(answer ? [line.answer(answer), line.end()] : [])], answer ? claude.done([`● ${answer}`]) : claude.working());
  }
}
