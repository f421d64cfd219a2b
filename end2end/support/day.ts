import { join } from "node:path";

import type { Desk, Pane } from "./desk.ts";
import { Puppet, type Screen, claude, recorded } from "./puppet.ts";
import { Repository } from "./repository.ts";
import { Talker, line } from "./talker.ts";

const SERVER = `import express from "express";
import { list } from "./old-list.js";

const app = express();

app.get("/wishlist", (request, response) => {
  response.send(list.render(request.user));
});

app.listen(3000);
`;

const WISHLIST = `import { escape } from "./html.js";

const EMPTY = "<p>Nothing here yet.</p>";

function item({ name, price }) {
  return \`<li>\${escape(name)}: \${price}</li>\`;
}

export function render(user) {
  const items = user.wishes.map(item);
  if (!items.length) return EMPTY;
  return \`<ul>\${items.join("")}</ul>\`;
}

export function add(user, product) {
  user.wishes.push(product);
}
`;

let calls = 0;
const call = (name: string, input: object, failure?: string): object[] =>
  [line.call(`${++calls}`, name, input), failure ? line.failure(`${calls}`, failure) : line.result(`${calls}`, "")];
const reads = (...paths: string[]): object[] => paths.flatMap((file_path) => call("Read", { file_path }));
const edit = (file_path: string, added: number, removed: number): object[] =>
  call("Edit", { file_path, old_string: "a\n".repeat(removed), new_string: "b\n".repeat(added) });

export interface Day {
  /** Asks to run a command. */
  approval: Pane;
  /** Has finished, and left changes to review. */
  finished: Pane;
}

/** Starts an agent with a transcript, in a repository of its own name and on `branch`. */
async function agent(desk: Desk, where: string, task: string, work: object[], screen: Screen): Promise<Pane> {
  const [directory, branch] = where.split("/");
  const repository = new Repository(join(desk.folder, directory));
  repository.run(`git checkout -qB ${branch}`);
  const talker = await Talker.start(desk, [], { session: `cc_${directory}_d3d3151e_${++calls}`, directory, height: 40 });
  talker.write([{ ...line.user(task), timestamp: new Date(Date.now() - 40_000 - 3000 * calls) }, ...work], screen);
  return talker.puppet.pane;
}

/** Fills a desk with a day's tasks by agents, each with a transcript and a repository. */
export async function stageDay(desk: Desk): Promise<Day> {
  const answer = (text: string): object[] => [line.answer(text), line.end()];
  const migrate = { command: "npm run db:migrate", description: "Create the coupons table" };
  const approval = await agent(desk, "shop/coupons", "Add coupon codes to checkout. Expired ones should say when they ran out.", [
    line.title("Add coupon codes"),
    line.answer("I will add a `Coupon` model and apply it in the cart, before tax."),
    ...reads("cart.js", "checkout.js", "db/schema.sql", "tax.js"),
    ...edit("coupon.js", 31, 0),
    ...edit("cart.js", 7, 4),
    line.answer("The model is in place. It needs a table before the tests can run."),
    line.call("migrate", "Bash", migrate),
  ], claude.asksToRun(migrate.command, { purpose: migrate.description }));

  const store = new Repository(join(desk.folder, "store"));
  store.write("server.js", SERVER);
  store.write("old-list.js", "export const list = {\n  render: (user) => user.wishes.join(),\n};\n");
  store.run("git add -A && GIT_COMMITTER_DATE=2020-01-01T12:00 git commit -qm 'Start the store'");
  store.write("server.js", SERVER.replace('{ list } from "./old-list.js"', '* as list from "./wishlist.js"'));
  store.write("wishlist.js", WISHLIST);
  store.run("rm old-list.js");
  const finished = await agent(desk, "store/wishlist", "Build a wishlist page, with a test.", [
    line.title("Wishlist page"),
    ...reads("server.js", "old-list.js", "html.js"),
    ...edit("wishlist.js", 17, 0),
    ...edit("server.js", 1, 1),
    ...call("Bash", { command: "npm test" }),
    ...answer("The page is at `/wishlist`. Items are escaped, and the old list is gone."),
  ], claude.done(["● The page is at /wishlist."]));

  await agent(desk, "api/express-5", "Upgrade to Express 5", [
    ...edit("server.ts", 12, 17),
    ...call("Bash", { command: "npm test" }, "2 failing"),
    ...answer("Express is upgraded, but two route tests still fail on wildcard paths."),
  ], claude.done(["● Express is upgraded."]));
  await agent(desk, "site/dark-mode", "Dark mode for the docs", [
    ...edit("theme.css", 48, 5),
    line.call("open", "Edit", { file_path: "Header.tsx", old_string: "a", new_string: "b" }),
  ], claude.working());
  await agent(desk, "orders/main", "Why is /orders slow?", [
    ...reads("orders.ts"),
    ...answer("Each order loads its customer in a query of its own: 201 queries for one page."),
  ], claude.done(["● Each order loads its customer."]));
  await agent(desk, "etl/importer", "Tidy the importer", [line.call("tests", "Bash", { command: "pytest -q" })], claude.working());
  return { approval, finished };
}

/** An agent that shows a screen which was recorded from the real one. */
export async function stageRecording(desk: Desk, session: string, name: string): Promise<Pane> {
  const [width, height] = name.split("-").at(-1)?.split("x").map(Number) ?? [];
  return (await Puppet.start(desk, session, recorded(name), { width, height, directory: session })).pane;
}
