// What fits on a screen, from a small phone to a large desktop.
import type { Page } from "@playwright/test";

import { audit } from "../support/audit.ts";
import { stageDay, stageRecording } from "../support/day.ts";
import { stageShells } from "../support/stage.ts";
import { expect, test } from "../support/test.ts";

/** What sticks out sideways from the screen, or from a box that neither scrolls nor ends it with an ellipsis. */
function cutOff(page: Page): Promise<string[]> {
  return page.locator("#app :is(a, button, summary, input, textarea, select, h1, h2, p, article, nav)").evaluateAll((all) =>
    all.filter((element) => {
      const { left, right, width } = element.getBoundingClientRect();
      if (width <= 1 || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
      for (let box = element.parentElement; box; box = box.parentElement) {
        const { overflowX, textOverflow } = getComputedStyle(box);
        if (overflowX === "auto" || textOverflow === "ellipsis") return false;
        const outer = box.getBoundingClientRect();
        if (box.matches(".dashboard, .pane, .review, .sub-page, .row, #app") && (left < outer.left - 0.5 || right > outer.right + 0.5)) return true;
      }
      return element.matches("h1, nav, button") && element.scrollWidth > element.clientWidth + 1 && getComputedStyle(element).overflowX !== "auto";
    }).map((element) => element.outerHTML.slice(0, 120)),
  );
}

test("beside one approval a phone shows four more panes, above the navigation", async ({ app, desk, page }) => {
  await stageDay(desk);
  await stageShells(desk);
  await app.open();
  await expect(page.locator("article")).toHaveCount(12);
  await expect(page.getByText("Editing Header.tsx")).toBeAttached();
  await page.getByRole("button", { name: "Hide this line" }).tap();
  for (const row of (await page.locator("article").all()).slice(0, 5)) await expect(row).toBeInViewport({ ratio: 0.99 });
  const bar = (await page.getByRole("navigation", { name: "Pages" }).boundingBox())!;
  expect(bar.y + bar.height).toBe(844);
});

test("an approval takes the reply box's place, says each thing once, and keeps a lasting permission one tap further", async ({ app, desk }) => {
  const { approval } = await stageDay(desk);
  await app.open(approval.page);
  await expect(app.conversation).toContainText("It needs a table");
  await expect(app.reply).toBeHidden();
  const shown = await app.pane.innerText();
  for (const words of ["Do you want to proceed?", "Create the coupons table", "npm run db:migrate"]) expect(shown.split(words).length - 1, words).toBe(1);
  await expect(app.button(/don't ask again/)).toBeHidden();

  const before = await app.button("Yes").boundingBox();
  await app.otherAnswers();
  await expect(app.button(/don't ask again/)).toBeVisible();
  expect(await app.button("Yes").boundingBox()).toEqual(before);
});

test("a long diff gets the room above its buttons, and gives it back", async ({ app, desk, page }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await app.open((await stageRecording(desk, "shop", "claude-perm-write-big-80x24")).page);
  const height = async (): Promise<number> => (await app.pane.locator(".detail").boundingBox())!.height;
  expect(await height()).toBeGreaterThan(280);
  await expect(app.button("Yes")).toBeInViewport({ ratio: 0.99 });
  await app.pane.getByText("16 lines").tap();
  expect(await height()).toBeLessThan(140);
});

test("a desktop has the list, the conversation and the changes side by side @desktop", async ({ app, desk, page }) => {
  const { finished } = await stageDay(desk);
  await app.open(finished.page);
  await expect(app.changes).toContainText("Nothing here yet");
  const columns = [page.getByRole("region", { name: "Panes" }), app.conversation, app.changes];
  const [list, talk, changes] = (await Promise.all(columns.map((column) => column.boundingBox()))).map((box) => box!);
  expect(talk!.x).toBeGreaterThanOrEqual(list!.x + list!.width - 1);
  expect(changes!.x).toBeGreaterThanOrEqual(talk!.x + talk!.width - 1);
  await audit(page);

  await app.tab("Files").click();
  await app.tab("Terminal").click();
  await expect(app.files).toContainText("wishlist.js");
  await expect(app.output).toContainText("The page is at /wishlist.");
});

test("nothing is cut off at any width from 320 to 2560 px @desktop", async ({ app, desk, page }) => {
  test.slow();
  const { approval, finished } = await stageDay(desk);
  await stageShells(desk);
  await app.open();
  for (const path of ["/", approval.page, finished.page, `${finished.page}?view=changes`, "/new", "/settings", "/tidy"]) {
    await page.goto(desk.url + path);
    await app.isLive();
    for (const width of [320, 360, 390, 600, 768, 959, 960, 1024, 1279, 1280, 1440, 1920, 2560]) {
      await page.setViewportSize({ width, height: 800 });
      await expect.poll(() => cutOff(page), { message: `${path} at ${width} px` }).toEqual([]);
    }
  }
});

test("the palette finds a pane, a page and a filter, and types nothing in a pane @desktop", async ({ app, desk, page }) => {
  const { finished } = await stageDay(desk);
  await app.open(finished.page);
  await expect(page.getByText("Editing Header.tsx")).toBeAttached();
  const run = async (words: string): Promise<void> => {
    await page.keyboard.press("Control+k");
    await page.keyboard.type(words);
    await expect(page.getByRole("option").first()).toHaveAttribute("aria-selected", "true");
    await page.keyboard.press("Enter");
  };
  await app.reply.fill("half");
  await run("dark docs");
  await expect(app.pane.getByRole("heading", { name: "Dark mode for the docs" })).toBeVisible();
  await run("sett");
  await expect(page.getByRole("heading", { name: "Settings" })).toBeVisible();
  await run("show running");
  await expect(page.locator("article")).toHaveCount(2);
  await page.getByRole("button", { name: "Command palette" }).click();
  await audit(page);
  await page.keyboard.press("Escape");
  await run("wishlist store");
  await expect(app.reply).toHaveValue("half");
});
