// What must stay in view, or be kept, while a person types.
import { writeFileSync } from "node:fs";

import { Puppet, claude, recorded } from "../support/puppet.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

test("the view follows a command that Up and Enter run again", async ({ app, desk, page }) => {
  desk.install("report", "echo >>runs; sleep 0.15; seq 60; echo end of run $(($(wc -l <runs)))");
  const pane = await desk.shell("work", "report");
  // As on a phone's link, messages come in bursts, so the draft goes and the output grows in one frame.
  await page.addInitScript(() => {
    const onMessage = Object.getOwnPropertyDescriptor(WebSocket.prototype, "onmessage")!;
    const held = [] as (() => void)[];
    const release = async (): Promise<void> => {
      for (const deliver of held.splice(0)) {
        deliver();
        for (let turn = 0; turn < 50; turn++) await Promise.resolve();
        void document.body.offsetHeight;
      }
    };
    Object.defineProperty(WebSocket.prototype, "onmessage", {
      set(handler: ((event: Event) => void) | null) {
        onMessage.set!.call(this, handler && ((event: Event) => held.push(() => handler(event)) === 1 && setTimeout(release, 400)));
      },
    });
  });
  await app.open(pane.page);
  for (let run = 2; run <= 4; run++) {
    await app.button("Up").tap();
    await expect(app.pane.getByText("Unsent at the desk")).toBeVisible();
    await app.button("Enter").tap();
    await expect(app.output.getByText(`end of run ${run}`)).toBeInViewport();
    await expect(app.pane.getByText("Unsent at the desk")).toBeHidden();
    await expect(app.button("Latest")).toBeHidden();
  }
});

test("live keys keep vim's cursor in view, above a keyboard", async ({ app, desk, page }) => {
  await page.setViewportSize({ width: 390, height: 480 });
  writeFileSync(`${desk.folder}/notes`, "first line\n");
  const pane = await desk.shell("work", "vim -u NONE -N -i NONE -n notes", { height: 60 });
  await pane.shows(/^~$/m);
  await app.open(pane.page);
  await app.pane.getByLabel("More keys").tap();
  await app.button("Live keys").tap();
  await expect(app.output.locator(".cursor")).toBeInViewport();
  await page.keyboard.type("A typed");
  await expect(app.output.getByText("first line typed")).toBeInViewport();
  await page.keyboard.press("Escape");
  await page.keyboard.type(":set number");
  await expect(app.output.getByText(":set number")).toBeInViewport();
  await page.keyboard.press("Escape");
  await expect(app.output.getByText("first line typed")).toBeInViewport();
  await expect(app.button("Latest")).toBeHidden();
});

test("live keys take Android's Backspace, which names no key", async ({ app, desk, page }) => {
  const editor = await Puppet.start(desk, "editor", () => ["text"], { agent: "vim" });
  await app.open(editor.pane.page);
  await app.pane.getByLabel("More keys").tap();
  await app.button("Live keys").tap();
  const keyboard = await page.context().newCDPSession(page);
  const backspace = { type: "rawKeyDown" as const, key: "Unidentified", windowsVirtualKeyCode: 229, commands: ["deleteBackward"] };
  await keyboard.send("Input.dispatchKeyEvent", backspace);
  await keyboard.send("Input.insertText", { text: "ab" });
  await keyboard.send("Input.dispatchKeyEvent", backspace);
  await keyboard.send("Input.dispatchKeyEvent", backspace);
  await keyboard.send("Input.insertText", { text: "c" });
  await expect.poll(() => editor.keys()).toBe("\x7fab\x7f\x7fc");
});

test("a reason to deny outlasts a reload, a resize and a restart, for its own question only", async ({ app, desk, page }) => {
  const agent = await Puppet.start(desk, "shop", recorded("claude-perm-bash-80x24"));
  await app.open(agent.pane.page);
  const [reason, promptId] = [app.pane.getByLabel("Reason"), app.pane.locator(".prompt [name='target[prompt]']").first()];
  await app.otherAnswers();
  await app.pane.getByText("Deny with a reason").tap();
  await expect(reason).toBeFocused();
  await page.keyboard.type("not before");
  await page.reload();
  await expect(reason).toHaveValue("not before");

  await reason.tap();
  const before = await promptId.inputValue();
  desk.tmux("resize-window", "-t", agent.pane.id, "-x", "45", "-y", "30");
  agent.draw(recorded("claude-perm-bash-45x30"));
  await expect(app.output).not.toContainText("─".repeat(46));
  await expect(reason).toHaveValue("not before");
  // A restart gives the prompt a new id, as a resize can, and so its form is built afresh.
  await desk.stop();
  await desk.start();
  await expect(promptId).not.toHaveValue(before);
  await expect(reason).toBeFocused();
  await page.keyboard.type(" lunch");
  await expect(reason).toHaveValue("not before lunch");
  await page.getByRole("link", { name: "All panes" }).tap();
  await expect(app.row("shop").getByLabel("Reason")).toHaveValue("not before lunch");

  agent.draw(claude.asksToRun("ls build"));
  await expect(app.row("shop")).toContainText("ls build");
  await expect(app.row("shop").getByLabel("Reason")).toHaveValue("");
  expect(agent.keys()).toBe("");
});

test("while a card's field has the focus, the list gains waiting panes below it", async ({ app, desk, page }) => {
  await desk.shell("setup", "read -p 'Project name: ' answer");
  const quiet = await desk.shell("quiet");
  await app.open();
  const field = app.row("setup").getByRole("textbox");
  await field.tap();
  await page.keyboard.type("my");
  const place = await field.boundingBox();
  quiet.run("read -p 'Continue? [y/N] '");
  await desk.shell("new", "read -p 'Deploy? [y/N] '");
  for (const name of ["quiet", "new"]) await expect(app.row(name).getByRole("button", { name: "Yes" })).toBeVisible();
  await page.keyboard.type(" shop");
  await expect(field).toHaveValue("my shop");
  expect(await field.boundingBox()).toEqual(place);
});
