// Exact receipts, Undo and Redo, with the real agents. It runs only inside the rig of scripts/test-agents.
import { appendFileSync } from "node:fs";
import { join } from "node:path";

import type { Desk, Pane } from "../support/desk.ts";
import { Repository, headers } from "../support/repository.ts";
import { HOME, ROOMY, requireRig } from "../support/rig.ts";
import { type App, expect, test } from "../support/test.ts";

test.use({ inherited: process.env, actionTimeout: 60_000 });
test.beforeEach(requireRig);

// A failed test prints the screen, which explains most failures and which the other tabs hide.
test.afterEach(({ desk }, { status }) => {
  if (status !== "passed") console.log(desk.tmux("capture-pane", "-p"));
});

/** The files that the mocks' `spring clean` works on. One is untracked, and one has an edit of the person's. */
function attic(desk: Desk): Repository {
  const repository = new Repository(join(desk.folder, "attic"));
  repository.write("cart.js", "function total(items) {\n  return 0;\n}\n");
  repository.write("dos.txt", "one\r\n");
  repository.write("notes.txt", "Buy milk.\n");
  repository.hook("old.sh", "echo old");
  repository.commit("Fill the attic");
  repository.write("cart.js", "// Mine\nfunction total(items) {\n  return 0;\n}\n");
  repository.write("draft.txt", "The only copy, with no line end");
  repository.write("mine.txt", "Not the agent's.\n");
  return repository;
}

async function startClaude(app: App, directory: string): Promise<Pane> {
  const pane = app.desk.session("attic", "claude", { ...ROOMY, directory });
  await app.open(pane.page);
  await expect(app.pane.locator(".prompt")).toContainText("trust");
  await app.button(/^Yes/).tap();
  await pane.shows(/manual mode on/);
  return pane;
}

const startCodex = (command: string) => async (app: App, directory: string): Promise<Pane> => {
  appendFileSync(join(HOME, ".codex/config.toml"), `\n[projects."${directory}"]\ntrust_level = "trusted"\n`);
  const pane = app.desk.session("attic", command, { ...ROOMY, directory });
  await pane.shows(/GPT-6-Sol/);
  await app.open(pane.page);
  return pane;
};

const AGENTS = [
  { name: "Claude Code", start: startClaude, yes: "Yes", hasTranscript: true },
  { name: "Codex", start: startCodex("codex --no-daemon"), yes: /^Yes, proceed/, hasTranscript: true },
  { name: "Codex with no transcript", start: startCodex("codex"), yes: /^Yes, proceed/, hasTranscript: false },
];

for (const { name, start, yes, hasTranscript } of AGENTS) {
  test(`a turn of ${name} is known exactly, undone and redone`, async ({ app, desk }) => {
    const link = (label: string) => app.changes.getByRole("link", { name: label, exact: true });
    const repository = attic(desk);
    const before = repository.files();
    await start(app, repository.root);
    await expect(app.pane).toHaveAttribute("data-status", "idle");
    await app.say("spring clean");
    for (const words of ["cart.js", "rm old.sh"]) {
      await expect(app.pane.locator(".prompt")).toContainText(words);
      await app.button(yes).tap();
    }

    await expect(app.pane).toHaveAttribute("data-status", "done");
    if (hasTranscript) {
      const receipt = app.pane.getByRole("region", { name: "Last turn" });
      await expect(receipt.locator("b")).toHaveText("6 files, +3 −4");
      await expect(receipt.getByRole("listitem")).toHaveText([
        "cart.js +1 −1",
        "dos.txt +1 −0",
        "draft.txt deleted +0 −1",
        "guide.txt renamed +0 −0",
        "made.txt new +1 −0",
        "old.sh deleted +0 −2",
      ]);
      await receipt.getByRole("link", { name: "Review" }).tap();
    } else {
      await expect(app.pane).toContainText("codex --no-daemon");
      await app.page.getByRole("link", { name: "All panes" }).tap();
      await expect(app.row("attic").getByText("6 files, +3 −4", { exact: true })).toBeVisible();
      await app.page.goBack();
      await app.tab("Changes").tap();
    }
    await expect(headers(app)).toHaveText([
      "cart.js +1 −1",
      "dos.txt +1",
      "draft.txt deleted −1",
      "guide.txt renamed from notes.txt",
      "made.txt new +1",
      "old.sh deleted −2",
    ]);
    await expect(app.changes).not.toContainText(/Not known exactly|Partial/);
    const after = repository.files();

    await link("Undo…").tap();
    await app.button("Undo 7 files").tap();
    const names = "cart.js, dos.txt, draft.txt, guide.txt, made.txt and 2 more";
    await expect(app.reply).toHaveValue(`I undid changes from your last turn. These files are as before again: ${names}.`);
    expect(repository.files()).toEqual(before);

    await app.button("Go there").tap();
    await app.reply.fill("");
    await app.page.goBack();
    await link("Redo…").tap();
    await app.button("Redo 7 files").tap();
    await expect(app.reply).toHaveValue(`I restored changes from your last turn. These files are as you left them again: ${names}.`);
    expect(repository.files()).toEqual(after);
  });
}
