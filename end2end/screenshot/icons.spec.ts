// `npm run screenshot` also draws the app's PNG icons from frontend/public/icon.svg.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { test } from "@playwright/test";

const PUBLIC = join(import.meta.dirname, "../../frontend/public");

// A launcher cuts its own shape out of a maskable icon, and Android paints a badge in one colour.
const ICONS = [
  { name: "icon-192", size: 192, style: "" },
  { name: "icon-512", size: 512, style: "" },
  { name: "icon-maskable", size: 512, style: "html { background: #232833 } svg { scale: 0.72 }" },
  { name: "apple-touch-icon", size: 180, style: "html { background: #232833 } svg { scale: 0.9 }" },
  { name: "icon-badge", size: 96, style: "rect { display: none } svg { scale: 1.25; filter: brightness(9) }" },
];

test.use({ deviceScaleFactor: 1, isMobile: false, colorScheme: "light" });

test("the app's icons", async ({ page }) => {
  for (const { name, size, style } of ICONS) {
    await page.setViewportSize({ width: size, height: size });
    await page.setContent(`<style>* { margin: 0 } svg { display: block } ${style}</style>${readFileSync(join(PUBLIC, "icon.svg"), "utf8")}`);
    await page.screenshot({ path: join(PUBLIC, `${name}.png`), omitBackground: true });
  }
});
