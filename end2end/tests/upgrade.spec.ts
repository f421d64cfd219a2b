// What a page that was left open from the first release relies on.
import { TOKEN } from "../support/desk.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test.use({ expectedErrors: NETWORK_ERRORS });

test("it can learn that the build has changed, even if it can't read the socket", async ({ desk, request }) => {
  await desk.start();
  const response = await request.post(`${desk.url}/fn/build`, { headers: { authorization: `Bearer ${TOKEN}` }, form: {} });
  expect([response.status(), await response.json()]).toEqual([200, { Ok: expect.stringMatching(/^[0-9a-f]{16}$/) }]);
});

test("the draft that it stored is restored", async ({ app, desk, page }) => {
  const pane = await desk.shell("work");
  await app.open();
  const [{ uid, job }] = JSON.parse(await desk.snapshot()).panes;
  await page.evaluate(([key, value]) => localStorage.setItem(key, value), [`draft.v1:${uid}`, `${Date.now()}\n${job}\nhalf a\nthought`]);
  await page.goto(desk.url + pane.page);
  await expect(app.reply).toHaveValue("half a\nthought");
});

test("it reloads by itself, and keeps its draft", async ({ app, desk, page }) => {
  const released = process.env.AGENT_MONITOR_RELEASED_BIN;
  test.skip(!released, "set AGENT_MONITOR_RELEASED_BIN to an earlier release's binary");
  const [current, pane] = [desk.binary, await desk.shell("work")];
  desk.binary = released!;
  await app.open(pane.page);
  await app.reply.fill("echo up$((1 + 1))");
  await desk.stop();
  desk.binary = current;
  await Promise.all([page.waitForEvent("load"), desk.start()]);
  await app.isLive();
  await expect(app.reply).toHaveValue("echo up$((1 + 1))");
  await app.button("Send").click();
  await expect(app.output).toContainText("up2");
});

test("its Settings form leads to today's page, which says that nothing was done", async ({ app, page }) => {
  await app.open("/settings");
  await page.evaluate(() => {
    const form = Object.assign(document.createElement("form"), { method: "post", action: "/settings" });
    document.body.appendChild(form).requestSubmit();
  });
  await expect(app.notice).toContainText("nothing was done");
  await expect(page.getByRole("heading", { name: "Settings" })).toBeVisible();
});
