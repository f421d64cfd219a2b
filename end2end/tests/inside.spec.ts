import { audit } from "../support/audit.ts";
import { claude } from "../support/puppet.ts";
import { Talker, line } from "../support/talker.ts";
import { expect, test } from "../support/test.ts";

function list(id: string, statuses: string[]): object[] {
  const todos = ["Read the cart", "Add <b>payment</b>", "Tidy up"].map((content, at) => ({ content, status: statuses[at] }));
  return [line.call(id, "TodoWrite", { todos }), line.result(id, "")];
}

test("a to-do list is on the card and above the conversation, stays open as it changes, and ends with its turn", async ({ app, desk, page }) => {
  const talker = await Talker.start(desk, [line.user("add payment")]);
  talker.write(list("a", ["completed", "in_progress", "pending"]), claude.working());
  await app.open();
  await expect(app.row("shop")).toContainText("step 2 of 3");

  await app.row("shop").getByRole("link").click();
  await page.locator(".inside summary").getByText("Add <b>payment</b>").click();
  const states = page.getByRole("list", { name: "To-do list" }).getByRole("img");
  await expect(states.nth(1)).toHaveAccessibleName("In progress");
  await expect(app.conversation).not.toContainText("TodoWrite");
  await audit(page);
  talker.write(list("b", ["completed", "completed", "in_progress"]), claude.working(["● Tidying"]));
  await expect(states.nth(2)).toHaveAccessibleName("In progress");

  talker.write([line.end(), line.user("make a folder"), line.call("c", "Bash", { command: "mkdir build", description: "Create the build folder" })], claude.asksToRun("mkdir build", { purpose: "Create the build folder" }));
  await expect(page.locator(".inside")).toBeHidden();
  await expect(app.pane.getByRole("group", { name: "Prompt" }).getByText("Create the build folder")).toHaveCount(1);
  await expect(app.pane).not.toContainText("step 3 of 3");
});

test("a subagent opens to its own conversation, which is live and takes no reply", async ({ app, desk, page }) => {
  const talker = await Talker.start(desk, [line.user("delegate it")]);
  talker.delegate("a1", "Add payment", [line.user("write pay.js"), line.call("a", "Bash", { command: "npm test" })]);
  talker.write([], claude.working());
  await app.open(talker.puppet.pane.page);
  await page.getByText("1 subagent running").click();
  await page.getByRole("link", { name: "Add payment Running · Running npm test" }).click();

  const own = page.getByRole("region", { name: "Subagent" });
  await expect(own).toContainText("write pay.js");
  await expect(app.reply).toBeHidden();
  await audit(page);
  talker.delegate("a1", "Add payment", [line.result("a", "ok"), line.answer("Payment works.")]);
  await expect(own).toContainText("Payment works.");
  await page.reload();
  await app.isLive();
  await own.getByRole("link", { name: "Back to the conversation" }).click();
  await expect(app.conversation).toContainText("delegate it");
  await expect(app.reply).toBeVisible();
});
