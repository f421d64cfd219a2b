import { Puppet, claude } from "../support/puppet.ts";
import { PNG, Talker } from "../support/talker.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

test("a quick reply only fills the box, and the list can be edited", async ({ app, desk, page }) => {
  const { puppet } = await Talker.start(desk, []);
  await app.open(puppet.pane.page);
  await app.button("Continue").tap();
  await app.button("Run the tests").tap();
  await expect(app.reply).toHaveValue("Continue Run the tests");
  await app.button("Recent and quick replies").tap();
  await page.getByLabel("Quick replies, one to a line").fill("Ship it\r\n\r\n <b>No</b>");
  await page.reload();
  await expect(app.pane.locator(".strip .words")).toHaveText(["Ship it", "<b>No</b>"]);
  expect(puppet.keys()).toBe("");
});

test("Stop and Mode press the keys that this agent takes", async ({ app, desk }) => {
  const talker = await Talker.start(desk, []);
  await app.open(talker.puppet.pane.page);
  await expect(app.button("Stop")).toBeHidden();
  await app.button("Mode: Manual").tap();
  await app.button("Accept edits").tap();
  await talker.puppet.gets("\x1b[Z");
  talker.write([], (width) => claude.done([])(width).map((row) => row.replace("⏸ manual mode on", "⏵⏵ accept edits on")));
  await expect(app.button("Mode: Accept edits")).toBeVisible();
  await expect(app.pane.getByRole("group", { name: "Mode" })).toBeHidden();
  talker.write([], claude.working());
  await app.button("Stop").tap();
  await expect.poll(() => talker.puppet.keys()).toBe("\x1b[Z\x1b");
  talker.write([], claude.asksToRun("make"));
  await expect(app.button(/^Mode/)).toBeHidden();
});

test("live keys arrive in order over a slow link, with Ctrl and Alt, and only an input method's final text", async ({ app, desk, page }) => {
  const puppet = await Puppet.start(desk, "editor", () => ["text"], { agent: "vim" });
  await app.open(puppet.pane.page);
  let delay = 400;
  await page.route("**/fn/type_keys", (route) => void setTimeout(() => void route.continue(), (delay = Math.max(0, delay - 100))));
  await app.pane.getByLabel("More keys").tap();
  await app.button("Live keys").tap();
  await page.keyboard.type('i"quoted" \\ é');
  await page.keyboard.press("Escape");
  await app.button("Up").tap();
  await app.button("Ctrl").tap();
  await page.keyboard.type("ww");
  await app.button("Alt").tap();
  await page.keyboard.type("b");
  await page.keyboard.press("Control+r");
  const ime = await page.context().newCDPSession(page);
  await ime.send("Input.imeSetComposition", { text: "ji", selectionStart: 2, selectionEnd: 2 });
  await ime.send("Input.insertText", { text: "继" });
  await page.keyboard.press("Backspace");
  await expect.poll(() => puppet.keys()).toBe('i"quoted" \\ é\x1b\x1b[A\x17w\x1bb\x12继\x7f');
  expect(delay, "the link was slowed").toBeLessThan(400);
  await app.button("Done").tap();
  await expect(app.reply).toBeVisible();
});

test.describe("an image", () => {
  test.use({ expectedErrors: NETWORK_ERRORS });

  test("is refused if it is false or oversized, and attached if it is pasted", async ({ app, desk }) => {
    const talker = await Talker.start(desk, []);
    await app.open(talker.puppet.pane.page);
    const pick = (buffer: Buffer) => app.pane.getByLabel("Attach an image").setInputFiles({ name: "a.png", mimeType: "image/png", buffer });
    await pick(Buffer.from("<svg onload='alert(1)'></svg>"));
    await expect(app.notice).toContainText("not a PNG, JPEG, GIF or WebP");
    await pick(Buffer.concat([PNG, Buffer.alloc(20 << 20)]));
    await expect(app.notice).toContainText("over 20 MiB");
    expect(talker.puppet.keys()).toBe("");

    await app.reply.evaluate((box, bytes) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png"));
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }, [...PNG]);
    await talker.puppet.gets(".png");
    talker.write([], claude.done([], "[Image #1]"));
    await expect(app.pane).toContainText("1 image goes with your reply");
    await expect(app.notice).toBeHidden();
  });
});
