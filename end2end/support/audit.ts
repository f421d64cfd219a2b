import { type Page, expect } from "@playwright/test";
import axe from "axe-core";

/** Checks what is on screen with axe, in both themes. */
export async function audit(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false, resultTypes: ['violations'] })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${colorScheme} ${id}: ${node.html} ${node.failureSummary}`))).toEqual([]);
  }
}
