import type { Page } from "@playwright/test";

import { ready } from "../support/finger.ts";
import { Puppet, claude, recorded } from "../support/puppet.ts";
import { expect, test } from "../support/test.ts";

/** Clicks `selector` in the very frame in which `text` comes onto the page. */
async function clickAsItAppears(page: Page, text: string, selector: string): Promise<void> {
  await page.evaluate(([text, selector]) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(".pane .prompt")?.textContent?.includes(text)) return;
      observer.disconnect();
      document.querySelector<HTMLElement>(selector)!.click();
      document.body.dataset.clicked = "yes";
    });
    observer.observe(document.body, { childList: true, subtree: true });
  }, [text, selector]);
}

test("an approval is one tap from the dashboard, beside its command @both", async ({ app, desk }) => {
  const agent = await Puppet.start(desk, "shop", claude.asksToRun("rm -rf build"));
  await app.open();
  const card = app.row("shop");
  await expect(card.locator(".detail")).toContainText("rm -rf build");
  await expect(card.locator(".answer.main")).toHaveText("Yes");
  await expect(card.locator(".answer.always")).toHaveText(/don't ask again.*Always/);

  await card.getByRole("button", { name: "Yes", exact: true }).dblclick();
  await agent.gets("1");
  agent.draw(claude.working());
  await expect(card).toContainText("Running");
  await expect(card.getByRole("button")).toHaveCount(0);
  await expect(app.notice).toBeHidden();
  expect(agent.keys()).toBe("1");
});

test("a shell's yes or no is two buttons", async ({ app, desk }) => {
  await desk.shell("deploy", "read -p 'Continue? [y/N] ' answer; echo $answer >got");
  await app.open();
  await app.row("deploy").getByRole("button", { name: /^y/i }).click();
  await expect.poll(() => desk.read("got")).toBe("y\n");
});

test("a question in words is answered from its card", async ({ app, desk }) => {
  await desk.shell("setup", "read -p 'Project name: ' answer; echo $answer >got");
  await app.open();
  await app.row("setup").getByRole("textbox").fill("my shop");
  await ready(app.row("setup").getByRole("button", { name: "Send" }));
  await app.row("setup").getByRole("textbox").press("Enter");
  await expect.poll(() => desk.read("got")).toBe("my shop\n");
});

test("a password is masked, and kept nowhere", async ({ app, desk, page }) => {
  const pane = await desk.shell("sudo", "read -sp 'Password: ' answer; echo $answer >got");
  await app.open(pane.page);
  await expect(app.pane.getByLabel("Password")).toHaveAttribute("type", "password");
  await expect(app.reply).toBeHidden();
  await app.pane.getByLabel("Password").fill("hunter2");
  await app.button("Send").click();
  await expect.poll(() => desk.read("got")).toBe("hunter2\n");
  await expect(app.reply).toBeVisible();
  expect([await page.evaluate(() => JSON.stringify(localStorage)), await page.content(), desk.log].join()).not.toContain("hunter2");
});

test("free text to an open dialog is refused, and stays in the box", async ({ app, desk }) => {
  const agent = await Puppet.start(desk, "shop", claude.working());
  await app.open(agent.pane.page);
  await app.reply.fill("no, stop");
  agent.draw(claude.asksToRun("rm -rf build"));
  await expect(app.button("No")).toBeVisible();
  await app.button("Send").click();
  await expect(app.notice).toBeVisible();
  await expect(app.reply).toHaveValue("no, stop");
  await expect(app.button("No")).toBeInViewport();
  expect(agent.keys()).toBe("");
});

test("buttons that replace others ignore a tap for a moment", async ({ app, desk, page }) => {
  const agent = await Puppet.start(desk, "shop", claude.asksToRun("ls build"));
  await app.open(agent.pane.page);
  await expect(app.button("Yes")).toBeEnabled();
  await clickAsItAppears(page, "rm -rf build", ".pane .answer.main");
  agent.draw(claude.asksToRun("rm -rf build"));
  await expect(page.locator("body[data-clicked]")).toBeAttached();

  await app.button("No").click();
  await expect.poll(() => agent.keys()).not.toBe("");
  expect(agent.keys()).not.toContain("1");
  agent.draw(claude.working());
});

test("buttons that another card has moved ignore a tap for a moment", async ({ app, desk, page }) => {
  const first = await Puppet.start(desk, "first", claude.asksToRun("ls build"));
  await app.open();
  await expect(app.row("first").locator(".prompt")).toBeVisible();
  await Puppet.start(desk, "second", claude.asksToRun("rm -rf build"));
  const yes = app.row("second").getByRole("button", { name: "Yes", exact: true });
  await expect(yes).toBeEnabled();

  await yes.evaluate((button) => new MutationObserver(() => (document.body.dataset.guarded = "yes")).observe(button, { attributeFilter: ["aria-disabled"] }));
  first.draw(claude.working());
  await expect(page.locator("body[data-guarded]")).toBeAttached();
  await expect(yes).toBeEnabled();
});

test("the key bar's Enter does not approve a dialog that has only just opened", async ({ app, desk, page }) => {
  const agent = await Puppet.start(desk, "shop", claude.working());
  await app.open(agent.pane.page);
  // A reply box that has text stays, so the keys do not move, and the tap guard lets the tap through.
  await app.reply.fill("and then");
  await clickAsItAppears(page, "rm -rf build", "[name=key][value=Enter]");
  agent.draw(claude.asksToRun("rm -rf build"));
  await expect(app.notice).toBeVisible();
  expect(agent.keys()).toBe("");
});

test("a tap on a prompt that the pane no longer shows sends no key", async ({ app, desk, page }) => {
  let frozen = false;
  await page.routeWebSocket("**/api/live", (socket) => socket.connectToServer().onMessage((message) => frozen || socket.send(message)));
  const agent = await Puppet.start(desk, "shop", claude.asksToRun("ls build"));
  await app.open(agent.pane.page);
  await expect(app.button("Yes")).toBeEnabled();
  frozen = true;
  agent.draw(claude.asksToRun("rm -rf build"));
  await agent.pane.shows(/rm -rf/);
  for (let tap = 0; tap < 2; tap++) {
    await Promise.all([page.waitForResponse("**/fn/choose_one"), app.button("Yes").click()]);
    await expect(app.notice).toBeVisible();
  }
  expect(agent.keys()).toBe("");
});

for (const orientation of ["portrait", "landscape"]) {
  test(`Cancel stays where it is when its menu is scrolled to the end, in ${orientation}`, async ({ app, desk, page }) => {
    await page.setViewportSize(orientation === "landscape" ? { width: 844, height: 390 } : { width: 375, height: 667 });
    const agent = await Puppet.start(desk, "shop", recorded("claude-menu-model-80x24"));
    await app.open(agent.pane.page);
    const scrollTo = (top: number): Promise<number> =>
      app.pane.locator(".prompt").evaluate((prompt, top) => {
        prompt.scrollTo({ top });
        return prompt.scrollTop;
      }, top);
    await scrollTo(0);
    const before = (await app.button("Cancel").boundingBox())!;
    expect(await scrollTo(10_000)).toBeGreaterThan(0);
    expect(Math.abs((await app.button("Cancel").boundingBox())!.y - before.y)).toBeLessThan(1);
  });
}

test("Cancel on a menu that has gone does not stop the turn that followed it", async ({ app, desk, page }) => {
  let frozen = false;
  await page.routeWebSocket("**/api/live", (socket) => socket.connectToServer().onMessage((message) => frozen || socket.send(message)));
  const agent = await Puppet.start(desk, "shop", recorded("claude-menu-model-80x24"));
  await app.open(agent.pane.page);
  await expect(app.button("Cancel")).toBeEnabled();
  frozen = true;
  agent.draw(claude.working());
  await agent.pane.shows(/esc to interrupt/);
  await app.button("Cancel").click();
  await expect(app.notice).toContainText(/no longer open/i);
  expect(agent.keys()).toBe("");
});

test("a dialog of 200 columns reads without panning, and says if the screen cut it short", async ({ app, desk }) => {
  const command = `touch ${"some/long/path/".repeat(12)}end`;
  const agent = await Puppet.start(desk, "shop", claude.asksToRun(command, { hidden: 30 }), { width: 200, height: 50 });
  await app.open(agent.pane.page);
  const prompt = app.pane.getByRole("group", { name: "Prompt" });
  await expect(prompt).toContainText("The screen cut this short");
  await expect(prompt.locator(".detail")).toContainText(command);
  await app.otherAnswers();
  await expect(prompt.locator("button.answer")).toHaveCount(3);
  for (const part of await prompt.locator(".question, .detail, .answer").all()) {
    await expect(part).toBeInViewport({ ratio: 0.99 });
    expect(await part.evaluate((element) => element.scrollWidth <= element.clientWidth)).toBe(true);
  }
});

test("ticks and text for one question are not carried over to the next", async ({ app, desk }) => {
  const options: [string, string][] = [["Search", "Full-text search"], ["Reviews", "Customer reviews"]];
  const agent = await Puppet.start(desk, "shop", claude.asksWhich("Which features should be added?", options));
  await app.open(agent.pane.page);
  await app.pane.getByRole("checkbox", { name: "Reviews" }).check();
  await app.pane.getByLabel("Type something else").fill("Coupons");
  agent.draw(claude.asksWhich("Which features should be removed?", options));
  await expect(app.pane.locator(".prompt")).toContainText("removed");
  await expect(app.pane.getByRole("checkbox", { name: "Reviews" })).not.toBeChecked();
  await expect(app.pane.getByLabel("Type something else")).toHaveValue("");
});

test("Submit answers with the boxes that are ticked", async ({ app, desk }) => {
  const options: [string, string][] = [["Search", "Full-text search"], ["Reviews", "Customer reviews"]];
  const agent = await Puppet.start(desk, "shop", claude.asksWhich("Which features?", options));
  await app.open(agent.pane.page);
  await app.pane.getByRole("checkbox", { name: "Reviews" }).check();
  const [call] = await Promise.all([app.page.waitForRequest("**/fn/choose_many"), app.button("Submit").click()]);
  expect([...new URLSearchParams(call.postData()!)].filter(([name]) => name.startsWith("choices"))).toEqual([["choices", "1"]]);
  await expect.poll(() => agent.keys()).not.toBe("");
});

test("ticks outlast a reload, as words do", async ({ app, desk, page }) => {
  const options: [string, string][] = [["Search", "Full-text search"], ["Reviews", "Customer reviews"]];
  await app.open((await Puppet.start(desk, "shop", claude.asksWhich("Which features?", options))).pane.page);
  await app.pane.getByRole("checkbox", { name: "Reviews" }).check();
  await page.reload();
  await expect(app.pane.getByRole("checkbox", { checked: true })).toHaveAccessibleName(/Reviews/);
});
