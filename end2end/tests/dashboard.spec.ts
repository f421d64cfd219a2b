import { Puppet, claude } from "../support/puppet.ts";
import { stage } from "../support/stage.ts";
import { expect, test } from "../support/test.ts";

const ASK = "read -p 'Continue? [y/N] ' answer";

test("with no tmux it says how to start, and then follows panes as they come and go @both", async ({ app, desk, page }) => {
  await app.open();
  await expect(page.locator(".empty").getByRole("link", { name: "New task" })).toHaveAttribute("href", "/new");

  await desk.shell("kept");
  const pane = await desk.shell("build", "sleep 600");
  await expect(app.row("build")).toContainText("Running");
  pane.print("compiling 7 of 9\r\n");
  await expect(app.row("build")).toContainText("compiling 7 of 9");

  desk.tmux("kill-pane", "-t", pane.id);
  await expect(app.row("build")).toHaveCount(0);
  await expect(app.row("kept")).toBeVisible();
});

test("panes that need a person come first, and a quiet pane has one last line @both", async ({ app, desk, page }) => {
  await stage(desk);
  await app.open();
  const order = ["shop", "docs", "billing", "search", "auth", "web", "infra", "notes", "scratch"];
  await expect(page.locator("article .session")).toHaveText(order);
  await expect(app.row("docs")).toContainText("Question");
  await expect(page).toHaveTitle("(1) Agent Monitor");
  await expect(app.row("notes")).toContainText("Idle at the shell prompt bash");
  await expect(app.row("notes").locator(".preview")).toHaveCSS("height", "17px");
});

test("the counts and the search narrow the list, and a reload keeps them", async ({ app, desk, page }) => {
  await desk.shell("asking", ASK);
  await desk.shell("alpha", "echo Needle οδόστρωμα; sleep 600");
  await desk.shell("beta", "sleep 600");
  await app.open();
  const listed = page.locator("article .session");

  await page.getByRole("button", { name: "2 Running" }).click();
  await expect(listed).toHaveText(["alpha", "beta"]);
  await page.getByRole("searchbox").fill("ΟΔΌΣ");
  await expect(listed).toHaveText(["alpha"]);
  await page.getByRole("searchbox").fill("needle");
  await expect(listed).toHaveText(["alpha"]);
  await expect(page).toHaveURL(`${desk.url}/?status=running&q=needle`);
  await page.reload();
  await app.isLive();
  await expect(listed).toHaveText(["alpha"]);

  await page.getByRole("searchbox").fill("nothing has this");
  await page.getByRole("link", { name: "Show all panes" }).click();
  await expect(listed).toHaveText(["asking", "alpha", "beta"]);
  await expect(page.getByRole("searchbox")).toHaveValue("");
});

test("a card stays under a finger while those around it change", async ({ app, desk, page }) => {
  const above = await Puppet.start(desk, "above", claude.working());
  await desk.shell("held", "sleep 600");
  const below = await desk.shell("later", `sleep 600; ${ASK}`);
  await app.open();
  await expect(page.locator("article .session")).toHaveText(["above", "held", "later"]);
  await expect(page.getByRole("button", { name: "3 Running" })).toBeVisible();

  await app.row("held").hover();
  await page.mouse.down();
  const place = await app.row("held").boundingBox();
  above.draw(claude.asksToRun("rm -rf build"));
  below.press("C-c");
  below.run(ASK);
  await expect(page.getByRole("button", { name: "2 Waiting" })).toBeVisible();
  expect(await app.row("held").boundingBox()).toEqual(place);

  await page.mouse.move(0, 0);
  await page.mouse.up();
  await expect(page.locator("article .session").last()).toHaveText("held");
  await expect(app.row("above").getByRole("button", { name: "Yes", exact: true })).toBeInViewport();
});

test("list and pane stand side by side, and the keyboard moves between panes @desktop", async ({ app, desk, page }) => {
  const [first, second] = [await desk.shell("one", "echo first-$((1))"), await desk.shell("two", "echo second-$((2))")];
  await app.open();
  await expect(page.getByRole("button", { name: "2 Idle" })).toBeVisible();

  await page.keyboard.press("j");
  await expect(app.output).toContainText("first-1");
  await page.keyboard.press("j");
  await expect(app.output).toContainText("second-2");
  await expect(app.output).not.toContainText("first-1");
  await expect(app.row("one")).toBeInViewport();
  await expect(page).toHaveURL(desk.url + second.page);

  await page.keyboard.type("rjk");
  await expect(app.reply).toHaveValue("jk");
  await page.keyboard.press("Escape");
  await page.keyboard.press("k");
  await expect(page).toHaveURL(desk.url + first.page);
  await page.goBack();
  await expect(app.output).toContainText("second-2");

  await page.keyboard.press("?");
  await expect(page.getByText("Next pane that needs you")).toBeVisible();
});

test("names and output that look like markup stay text @both", async ({ app, desk, page }) => {
  const markup = `</script><img src=x onerror=alert(1)>&amp;end`;
  const pane = await desk.shell("<b>bold", `echo '${markup}'; sleep 600`, { window: markup, directory: "<i>" });
  await app.open();
  await expect(app.row("<b>bold").locator(".preview")).toContainText(markup);
  await page.goto(desk.url + pane.page);
  await app.isLive();
  await expect(app.output).toContainText(markup);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});
