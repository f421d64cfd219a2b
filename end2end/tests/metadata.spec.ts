import { leaveHeight, ready } from "../support/finger.ts";
import { expect, test } from "../support/test.ts";

test("tags from the menu name a card, filter the list and outlive the server @both", async ({ app, desk, page }) => {
  const web = await desk.shell("web", "sleep 600");
  await desk.shell("api", "sleep 600");
  await app.open(web.page);
  for (const [label, tags] of [["Pane tags", "frontend-claude, <b>x</b>"], ["Session tags", "shop"]] as const) {
    await app.button("Pane menu").click();
    if (label === "Pane tags") await app.menu.getByText("Tags", { exact: true }).click();
    await app.pane.getByLabel(label).fill(tags);
    await ready(app.button("Save").first());
    await app.pane.getByLabel(label).press("Enter");
    await expect(app.pane.getByLabel(label)).toBeHidden();
  }
  await expect(app.pane.getByRole("heading")).toContainText("frontend-claude web");

  await page.goto("about:blank");
  await desk.stop();
  await app.open();
  await expect(app.row("frontend-claude").locator(".chip")).toHaveText(["sleep", "#<b>x</b>", "#shop"]);
  await page.getByRole("button", { name: "#shop" }).click();
  await expect(page.locator("article .session")).toHaveText(["frontend-claude"]);
  await page.getByRole("button", { name: "#shop" }).click();
  await expect(page.locator("article")).toHaveCount(2);
});

test("a card shows the branch, a port, progress and the last notification", async ({ app, desk }) => {
  const listen = "import socket, time; s = socket.create_server(('127.0.0.1', 0)); print('on', s.getsockname()[1]); time.sleep(600)";
  const pane = await desk.shell("web", `git init -qb trunk; touch new; python3 -c "${listen}"`, { directory: "shop" });
  await pane.shows(/^on \d+/m);
  await app.open();
  const card = app.row("web");
  await expect(card.locator(".chip")).toHaveText(["python3", "trunk", "changed", `:${/^on (\d+)/m.exec(pane.screen())?.[1]}`]);
  desk.cli(["progress", "0.4", "--label", "Migrating", "--pane", pane.id]);
  await expect(card.getByRole("progressbar", { name: /Migrating/ })).toHaveAttribute("value", "40");
  desk.cli(["notify", "--title", "Deployed", "--body", "<i>all</i> green", "--pane", pane.id]);
  await expect(card.locator(".news")).toContainText("Deployed <i>all</i> green");
});

test("a pane's progress gives way to the keyboard, and comes back", async ({ app, desk, page }) => {
  const pane = await desk.shell("work", "sleep 600");
  await app.open(pane.page);
  desk.cli(["progress", "0.4", "--label", "Migrating", "--pane", pane.id]);
  const progress = app.pane.getByRole("progressbar", { name: /Migrating/ });
  await expect(progress).toBeVisible();
  await leaveHeight(page, 480);
  await expect(progress).toBeHidden();
  await leaveHeight(page, 844);
  await expect(progress).toBeVisible();
});

test("a command, a change of directory and a bell show with no set-up", async ({ app, desk }) => {
  const pane = await desk.shell("work");
  await app.open(pane.page);
  const last = app.pane.locator(".status-line");
  pane.run("sleep 600");
  await expect(last).toContainText("sleep started");
  pane.press("C-c");
  await expect(last).toContainText("sleep ended");
  pane.run("cd /usr");
  await expect(last).toContainText("Moved to /usr");
  pane.run("printf '\\a'");
  await expect(last).toContainText("Bell");
  await app.button("Pane menu").click();
  await expect(app.pane.locator(".events dd")).toHaveText(["Bell", "Moved to /usr", "sleep ended", "sleep started"]);
});

test("with terminal events on, each sequence of the raw stream shows", async ({ app, desk }) => {
  const pane = await desk.shell("work");
  await app.open(pane.page, { TERMINAL_EVENTS: "1" });
  await expect.poll(() => pane.format("#{pane_pipe}")).toBe("1");
  for (const [sequence, text] of [
    ["133;C", "A command started"],
    ["133;D;3", "A command ended with status 3"],
    ["7501;state=working", "Reports: working"],
    ["9;Tests pass", "Tests pass"],
    ["777;notify;Deploy;is live", "Deploy is live"],
    ["9;4;1;65", "65%"],
  ]) {
    pane.print(`\x1b]${sequence}\x07`);
    await expect(app.pane.locator(".pane-header, .notes").filter({ hasText: text })).toBeVisible();
  }
});
