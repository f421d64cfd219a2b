import { ready } from "../support/finger.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test("Rename names a pane, keeps its other tags, and takes a comma", async ({ app, desk }) => {
  const pane = await desk.shell("work", "sleep 600");
  await app.open(pane.page);
  desk.cli(["tag", "--pane", pane.id, "old", "urgent"]);
  await expect(app.pane.getByRole("heading")).toContainText("old");
  await app.fromMenu("Rename");
  await app.menu.getByLabel("Name").fill("Cart, part 2");
  await app.button("Save").click();
  await expect(app.menu).toBeHidden();
  await expect(app.pane.locator(".pane-header")).toContainText(/Cart, part 2.*#urgent/);
});

test("a mute is confirmed in the menu, and Unmute ends its session's mute too", async ({ app, desk }) => {
  await app.open((await desk.shell("work", "sleep 600")).page);
  await app.fromMenu("Mute session");
  await expect(app.menu.getByText("Muted", { exact: true })).toBeVisible();
  await app.button("Unmute").click();
  await expect(app.button("Mute pane")).toBeVisible();
  await expect(app.pane.locator(".status-line")).not.toContainText("Muted");
});

test("Open a shell here starts one shell in the pane's folder, and shows it", async ({ app, desk, page }) => {
  const pane = await desk.shell("work", "sleep 600", { directory: "shop" });
  await app.open(pane.page);
  await app.button("Pane menu").click();
  await app.button("Open a shell here").dblclick();
  await expect(page).not.toHaveURL(desk.url + pane.page);
  await app.say("echo in-$PWD");
  await expect(app.output).toContainText(`in-${desk.folder}/shop`);
  expect(desk.tmux("list-sessions").split("\n")).toHaveLength(2);
});

test.describe("a refusal", () => {
  test.use({ expectedErrors: NETWORK_ERRORS });

  test("closes the menu that would cover it, and the menu keeps what was typed", async ({ app, desk }) => {
    await app.open((await desk.shell("work", "sleep 600")).page);
    await app.fromMenu("Rename");
    const name = "x".repeat(500);
    await app.menu.getByLabel("Name").fill(name);
    await app.button("Save").click();
    await expect(app.notice).toContainText("tag");
    await expect(app.menu).toBeHidden();
    await ready(app.notice.getByRole("button", { name: "Dismiss" }));
    await app.button("Pane menu").click();
    await expect(app.menu.getByLabel("Name")).toHaveValue(name);
  });
});
