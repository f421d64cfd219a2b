import type { Page } from "@playwright/test";

/** On the New task page, browses down from the home folder and takes the last of `names`. */
export async function browseTo(page: Page, ...names: string[]): Promise<void> {
  await openAdvanced(page);
  await page.getByRole("link", { name: "Browse for a folder" }).tap();
  const list = page.getByRole("region", { name: "Browse" });
  for (const [depth, name] of names.entries()) {
    await list.getByRole("link", { name, exact: true }).tap();
    await list.getByText(["~", ...names.slice(0, depth + 1)].join("/"), { exact: true }).waitFor();
  }
  await list.getByRole("link", { name: "Start here" }).tap();
  await page.getByRole("combobox", { name: "Agent" }).waitFor();
}

export async function openAdvanced(page: Page): Promise<void> {
  if ((await page.locator("details.advanced").getAttribute("open")) === null) await page.getByText("Advanced", { exact: true }).tap();
}

/** Picks a launcher that is a command, by its name. */
export async function pickCommand(page: Page, name: string): Promise<void> {
  await openAdvanced(page);
  await page.getByRole("radio", { name: new RegExp(`^${name} `) }).check();
}
