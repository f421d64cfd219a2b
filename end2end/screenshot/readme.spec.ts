// `npm run screenshot` stages a day's tasks, and makes the README's picture of the app showing them.
// Its parts, in both themes, are left in test-results/.
import { join } from "node:path";

import { stageDay } from "../support/day.ts";
import { stageShells } from "../support/stage.ts";
import { App, expect, test } from "../support/test.ts";

const PICTURE = join(import.meta.dirname, "../../docs/screenshot.png");

test("the README's picture", async ({ app, desk, browser }, info) => {
  const { finished } = await stageDay(desk);
  await stageShells(desk);
  await app.open();
  await expect(app.page.getByText("Editing Header.tsx")).toBeAttached();
  await app.page.getByRole("button", { name: "Hide this line" }).tap();

  const shots: Record<string, string> = {};
  const shoot = async (name: string, { page }: App): Promise<void> => {
    await page.mouse.move(0, 0);
    await expect(page.locator("[aria-disabled]")).toHaveCount(0);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      const png = await page.screenshot({ path: info.outputPath(`${name}-${colorScheme}.png`) });
      shots[`${name}-${colorScheme}`] = `data:image/png;base64,${png.toString("base64")}`;
    }
  };
  await shoot("phone", app);

  const wide = { viewport: { width: 1440, height: 900 }, isMobile: false, hasTouch: false };
  const desktop = new App(await browser.newPage(wide), desk);
  await desktop.signIn(finished.page);
  await expect(desktop.changes).toContainText("Nothing here yet");
  await desktop.page.getByRole("button", { name: "Hide this line" }).click();
  await desktop.page.locator(".list").evaluate((list) => list.scrollTo({ top: 0 }));
  await shoot("desktop", desktop);

  const canvas = await browser.newPage({ ...wide, viewport: { width: 1560, height: 800 }, deviceScaleFactor: 1.25 });
  await canvas.setContent(`
    <style>
      body { display: flex; gap: 28px; align-items: center; justify-content: center; height: 100vh; margin: 0; }
      img { height: 700px; border: 1px solid #444b59; border-radius: 14px; }
      .phone { height: 720px; border: 9px solid #232833; border-radius: 34px; outline: 1px solid #444b59; }
    </style>
    <img class="phone" src="${shots["phone-light"]}"><img src="${shots["desktop-dark"]}">`);
  await canvas.screenshot({ path: PICTURE, omitBackground: true });
});
