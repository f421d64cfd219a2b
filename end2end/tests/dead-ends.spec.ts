// An installed app has no address bar, so no page may leave a person without a way on.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import type { Desk } from "../support/desk.ts";
import { browseTo, openAdvanced, pickCommand } from "../support/new-task.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

const revokeDevice = (desk: Desk): string => desk.cli(["devices", "revoke", desk.cli(["devices"]).split("\n").at(-1)!.slice(0, 8)]);

async function waitForWorker(page: Page): Promise<void> {
  await expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller !== null)).toBe(true);
}

test("with the server down, Settings, New task and Tidy up say so, and load when it is back", async ({ app, desk, page }) => {
  await desk.shell("work");
  await app.open();
  await desk.stop();
  for (const link of ["New task", "Tidy up sessions", "Settings"]) {
    await page.getByRole("link", { name: link }).tap();
    await expect(app.notice).toContainText("No answer from the server");
    if (link !== "Settings") await page.getByRole("link", { name: "Panes", exact: true }).tap();
  }
  await desk.start();
  await expect(page.getByRole("region", { name: "Devices" })).toContainText("This device");
});

test("a Start that gets no answer keeps its message, and starts one session when it is tried again", async ({ app, desk, page }) => {
  await desk.shell("work");
  await app.open("/new");
  await pickCommand(page, "shell");
  await page.getByLabel("First message").fill("echo $((6 * 7))");
  await page.route("**/fn/start_session", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.notice).toContainText("No answer from the server");
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.output).toContainText("42");
  expect(desk.tmux("list-sessions").split("\n")).toHaveLength(2);

  await page.goBack();
  await expect(page.getByLabel("First message")).toHaveValue("");
});

test("a first message outlasts a folder that has gone, and being signed out", async ({ app, desk, page }) => {
  mkdirSync(join(desk.folder, "100%41"));
  await app.open("/new");
  await browseTo(page, "100%41");
  await page.getByLabel("First message").fill("a long thought");
  rmSync(join(desk.folder, "100%41"), { recursive: true });
  await page.getByRole("button", { name: "Start" }).tap();
  await expect(app.notice).toContainText("100%41");
  await expect(page.getByLabel("First message")).toHaveValue("a long thought");

  revokeDevice(desk);
  await page.getByLabel("Pairing code or token").fill(desk.pair());
  await page.getByRole("button", { name: "Sign in" }).tap();
  await expect(page).toHaveURL(/\/new\?.*path=%7E%2F100%2541$/);
  await page.getByRole("link", { name: "Start here" }).tap();
  await expect(page.getByLabel("First message")).toHaveValue("a long thought");
});

test("a plain form that is posted while the server is down leads to the offline page, and is not posted later", async ({ app, desk, page }) => {
  await desk.shell("work");
  await app.open("/settings");
  await waitForWorker(page);
  await desk.stop();
  // Posts the form as the browser does before the wasm has loaded.
  await page.locator("form.mute").evaluate((form: HTMLFormElement) => {
    form.insertAdjacentHTML("beforeend", "<input type=hidden name=whole_session value=true>");
    form.submit();
  });
  await expect(page.getByRole("heading", { name: "No connection" })).toBeVisible();
  await expect(page).toHaveURL(`${desk.url}/settings`);
  await desk.start();
  await expect(page.getByRole("region", { name: "Muted" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Unmute" })).toHaveCount(0);
});

test.describe("with no script", () => {
  test.use({ javaScriptEnabled: false });

  test("a form on a revoked device leads to the sign-in page", async ({ app, desk, page }) => {
    await desk.shell("work");
    await desk.start();
    await app.signIn("/settings");
    await expect(page.getByRole("button", { name: "Mute pane" })).toBeVisible();
    revokeDevice(desk);
    await page.getByRole("button", { name: "Mute pane" }).tap();
    await expect(app.notice).toContainText("signed out");
    await expect(page.getByLabel("Pairing code or token")).toBeVisible();
  });

  test("Settings pairs and mutes, and neither Back nor a reload posts again", async ({ app, desk, page }) => {
    await desk.shell("work");
    await desk.start();
    await app.signIn("/settings");
    await page.getByRole("button", { name: "Pair a device" }).tap();
    await expect(page.getByLabel("Pairing code")).toHaveText(/^\w{5}-\w{5}$/);
    await page.getByRole("button", { name: "Mute pane" }).tap();
    await expect(page.getByRole("region", { name: "Muted" })).toContainText("One pane");

    const methods = new Set<string>();
    page.on("request", (request) => methods.add(request.method()));
    await page.reload();
    await page.goBack();
    await expect(page.getByRole("heading", { name: "Settings" })).toBeVisible();
    expect([...methods]).toEqual(["GET"]);
  });

  test("a refused Start comes back with its message and its launcher", async ({ app, desk, page }) => {
    mkdirSync(join(desk.folder, "shop"));
    await desk.start({ HIDE_SESSIONS: "*shop*" });
    await app.signIn("/new");
    await browseTo(page, "shop");
    const message = "\n</textarea> one\ntwo";
    await pickCommand(page, "shell");
    await page.getByLabel("First message").fill(message);
    await page.getByRole("button", { name: "Start" }).tap();
    await expect(app.notice).toContainText("hides");
    await expect(page.getByLabel("First message")).toHaveValue(message);
    await expect(page.getByRole("combobox", { name: "Agent" })).toHaveValue("shell");
    await openAdvanced(page);
    await expect(page.getByLabel("Only your shell")).toBeChecked();

    rmSync(join(desk.folder, "shop"), { recursive: true });
    await page.getByRole("button", { name: "Start" }).tap();
    await expect(page.getByLabel("Folder", { exact: true })).toBeVisible();
    await expect(page.getByLabel("First message")).toHaveValue(message);
  });

  test("Tidy up kills the ticked sessions", async ({ app, desk, page }) => {
    for (const name of ["old", "keep"]) desk.session(name, "sleep 600");
    await desk.start();
    await app.signIn("/tidy");
    await page.getByRole("checkbox", { name: "old" }).check();
    await page.getByRole("button", { name: "Kill selected" }).tap();
    await page.getByRole("button", { name: "Kill 1 session" }).tap();
    await expect(page).toHaveURL(`${desk.url}/`);
    expect(desk.tmux("list-sessions", "-F#S")).toBe("keep");
  });
});
