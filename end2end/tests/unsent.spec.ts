// Words that are on their way, or stand unsent at the desk.
import { Puppet, recorded } from "../support/puppet.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

test("a reply whose answer was lost runs once, also after an edit that is undone", async ({ app, desk, page }) => {
  await app.open((await desk.shell("work")).page);
  await page.route("**/fn/send*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await app.reply.fill("echo x >> ran");
  await app.button("Send").click();
  await expect(app.notice).toContainText("No answer");
  await app.reply.press("Space");
  await app.reply.press("Backspace");
  await app.button("Send").click();
  await expect(app.reply).toHaveValue("");
  await app.say("echo end >> ran");
  await expect.poll(() => desk.read("ran")).toBe("x\nend\n");
});

test("where text may have been typed ahead, the page asks what becomes of it", async ({ app, desk, page }) => {
  desk.install("build", "until [ -e go ]; do sleep 0.05; done");
  const pane = await desk.shell("work", "build");
  await app.open(pane.page);
  desk.tmux("send-keys", "-t", pane.id, "echo unmeant >> ran; ");
  await expect(app.output).toContainText("unmeant");
  await app.reply.fill("echo meant >> ran");
  await app.button("Send").click();
  await expect(app.pane).toContainText("Something may be unsent at the desk");
  await page.screenshot({ path: test.info().outputPath("unsure.png") });
  await app.button("Replace").click();
  await expect(app.reply).toHaveValue("");
  desk.read("go");
  await expect.poll(() => desk.read("ran")).toBe("meant\n");
});

test("a reason that a draft keeps from Codex is left in the reply box", async ({ app, desk, page }) => {
  const agent = await Puppet.start(desk, "shop", recorded("codex-approve-command-80x24"), { agent: "codex" });
  await app.open(agent.pane.page);
  await app.otherAnswers();
  await app.pane.getByText("Deny with a reason").tap();
  await app.pane.getByLabel("Reason").fill("not before lunch");
  await app.button("Deny").tap();
  await expect.poll(() => agent.keys(), { intervals: [20] }).not.toBe("");
  agent.draw(recorded("codex-draft-two-lines-80x24"));
  await expect(app.notice).toContainText("denied, but the reason was not sent");
  await page.reload();
  await expect(app.reply).toHaveValue("not before lunch");
  expect(agent.keys()).not.toContain("lunch");
});

test("the unsent reply of a pane that has closed is in the list until it is discarded", async ({ app, desk, page }) => {
  const [closing, staying] = [await desk.shell("closing"), await desk.shell("staying")];
  await app.open(staying.page);
  await app.reply.fill("for the open pane");
  await page.goto(desk.url + closing.page);
  await app.isLive();
  await app.reply.fill("a long thought");
  await page.goto("about:blank");
  desk.tmux("kill-pane", "-t", closing.id);

  await page.goto(desk.url);
  const unsent = page.getByRole("group", { name: "Unsent reply" });
  await expect(unsent).toHaveText(/has closed\s*a long thought/);
  await unsent.getByRole("button", { name: "Discard" }).tap();
  await expect(unsent).toHaveCount(0);
  await app.row("staying").getByRole("link").tap();
  await expect(app.reply).toHaveValue("for the open pane");
});
