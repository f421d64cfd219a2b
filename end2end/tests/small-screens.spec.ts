import { execFileSync } from "node:child_process";

import type { Locator } from "@playwright/test";

import { Puppet, claude, recorded } from "../support/puppet.ts";
import { expect, test } from "../support/test.ts";

const SIZES = [[320, 568], [360, 640], [390, 844], [667, 375], [844, 390]] as const;

/** Asserts that `part` is wholly in view without scrolling, and that nothing covers it. */
async function isInView(part: Locator): Promise<void> {
  await expect(part).toBeInViewport({ ratio: 0.99 });
  // For a page's first half second, the style sheet lets no pointer reach a button.
  await expect(part.page().locator("html")).toHaveAttribute("data-tap-guard");
  const isOnTop = await part.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
  expect(isOnTop).toBe(true);
}

for (const screen of ["claude-perm-bash-80x24", "claude-plan-approval-80x24"]) {
  test(`the question, allow and deny are in view at every size, for ${screen}`, async ({ app, desk, page }) => {
    const agent = await Puppet.start(desk, "shop", recorded(screen));
    await app.open(agent.pane.page);
    for (const place of [app.pane, app.row("shop")]) {
      for (const [width, height] of SIZES) {
        await page.setViewportSize({ width, height });
        await expect(page.locator("#app")).toHaveCSS("height", `${height}px`);
        await page.screenshot({ path: test.info().outputPath(`${place === app.pane ? "page" : "card"}-${width}.png`) });
        for (const part of [".question", ".answer.main", ".answer.deny"]) await isInView(place.locator(`.prompt ${part}`));
      }
      if (place === app.pane) await page.getByRole("link", { name: "All panes" }).click();
    }
  });
}

test("three ordinary approvals fit beside the counts, and their other answers unfold", async ({ app, desk, page }) => {
  const agents = [];
  for (const name of ["shop", "docs", "auth"]) {
    execFileSync("git", ["init", "-q", "-b", "main", name], { cwd: desk.folder });
    agents.push(await Puppet.start(desk, name, claude.asksToRun(`rm -rf ${name}/build`), { directory: name }));
  }
  await app.open();
  for (const card of await page.locator("article").all()) await expect(card).toContainText("main");
  await expect(page.getByRole("button", { name: "3 Waiting" })).toBeInViewport({ ratio: 1 });
  await page.screenshot({ path: test.info().outputPath("three.png") });
  for (const card of await page.locator("article").all()) await expect(card).toBeInViewport({ ratio: 0.99 });

  const always = (name: string): Locator => app.row(name).getByRole("button", { name: /don't ask again/ });
  await expect(always("docs")).toBeHidden();
  await app.row("docs").getByLabel("Other answers").tap();
  await always("docs").tap();
  await agents[1]!.gets("2");
  for (const agent of agents.slice(1)) agent.draw(claude.working());
  await expect(page.getByRole("button", { name: "1 Waiting" })).toBeVisible();
  await expect(always("shop")).toBeHidden();
  expect([agents[0]!.keys(), agents[2]!.keys()]).toEqual(["", ""]);
});

test("a menu with no way to decline has Cancel, which presses Escape once", async ({ app, desk, page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  const agent = await Puppet.start(desk, "shop", recorded("claude-menu-model-80x24"));
  await app.open(agent.pane.page);
  await isInView(app.button("Cancel"));
  await page.screenshot({ path: test.info().outputPath("menu.png") });
  await app.button("Cancel").dblclick();
  await agent.gets("\x1b");
  agent.draw(claude.asksToRun("ls"));
  await expect(app.button("No")).toBeVisible();
  await expect(app.button("Cancel")).toHaveCount(0);
  expect(agent.keys()).toBe("\x1b");
});

test("a tap outside closes a menu, where the browser would leave it open", async ({ app, desk, page }) => {
  await app.open((await desk.shell("work")).page);
  const menu = page.locator("#pane-menu");
  // This is how every popover behaves before iOS 18.3.
  await menu.evaluate((element: HTMLElement) => (element.popover = "manual"));
  await app.button("Pane menu").tap();
  await app.button("Larger text").tap();
  await expect(menu).toBeVisible();
  await page.touchscreen.tap(5, 200);
  await expect(menu).toBeHidden();
});
