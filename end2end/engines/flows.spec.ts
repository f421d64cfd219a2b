// The main flows in the engines of Safari and Firefox. The other folders test Chromium.
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { By } from "selenium-webdriver";

import { TOKEN } from "../support/desk.ts";
import { DRIVERS, Engine } from "../support/engine.ts";
import { findProgram } from "../support/programs.ts";
import { claude } from "../support/puppet.ts";
import { Talker, line } from "../support/talker.ts";
import { test as base, expect } from "../support/test.ts";

const ICONS = readFileSync(join(import.meta.dirname, "../../style/icons.svg"), "utf8").match(/(?<=<g id=")[^"]+/g)!;

/** Covers the page with every icon, black on white, in rows of ten cells of 40 px. */
function drawIcons(names: string[]): void {
  const sheet = document.createElement("div");
  sheet.style.cssText = "position:fixed;top:0;left:0;z-index:9;display:flex;flex-wrap:wrap;width:400px;background:white;color:black";
  for (const name of names) {
    const icon = Object.assign(document.createElement("i"), { className: "icon" });
    icon.dataset.icon = name;
    icon.style.margin = "10px";
    sheet.append(icon);
  }
  document.body.append(sheet);
}

/** The names of the icons that are blank, or not alike, in two pictures of that sheet. */
async function differingIcons({ names, pictures }: { names: string[]; pictures: string[] }): Promise<string[]> {
  const canvases = await Promise.all(pictures.map(async (picture) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(picture), (c) => c.charCodeAt(0))]));
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d", { willReadFrequently: true })!;
    canvas.drawImage(bitmap, 0, 0);
    return canvas;
  }));
  return names.filter((_, index) => {
    const [a, b] = canvases.map((canvas) => canvas.getImageData((index % 10) * 40, Math.floor(index / 10) * 40, 40, 40).data.filter((_, at) => at % 4 === 0));
    // Engines smooth an edge differently, but never by half of the way from white to black.
    return a!.every((shade) => shade > 200) || a!.some((shade, at) => Math.abs(shade - b![at]!) > 128);
  });
}

for (const name of ["WebKit", "Firefox"] as const) {
  const test = base.extend<{ engine: Engine }>({
    engine: async ({ desk }, use) => {
      const engine = new Engine();
      try {
        await engine.start(name, desk);
        await use(engine);
      } finally {
        await engine.stop();
      }
    },
  });

  test.describe(name, () => {
    test.skip(!findProgram(DRIVERS[name]), `${DRIVERS[name]} is not installed`);

    test("pairs, follows the dashboard, answers, replies, and shows Conversation, Changes, Settings and New task, all without a serious axe violation", async ({ engine, desk }) => {
      const talker = await Talker.start(desk, [line.user("fix the cart"), line.answer("The **total** is right now.")], { directory: "shop" });
      const agent = talker.puppet;
      execSync("git init -q && echo 'const total = 42;' > cart.js", { cwd: `${desk.folder}/shop` });
      await desk.start();
      await engine.driver.get(desk.url);
      await engine.type("#code", desk.pair());
      await engine.click("button", "Sign in");
      await engine.shows("#app[data-link=live] article", "shop");

      agent.draw(claude.asksToRun("rm -rf build"));
      await engine.shows("article .detail", "rm -rf build");
      await engine.audit("dashboard");
      await engine.click("article .answer.main", "Yes");
      await agent.gets("1");
      agent.draw(claude.done(["⏺ Removed it."]));
      await engine.shows("article .status", "Done");

      await engine.click("article h3 a");
      await engine.shows(".conversation", "The total is right now.");
      talker.write([line.user("and the tax?"), line.answer("It is included.")]);
      await engine.shows(".conversation", "It is included.");
      await engine.audit("conversation");
      await engine.click("[role=tab]", "Changes");
      await engine.shows(".changes .added", "const total = 42;");
      await engine.audit("changes");

      const shell = await desk.shell("work");
      await engine.driver.get(desk.url + shell.page);
      await engine.shows("#app[data-link=live] .output", "$");
      await engine.type(".compose textarea", "seq 200; echo sum-$((40 + 2))");
      await engine.click("button.send");
      await shell.shows(/^sum-42$/m);
      await engine.shows(".output", "sum-42");
      // A last line that is drawn again must not move the output off its end.
      shell.press("half typed");
      await engine.shows(".output", "half typed");
      await expect.poll(() => engine.driver.executeScript("const it = document.querySelector('.output'); return it.scrollHeight - it.clientHeight - it.scrollTop")).toBeLessThan(2);
      await engine.click("button", "Pane menu");
      await engine.shows(":popover-open", "Kill pane");
      await engine.audit("menu");
      await engine.driver.actions().move({ x: 5, y: 200 }).click().perform();
      await expect.poll(() => engine.driver.findElements(By.css(":popover-open"))).toEqual([]);

      await engine.click("a.back");
      await engine.click("a", "Settings");
      await engine.shows("main", "This device");
      await engine.audit("settings");
      await engine.click("nav a", "New task");
      await engine.shows("main", "Start");
      await engine.audit("new task");
    });

    test("draws every icon as Chromium does", async ({ app, engine, desk, page }) => {
      await app.open("/settings");
      await engine.driver.get(`${desk.url}/settings?token=${TOKEN}`);
      // WebDriver may return at the page that asks for the device's key, which then navigates on.
      await engine.shows("#app[data-link=live] main", "This device");
      await engine.driver.executeScript(drawIcons, ICONS);
      await page.evaluate(drawIcons, ICONS);
      await expect.poll(async () => {
        const pictures = [(await page.screenshot()).toString("base64"), await engine.driver.takeScreenshot()];
        writeFileSync(test.info().outputPath("icons.png"), pictures[1]!, "base64");
        return page.evaluate(differingIcons, { names: ICONS, pictures });
      }).toEqual([]);
    });
  });
}
