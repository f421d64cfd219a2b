import type { Locator } from "@playwright/test";

import { expect, test } from "../support/test.ts";

const numbered = (from: number, to: number): string =>
  Array.from({ length: to - from + 1 }, (_, index) => `line ${from + index}\r\n`).join("");
const top = async (locator: Locator): Promise<number | undefined> => (await locator.boundingBox())?.y;

test("output appears live and in colour, under the pane's particulars", async ({ app, desk }) => {
  const pane = await desk.shell("work", "sleep 600", { directory: "shop" });
  await app.open();
  await app.row("work").getByRole("link").click();
  await app.button("Pane menu").click();
  for (const fact of ["work:0.0", `${desk.folder}/shop`, pane.format("#{pane_pid}")]) {
    await expect(app.menu).toContainText(fact);
  }
  await app.page.keyboard.press("Escape");
  pane.print("\x1b[38;2;255;128;0morange\x1b[0m\r\n");
  await expect(app.output.getByText("orange")).toHaveCSS("color", "rgb(255, 128, 0)");
});

test("output is pinned to its end, but a reader's place and selection hold @both", async ({ app, desk, page }) => {
  const pane = await desk.shell("log", "sleep 600");
  const line = (number: number): Locator => app.output.getByText(`line ${number}`, { exact: true });
  pane.print(numbered(1, 400));
  await app.open(pane.page);
  pane.print(numbered(401, 410));
  await expect(line(410)).toBeInViewport();

  await line(130).scrollIntoViewIfNeeded();
  await expect(app.button("Latest")).toBeVisible();
  await line(130).selectText();
  const place = await top(line(130));
  // The first batch scrolls that line out of the server's tail. The second is longer than the whole tail.
  for (const [from, to] of [[411, 500], [501, 1500]]) {
    pane.print(numbered(from, to));
    await expect(line(to)).toBeAttached();
    expect(await top(line(130))).toBe(place);
    expect(await page.evaluate(() => getSelection()?.toString())).toBe("line 130");
  }

  await app.button("Latest").click();
  pane.print(numbered(1501, 1510));
  await expect(line(1510)).toBeInViewport();
  await expect(line(130)).toHaveCount(0);
});

test("older output loads on request, above the reader's place", async ({ app, desk }) => {
  const pane = await desk.shell("log", "sleep 600");
  pane.print(numbered(1, 700));
  await pane.shows(/line 700/);
  await app.open(pane.page);
  const lines = app.output.getByText(/^line \d+$/);
  const oldest = app.output.getByText((await lines.first().textContent()) ?? "", { exact: true });

  await app.button("Show older output").scrollIntoViewIfNeeded();
  const place = await top(oldest);
  await app.button("Show older output").click();
  await expect(lines).toHaveText(numbered(1, 700).trim().split("\r\n"));
  await expect.poll(async () => Math.abs(((await top(oldest)) ?? NaN) - (place ?? NaN))).toBeLessThan(2);
  await expect(app.button("Show older output")).toBeHidden();
});

test("rules and boxes keep to one line when wrapped, and the grid and text size are remembered", async ({ app, desk, page }) => {
  const pane = await desk.shell("wide", "sleep 600", { width: 200, height: 50 });
  const drawn = ["─".repeat(200), `╭${"─".repeat(198)}╮`, `│ boxed${" ".repeat(192)}│`, ` 2 failed `.padStart(105, "=").padEnd(200, "=")];
  const prose = "word ".repeat(38).trim();
  pane.print(`${[...drawn, prose].join("\r\n")}\r\n`);
  await app.open(pane.page);
  const rows = (text: string): Promise<number> =>
    app.output.locator(".lines > div").filter({ hasText: new RegExp(`^${text}$`) })
      .evaluate((line) => Math.round(line.clientHeight / parseFloat(getComputedStyle(line).lineHeight)));
  const pans = (): Promise<boolean> => app.output.evaluate((output) => output.scrollWidth > output.clientWidth);

  for (const text of drawn) expect(await rows(text), text).toBe(1);
  expect(await rows(prose)).toBeGreaterThan(3);
  expect(await pans()).toBe(false);

  await app.button("Pane menu").click();
  await app.button("Grid").click();
  await app.button("Larger text").click();
  await expect(app.output).toHaveCSS("font-size", "14px");
  await page.reload();
  await expect(app.output).toHaveCSS("font-size", "14px");
  for (const text of [...drawn, prose]) expect(await rows(text), text).toBe(1);
  expect(await pans()).toBe(true);
});

test("opening, turning and closing a pane changes nothing at the desk", async ({ app, desk, page }) => {
  const pane = desk.session("big", "trap 'echo resized >>signals' WINCH; echo armed; while :; do sleep 0.1; done", { width: 200, height: 50 });
  await pane.shows(/armed/);
  desk.tmux("new-window", "-t", "big:", "sleep 600");
  const state = (): string => desk.tmux("list-panes", "-a", "-F", "#{pane_width}x#{pane_height} #{window_active} #{session_attached}");
  const before = state();

  await app.open(pane.page);
  await page.setViewportSize({ width: 844, height: 390 });
  pane.print("turned\r\n");
  await expect(app.output.getByText("turned")).toBeInViewport();
  await page.getByRole("link", { name: "All panes" }).click();
  await expect(app.output).toHaveCount(0);

  expect(state()).toBe(before);
  expect(desk.read("signals")).toBe("");
});

test("the key bar's Up and Enter bring the view back to the end of the output", async ({ app, desk }) => {
  const pane = await desk.shell("work", "seq 300");
  await app.open(pane.page);
  for (const key of ["Up", "Enter"]) {
    await app.output.evaluate((output) => output.scrollTo({ top: 0 }));
    await expect(app.button("Latest")).toBeVisible();
    await app.button(key).tap();
    await expect(app.button("Latest")).toBeHidden();
  }
  await expect(app.output.getByText("300", { exact: true }).last()).toBeInViewport();
});
