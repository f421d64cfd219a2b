import { mkdirSync } from "node:fs";
import { join } from "node:path";

import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

test("a session starts in a folder that was browsed to, and a refusal keeps its message", async ({ app, desk, page }) => {
  const name = `<b>it's "a" & #b`;
  mkdirSync(join(desk.folder, "code", name), { recursive: true });
  await app.open("/", { HIDE_SESSIONS: "cc_*" });
  await page.getByRole("link", { name: "New session" }).tap();
  await page.getByLabel("Folder").fill("~/missing");
  await page.getByRole("button", { name: "Next" }).tap();
  await expect(app.notice).toContainText("No such file");
  for (const link of ["code", name, "Start here"]) await page.getByRole("link", { name: link }).tap();
  await expect(page.getByText("claude --dangerously-skip-permissions")).toBeVisible();
  const message = "echo '</textarea>' $((6 * 7))";
  await page.getByLabel("First message").fill(message);
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.notice).toContainText("hides");
  await expect(page.getByLabel("First message")).toHaveValue(message);

  await page.getByLabel("Only your shell").check();
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.output).toContainText("</textarea> 42");
  expect(desk.tmux("list-panes", "-aF#{pane_current_path}")).toBe(join(desk.folder, "code", name));
  await page.goto(`${desk.url}/new`);
  await expect(page.getByRole("region", { name: "Recent folders" })).toContainText(name);
});

test("several sessions are killed under one confirmation, unless one has changed", async ({ app, desk, page }) => {
  const old = await desk.shell("old");
  for (const name of ["<i>stale", "keep", "secret"]) desk.session(name, "sleep 600");
  await app.open("/", { HIDE_SESSIONS: "secret" });
  await page.getByRole("link", { name: "Tidy up sessions" }).tap();
  await expect(page.getByRole("checkbox")).toHaveCount(3);
  const select = async (): Promise<void> => {
    for (const name of ["old", "<i>stale"]) await page.getByRole("checkbox", { name }).check();
    await page.getByRole("button", { name: "Kill selected" }).tap();
    await expect(page.getByRole("region", { name: "<i>stale" })).toContainText("sleep");
  };
  await select();
  old.run("tail -f /dev/null");
  await expect.poll(async () => (await page.request.get(`${desk.url}/api/snapshot`)).text()).toMatch(/"command":"tail"[^}]*"status":"running"/);
  await page.getByRole("button", { name: "Kill 2 sessions" }).tap();
  await expect(app.notice).toContainText("none was killed");

  await select();
  await expect(page.getByRole("region", { name: "old" })).toContainText("tail");
  await page.getByRole("button", { name: "Kill 2 sessions" }).tap();
  await expect(page).toHaveURL(`${desk.url}/`);
  expect(desk.tmux("list-sessions", "-F#S")).toBe("keep\nsecret");
});

test("read-only mode offers neither page", async ({ app, desk, page }) => {
  desk.session("work", "sleep 600");
  await app.open("/", { READ_ONLY: "1" });
  await expect(page.getByRole("link", { name: /New session|Tidy/ })).toHaveCount(0);
  for (const path of ["/new", "/tidy"]) expect((await page.goto(desk.url + path))?.status()).toBe(403);
});
