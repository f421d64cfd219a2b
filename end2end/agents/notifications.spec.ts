// Drives the real Claude Code, so it runs only inside the rig that scripts/test-agents sets up.
import { existsSync } from "node:fs";
import { join } from "node:path";

import { FULL_CHROMIUM } from "../support/chromium.ts";
import { PushService, Tray } from "../support/push.ts";
import { SHOP, requireRig } from "../support/rig.ts";
import { expect, test } from "../support/test.ts";

test.use({ inherited: process.env, permissions: ["notifications"], launchOptions: FULL_CHROMIUM });

test("Claude's prompt is allowed from its notification, and the end of that turn is told", async ({ desk, page }) => {
  requireRig();
  const [service, tray] = [await PushService.start(), new Tray(page)];
  await service.standIn(page);
  await desk.start({ PUSH_SERVICES: service.origin });
  await page.goto(`${desk.url}/pair?code=${desk.pair()}`);
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("button", { name: "Turn on" }).click();
  await expect(page.getByRole("button", { name: "Turn off" })).toBeVisible();

  const pane = desk.session("shop", "claude 'make a folder'", { width: 100, height: 40, directory: SHOP });
  await pane.shows(/Do you want to proceed/);
  await tray.deliver((await service.next()).payload);
  await expect.poll(() => tray.shown()).toEqual(["Fix cart totals · shop (main) · Claude | asks to run: mkdir -p build && touch build/out.txt\n“Create the build folder” | Allow | Deny"]);
  expect(existsSync(join(SHOP, "build/out.txt"))).toBe(false);
  await tray.tap("Allow");
  expect(JSON.parse((await service.next()).payload).notification).toMatchObject({ title: "Fix cart totals · shop (main) · Claude", body: expect.stringContaining("All set.") });
  expect(existsSync(join(SHOP, "build/out.txt"))).toBe(true);
});
