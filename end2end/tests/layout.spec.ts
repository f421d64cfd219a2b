import { execSync } from "node:child_process";

import type { Page } from "@playwright/test";

import { audit } from "../support/audit.ts";
import { leaveHeight } from "../support/finger.ts";
import { Puppet, claude } from "../support/puppet.ts";
import { stage } from "../support/stage.ts";
import { Talker, line } from "../support/talker.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

/** The visible controls that are smaller than a finger. A card's link covers its card. */
function smallTargets(page: Page): Promise<string[]> {
  return page.locator("button, a[href], summary, input, textarea").evaluateAll((controls) =>
    controls
      .filter((control) => control.checkVisibility({ visibilityProperty: true }))
      .map((control) => control.closest("label") ?? (control.closest("h3") ? control.closest("article")! : control))
      .filter((target) => Math.min(target.getBoundingClientRect().width, target.getBoundingClientRect().height) < 43.5)
      .map((target) => target.outerHTML),
  );
}

test.describe("every screen", () => {
  test.use({ expectedErrors: NETWORK_ERRORS });

  test("has no serious axe violation, and targets of 44 px @both", async ({ app, desk, page }) => {
    test.slow();
    const check = async (): Promise<void> => {
      await audit(page);
      expect(await smallTargets(page)).toEqual([]);
    };
    await desk.start();
    await page.goto(desk.url);
    await check();
    await app.signIn("/");
    await app.isLive();
    await check();

    await stage(desk);
    await Puppet.start(desk, "survey", claude.asksWhich("Which features?", [["Search", "Full-text search"], ["Reviews", "By customers"]]));
    await expect(page.getByRole("button", { name: "2 Waiting" })).toBeVisible();
    await expect(page.locator("[aria-disabled]")).toHaveCount(0);
    await check();

    await app.row("shop").getByRole("link").click();
    await expect(app.button("Yes")).toBeEnabled();
    await app.pane.getByLabel("More keys").click();
    await check();
    await app.button("Pane menu").click();
    await expect(app.button("Mute pane")).toBeEnabled();
    await check();
    await app.button("Kill tmux session").click();
    await check();
  });

  test("of working with an agent passes the same checks", async ({ app, desk, page }) => {
    test.slow();
    const check = async (): Promise<void> => {
      await audit(page);
      expect(await smallTargets(page)).toEqual([]);
    };
    const edit = line.call("a", "Edit", { file_path: "/cart.js", old_string: "a", new_string: "b" });
    const talker = await Talker.start(desk, [line.user("fix it"), edit, line.result("a", "ok"), line.answer("# Done\n\n```\nmake\n```")], { directory: "shop" });
    execSync("git init -q && echo b > cart.js", { cwd: `${desk.folder}/shop` });
    await app.open(talker.puppet.pane.page);
    await app.conversation.locator(".call summary").tap();
    await check();
    await app.tab("Changes").tap();
    await expect(app.changes.locator(".added")).toBeVisible();
    await check();
    await app.tab("Conversation").tap();
    await app.button("Mode: Manual").tap();
    await expect(app.button("Plan")).toBeEnabled();
    await check();
    await page.keyboard.press("Escape");
    await app.button("Recent and quick replies").tap();
    await expect(app.pane.getByRole("heading", { name: "Quick replies" })).toBeVisible();
    await check();
    for (const path of ["/new", "/new?browse=~", "/tidy"]) {
      await page.goto(desk.url + path);
      await check();
    }
  });
});

test("with the keyboard up, the last output, the reply box and Send are all in view", async ({ app, desk, page }) => {
  const pane = await desk.shell("work", "seq 200; sleep 600");
  await app.open(pane.page);
  await app.reply.fill("one\ntwo");
  await leaveHeight(page, 480);
  for (const part of [app.output.getByText("200", { exact: true }), app.reply, app.button("Send")]) {
    await expect.poll(() => part.evaluate((element) => element.getBoundingClientRect().bottom)).toBeLessThanOrEqual(480);
    await expect(part).toBeInViewport({ ratio: 0.99 });
  }
});

test("a very long name, path and title push nothing off a narrow screen", async ({ app, desk, page }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  const long = "unbroken".repeat(20);
  const options = { window: long, directory: `${long}/${long}` };
  await desk.shell(`quiet${long}`, `echo ${long}`, options);
  const pane = await desk.shell(long, `read -p '${long}? [y/N] '`, options);
  desk.tmux("select-pane", "-t", pane.id, "-T", long);
  const offScreen = (): Promise<string[]> =>
    page.locator("#app :is(div, p, pre, h2, h3, header, article, button, textarea, dd, li, .age, .tag, .tool)").evaluateAll((all) =>
      all.filter((element) => element.checkVisibility({ visibilityProperty: true }) && element.getBoundingClientRect().right > 375.5).map((element) => element.outerHTML.slice(0, 100)),
    );

  await app.open();
  await expect(app.row(long)).toContainText("Waiting");
  expect(await offScreen()).toEqual([]);
  await app.row(long).getByRole("link").click({ position: { x: 5, y: 5 } });
  await app.button("Pane menu").click();
  expect(await offScreen()).toEqual([]);
  await app.button("Kill tmux session").click();
  await expect(page.getByRole("dialog")).toBeInViewport({ ratio: 0.99 });
  expect(await offScreen()).toEqual([]);
});
