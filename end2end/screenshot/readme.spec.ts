// `npm run screenshot` stages some panes, and makes the README's picture of the app showing them.
// Its parts, in both themes, are left in test-results/.
import { join } from "node:path";

import { stage, stageAgents } from "../support/stage.ts";
import { App, expect, test } from "../support/test.ts";

const PICTURE = join(import.meta.dirname, "../../docs/screenshot.png");

test("the README's picture", async ({ app, desk, browser }, info) => {
  const waiting = await stage(desk);
  await stageAgents(desk);
  await app.open();
  const wide = { viewport: { width: 1440, height: 900 }, isMobile: false, hasTouch: false };
  const desktop = new App(await browser.newPage(wide), desk);

  const shots: Record<string, string> = {};
  for (const [device, viewer] of Object.entries({ phone: app, desktop })) {
    for (const [view, path] of Object.entries({ list: "/", pane: waiting.page })) {
      await viewer.signIn(path);
      await viewer.isLive();
      if (view === "pane") await viewer.tab("Terminal").click();
      await expect(viewer.page.getByText("Editing Header.tsx")).toHaveCount(1);
      await viewer.page.mouse.move(0, 0);
      await expect(viewer.page).toHaveTitle("(1) Agent Monitor");
      await expect(viewer.page.locator("[aria-disabled]")).toHaveCount(0);
      for (const colorScheme of ["dark", "light"] as const) {
        const name = `${device}-${view}-${colorScheme}`;
        await viewer.page.emulateMedia({ colorScheme });
        const png = await viewer.page.screenshot({ path: info.outputPath(`${name}.png`) });
        shots[name] = `data:image/png;base64,${png.toString("base64")}`;
      }
    }
  }

  const canvas = await browser.newPage({ ...wide, viewport: { width: 1560, height: 800 }, deviceScaleFactor: 1.25 });
  await canvas.setContent(`
    <style>
      body { display: flex; gap: 28px; align-items: center; justify-content: center; height: 100vh; margin: 0; }
      img { height: 700px; border: 1px solid #444b59; border-radius: 14px; }
      .phone { height: 720px; border: 9px solid #232833; border-radius: 34px; outline: 1px solid #444b59; }
    </style>
    <img class="phone" src="${shots["phone-list-light"]}"><img src="${shots["desktop-list-dark"]}">`);
  await canvas.screenshot({ path: PICTURE, omitBackground: true });
});
