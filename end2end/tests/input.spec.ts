import type { Desk, Pane } from "../support/desk.ts";
import { ready } from "../support/finger.ts";
import { NETWORK_ERRORS, expect, test } from "../support/test.ts";

/** A pane that writes what it is sent to the file `got`. */
async function recorder(desk: Desk): Promise<Pane> {
  const pane = await desk.shell("work", "cat >got");
  await expect.poll(() => pane.format("#{pane_current_command}")).toBe("cat");
  return pane;
}

async function got(desk: Desk, text: string): Promise<void> {
  await expect.poll(() => desk.read("got")).toBe(text);
}

test("a reply arrives exactly as written, and Ctrl-C stops the command", async ({ app, desk }) => {
  const pane = await recorder(desk);
  await app.open(pane.page);
  const replies = ["继续", "one\ntwo\nthree", "Enter", "a[0]=%5B+&text=\"$x\";"];
  for (const reply of replies) {
    await app.reply.fill(reply);
    await app.button("Send").click();
    await expect(app.reply).toHaveValue("");
  }
  await got(desk, `${replies.join("\n")}\n`);

  await app.button("Ctrl-C").click();
  await expect.poll(() => pane.format("#{pane_current_command}")).toBe("bash");
});

test("keys arrive in the order tapped, however quickly", async ({ app, desk }) => {
  const pane = await desk.shell("work", "stty raw -echo; echo ready; cat >got");
  await pane.shows(/^ready/m);
  await app.open(pane.page);
  await expect(app.pane.locator(".program")).toHaveText("cat");
  await app.pane.getByLabel("More keys").click();
  await ready(app.button("Tab"));
  await app.pane.evaluate((pane) => {
    for (const key of ["Up", "Up", "Tab", "Down", "C-d", "Enter", "C-["]) {
      pane.querySelector<HTMLElement>(`[name=key][value="${key}"]`)?.click();
    }
  });
  await got(desk, "\x1b[A\x1b[A\t\x1b[B\x04\r\x1b");
});

test("the Enter of an input method sends nothing, and the next sends the final text once", async ({ app, desk, page }) => {
  await app.open((await recorder(desk)).page);
  const ime = await page.context().newCDPSession(page);
  await app.reply.focus();
  await page.keyboard.type("teh");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText("he ");
  for (const text of ["ji", "jixv", "jix", "jixu"]) {
    await ime.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  }
  await app.reply.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await app.reply.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await ime.send("Input.insertText", { text: "继续" });
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("!");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await expect(app.reply).toHaveValue("");
  await got(desk, "the 继续\n!\n");
});

test("each pane keeps its own draft, over a reload too", async ({ app, desk, page }) => {
  const [one] = [await desk.shell("one"), await desk.shell("two")];
  await app.open(one.page);
  await app.reply.fill("for one");
  await app.fromMenu("Next pane");
  await expect(app.pane.getByRole("heading", { name: "two" })).toBeVisible();
  await expect(app.reply).toHaveValue("");
  await app.reply.fill("for two");
  await page.reload();
  await expect(app.reply).toHaveValue("for two");
  await app.fromMenu("Previous pane");
  await expect(app.reply).toHaveValue("for one");
});

test("a draft in the first stored format is restored", async ({ app, desk, page }) => {
  const pane = await desk.shell("work");
  await app.open();
  const [{ uid, job }] = JSON.parse(await desk.snapshot()).panes;
  await page.evaluate(([key, value]) => localStorage.setItem(key, value), [`draft.v1:${uid}`, `${Date.now()}\n${job}\nhalf a\nthought`]);
  await page.goto(desk.url + pane.page);
  await expect(app.reply).toHaveValue("half a\nthought");
});

test("a reply to a program that has exited does not run in its shell", async ({ app, desk }) => {
  const pane = await recorder(desk);
  await app.open(pane.page);
  await app.reply.fill("echo ran >proof");
  pane.press("C-d");
  await expect(app.pane.getByText("The program changed while you were writing")).toBeVisible();
  await app.button("Send").click();
  await expect(app.notice).toBeVisible();
  await expect(app.reply).toHaveValue("echo ran >proof");
  expect(pane.screen()).not.toContain("proof");

  await app.button("Write to bash").click();
  await app.button("Send").click();
  await expect.poll(() => desk.read("proof")).toBe("ran\n");
});

