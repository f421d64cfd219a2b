import { Desk } from "../support/desk.ts";
import { expect, test } from "../support/test.ts";

test("one machine shows nothing of machines", async ({ app, desk, page }) => {
  await desk.shell("work");
  await app.open();
  await expect(app.row("work")).toBeVisible();
  await expect(page.getByRole("combobox", { name: "Machine" })).toHaveCount(0);
  await expect(page.locator(".machine")).toHaveCount(0);
});

test("a prompt on a member is answered from the hub's page, until the member goes offline", async ({ app, desk, page }) => {
  const members = { devbox: new Desk(), builder: new Desk() };
  try {
    await desk.becomeHub();
    await desk.shell("home");
    const asking = await members.devbox.shell("shop", "read -p 'Deploy now? [y/N] ' reply; echo got-$reply");
    const other = await members.builder.shell("ci", "read -p 'Deploy now? [y/N] ' reply; echo got-$reply");
    expect(asking.id).toBe(other.id);
    for (const [name, member] of Object.entries(members)) {
      member.command("fleet", "join", desk.command("fleet", "invite", name));
      await member.start();
    }
    await app.open();
    await expect(app.row("shop").locator(".machine")).toHaveText("devbox");
    await expect(page.getByRole("button", { name: "2 Waiting" })).toBeVisible();

    await page.getByRole("combobox", { name: "Machine" }).selectOption("devbox");
    await expect(page.locator("article")).toHaveCount(1);
    await page.reload();
    await app.isLive();
    await expect(page.locator("article")).toHaveCount(1);
    await app.row("shop").getByRole("button", { name: "Yes", exact: true }).click();
    await asking.shows(/^got-y$/m);
    expect(other.screen()).not.toMatch(/^got-/m);

    await page.getByRole("combobox", { name: "Machine" }).selectOption("All machines");
    await app.row("ci").getByRole("link").click();
    await expect(page).toHaveURL(/\/pane\/builder\/0$/);
    other.print("live from afar");
    await expect(app.output).toContainText("live from afar");

    await members.builder.stop();
    await expect(app.pane).toContainText("This pane's machine is offline.");
    await page.goBack();
    await expect(page.getByRole("list", { name: "Offline machines" })).toContainText("builder offline, last seen");
    await expect(page.getByRole("button", { name: "0 Waiting" })).toBeVisible();
  } finally {
    for (const member of Object.values(members)) await member.close();
  }
});
