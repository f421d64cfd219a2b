import { audit } from "../support/audit.ts";
import { type Desk, Pane, TOKEN } from "../support/desk.ts";
import { Puppet, type Screen, claude, recorded } from "../support/puppet.ts";
import { expect, test } from "../support/test.ts";

/** A stand-in with a teammate's command line, in a split as Claude Code makes them. */
async function teammate(desk: Desk, lead: Pane, name: string, color: string): Promise<Pane> {
  const record = `stty raw -echo; printf ready; while IFS= read -rn1 -d "" key; do printf %s "$key" >>${name}.keys; done`;
  const command = `exec .team/claude -c '${record}' claude --agent-name ${name} --team-name shop --agent-color ${color}`;
  const pane = new Pane(desk, desk.tmux("split-window", "-dPF#{pane_id}", "-t", lead.id, "-c", desk.folder, command));
  desk.tmux("select-layout", "-t", lead.id, "main-vertical");
  await pane.shows(/ready/);
  return pane;
}

function draw(pane: Pane, screen: Screen): void {
  pane.print(`\x1b[?1049h\x1b[?25l\x1b[H\x1b[2J${screen(Number(pane.format("#{pane_width}"))).join("\x1b[0m\r\n")}`);
}

test("a team is one card, and its page has each split live, in place and taking input @both", async ({ app, desk, page, isMobile }) => {
  const lead = await Puppet.start(desk, "team", claude.done(["● Started."]), { width: 240, height: 60 });
  const reviewer = await teammate(desk, lead.pane, "reviewer", "blue");
  const builder = await teammate(desk, lead.pane, "builder", "green");
  lead.draw(claude.done(["● Two teammates are working."]));
  draw(reviewer, claude.working(["● Reading cart.js"]));
  draw(builder, claude.done(["● Built it."]));
  await app.open();
  await expect(page.locator("article")).toHaveCount(1);
  await expect(app.row("team").getByRole("listitem")).toHaveText([/team-lead\s*Done/, /reviewer\s*Running/, /builder\s*Done/]);
  await expect(page.getByRole("button", { name: "1 Running" })).toBeVisible();
  await expect(page.getByRole("button", { name: "0 Done" })).toBeVisible();

  await app.row("team").getByRole("link").click();
  const split = (name: string) => page.getByRole("region", { name, exact: true });
  draw(reviewer, claude.working(["● Reading checkout.js"]));
  await expect(split("reviewer")).toContainText("Reading checkout.js");
  await expect(split("builder")).toContainText("Built it.");
  const [first, second, third] = await Promise.all(["team-lead", "reviewer", "builder"].map(async (name) => (await split(name).boundingBox())!));
  if (isMobile) {
    expect([second!.x, third!.x, first!.y < second!.y, second!.y < third!.y]).toEqual([first!.x, first!.x, true, true]);
  } else {
    expect([second!.x > first!.x, third!.x]).toEqual([true, second!.x]);
    expect(second!.y < third!.y).toBe(Number(reviewer.format("#{pane_top}")) < Number(builder.format("#{pane_top}")));
    expect(first!.width / second!.width).toBeCloseTo(0.5, 1);
  }

  await audit(page);

  await page.reload();
  await app.isLive();
  await expect(split("reviewer")).toContainText("esc to interrupt");
  await split("builder").getByRole("textbox").fill("now the tests");
  await split("builder").getByRole("button", { name: "Send", exact: true }).click();
  await expect.poll(() => desk.read("builder.keys")).toContain("now the tests");
  expect([lead.keys(), desk.read("reviewer.keys")]).toEqual(["", ""]);

  desk.tmux("kill-pane", "-t", reviewer.id);
  await expect(split("reviewer")).toHaveCount(0);
  await split("builder").getByRole("link").click();
  await expect(app.pane.getByRole("heading")).toContainText("builder");
  await app.pane.getByRole("link", { name: "Team" }).click();
  await expect(split("team-lead")).toContainText("Two teammates");
});

test("a lead names its mode, a teammate's page has its prompt, and each split has the keys", async ({ app, desk, page }) => {
  const lead = await Puppet.start(desk, "team", claude.done([]), { width: 200, height: 49 });
  const builder = await teammate(desk, lead.pane, "builder", "green");
  desk.tmux("resize-pane", "-t", lead.pane.id, "-x", "60");
  lead.draw(recorded("claude-team-lead-done-60x49"));
  draw(builder, claude.working());
  await app.open(lead.pane.page);
  await expect(app.button("Mode: Manual")).toBeVisible();

  await page.goto(desk.url + builder.page);
  lead.draw(recorded("claude-team-lead-permission-60x49"));
  draw(builder, recorded("claude-team-mate-awaiting-lead-139x24"));
  await expect(app.pane.getByRole("group", { name: "Prompt" })).toContainText("builder asks");
  await app.button("Yes").tap();
  await lead.gets("1");
  lead.draw(recorded("claude-team-lead-done-60x49"));
  draw(builder, claude.done(["● Built it."]));
  await expect(app.pane.getByRole("group", { name: "Prompt" })).toHaveCount(0);

  await app.pane.getByRole("link", { name: "Team" }).click();
  const split = page.getByRole("region", { name: "builder", exact: true });
  await split.getByRole("button", { name: "Down" }).tap();
  await expect.poll(() => desk.read("builder.keys")).toBe("\x1b[B");
  await page.screenshot({ path: test.info().outputPath("team.png") });
  await split.getByRole("textbox", { name: "Reply" }).fill("next");
  await split.getByLabel("More keys").tap();
  await split.getByRole("button", { name: "Send without Enter" }).tap();
  await expect.poll(() => desk.read("builder.keys")).toContain("next");
  expect(lead.keys()).toBe("1");
});

test("a teammate's scheduled reply is on the team's card, and is cancelled there", async ({ app, desk, request }) => {
  const lead = await Puppet.start(desk, "team", claude.done(["● Started."]), { width: 200, height: 49 });
  const builder = await teammate(desk, lead.pane, "builder", "green");
  lead.draw(claude.done(["● A teammate is working."]));
  draw(builder, claude.working());
  await app.open();
  await expect(app.row("team").getByRole("listitem").last()).toHaveText(/builder\s*Running/);
  const data = { paneId: builder.id, text: "now the tests", afterTurn: true };
  await expect(await request.post(`${desk.url}/api/pane/schedule?token=${TOKEN}`, { data })).toBeOK();
  const reply = app.row("team").getByRole("group", { name: "Scheduled reply" });
  await expect(reply).toHaveText(/To builder.*Sends when the turn ends.*now the tests/s);
  await reply.getByRole("button", { name: "Cancel" }).tap();
  await expect(reply).toHaveCount(0);
  expect(desk.read("builder.keys")).toBe("");
});
