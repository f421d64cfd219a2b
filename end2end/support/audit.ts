import { type Page, expect } from "@playwright/test";
import axe from "axe-core";

/** Runs axe on what is on screen, once `axe.source` has run in the page. */
export const RUN_AXE = "axe.run({ preload: false, resultTypes: ['violations'] })";

export function seriousViolations({ violations }: axe.AxeResults): string[] {
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

/** Checks what is on screen with axe, in both themes. */
export async function audit(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    expect(seriousViolations(await page.evaluate<axe.AxeResults>(RUN_AXE)), colorScheme).toEqual([]);
  }
}
