// Taps as a finger does: at a place on the screen, whichever control stands there by then.
import { type Locator, type Page, expect } from "@playwright/test";

export interface Point {
  x: number;
  y: number;
}

/** Waits until a control is shown and takes taps, and gives its middle. */
export async function ready(control: Locator): Promise<Point> {
  await control.click({ trial: true });
  const box = (await control.boundingBox())!;
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

export async function tap(page: Page, { x, y }: Point): Promise<void> {
  await page.touchscreen.tap(x, y);
}

/** The name of the button at a place, or nothing if there is none. */
export function buttonAt(page: Page, point: Point): Promise<string | undefined> {
  return page.evaluate(({ x, y }) => {
    const button = document.elementFromPoint(x, y)?.closest("button");
    return button?.ariaLabel ?? button?.textContent?.trim();
  }, point);
}

/** Stops the page's clock, so that the next tap comes as soon as a double tap's, however slow the machine. */
export async function freezeTime(page: Page): Promise<() => Promise<void>> {
  await page.evaluate(() => {
    const [now, frozen] = [Date.now, Date.now()];
    Date.now = () => frozen;
    addEventListener("thaw", () => (Date.now = now), { once: true });
  });
  return async () => {
    await page.evaluate(() => dispatchEvent(new Event("thaw")));
    await expect(page.locator("[aria-disabled]")).toHaveCount(0);
  };
}

/** Pretends that the keyboard leaves this much of the screen. As in Safari, the layout viewport is unchanged. */
export async function leaveHeight(page: Page, height: number): Promise<void> {
  await page.evaluate((value) => {
    Object.defineProperty(visualViewport, "height", { value, configurable: true });
    visualViewport?.dispatchEvent(new Event("resize"));
  }, height);
}