test("a draft at the desk is shown, and joined or replaced only on request", async ({ app, desk }) => {
  const pane = await desk.shell("work");
  await app.open(pane.page);
  pane.press("-l", "echo desk");
  await expect(app.pane.locator("q")).toHaveText("echo desk");
  await app.reply.fill("top >joined");
  await app.button("Send").click();
  await expect(app.notice).toBeVisible();
  expect(pane.screen()).not.toContain("joined");
  await app.button("Append").click();
  await expect.poll(() => desk.read("joined")).toMatch(/^desk ?top\n$/);

  pane.press("-l", "echo again");
  await expect(app.pane.locator("q")).toHaveText("echo again");
  await app.reply.fill("echo phone >replaced");
  await app.button("Replace").click();
  await expect.poll(() => desk.read("replaced")).toBe("phone\n");
});

test("killing asks first, and names what will end @both", async ({ app, desk, page }) => {
  await desk.shell("kept");
  const pane = await desk.shell("old", "sleep 600");
  const second = desk.tmux("new-window", "-PF#{pane_id}", "-t", "old:", "tail -f /dev/null");
  desk.tmux("new-window", "-t", "old:", "sleep 600");
  const panes = (): string[] => desk.tmux("list-panes", "-a", "-F", "#{session_name}").split("\n");
  const dialog = page.getByRole("dialog");
  await app.open(pane.page);

  await app.button("Pane menu").click();
  await app.button("Kill pane").click();
  await expect(dialog.getByRole("listitem")).toHaveText([/sleep in old:0.0/]);
  await expect(dialog.getByRole("button", { name: "Cancel" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();
  expect(panes()).toHaveLength(4);

  await app.button("Kill pane").click();
  await dialog.getByRole("button", { name: "Kill pane" }).click();
  await expect(page).toHaveURL(`${desk.url}/`);
  expect(panes()).toEqual(["kept", "old", "old"]);

  await page.locator(`article a[href="/pane/${second.slice(1)}"]`).click();
  await app.button("Pane menu").click();
  await app.button("Kill tmux session").click();
  await expect(dialog.getByRole("listitem")).toHaveText([/tail in old:1.0/, /sleep in old:2.0/]);
  await dialog.getByRole("button", { name: "Kill tmux session" }).click();
  await expect.poll(panes).toEqual(["kept"]);
});

test("a pane that closes keeps its output and an unsent reply on the page", async ({ app, desk }) => {
  await desk.shell("kept");
  const pane = await desk.shell("work", "echo last-$((1))");
  await app.open(pane.page);
  await expect(app.output).toContainText("last-1");
  await app.reply.fill("a long thought");
  desk.tmux("kill-pane", "-t", pane.id);
  await expect(app.pane.getByText("This pane has closed.")).toBeVisible();
  await expect(app.output).toContainText("last-1");
  await expect(app.reply).toHaveValue("a long thought");
  await expect(app.button("Send")).toBeHidden();
});

test.describe("on a bad link", () => {
  test.use({ expectedErrors: NETWORK_ERRORS });

  test("a failed reply stays in the box, and is not sent later by itself", async ({ app, desk }) => {
    await app.open((await recorder(desk)).page);
    await desk.stop();
    await app.reply.fill("offline");
    await app.button("Send").click();
    await expect(app.notice).toContainText("No answer from the server");
    await desk.start();
    await app.isLive();
    await expect(app.reply).toHaveValue("offline");

    await app.reply.fill("online");
    await app.button("Send").click();
    await got(desk, "online\n");
  });

  test("a reply whose answer was lost is not doubled by sending it again", async ({ app, desk, page }) => {
    await app.open((await recorder(desk)).page);
    await page.route("**/fn/send_reply", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await app.reply.fill("once");
    await app.button("Send").click();
    await expect(app.notice).toContainText("No answer from the server");
    await app.button("Send").click();
    await expect(app.reply).toHaveValue("");

    await app.reply.fill("end");
    await app.button("Send").click();
    await got(desk, "once\nend\n");
  });
});
