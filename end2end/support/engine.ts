// WebKit and Firefox as the system has them. Playwright drives only its own builds, so these use WebDriver.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "@playwright/test";
import axe from "axe-core";
import { Builder, By, type WebDriver } from "selenium-webdriver";

import { RUN_AXE, seriousViolations } from "./audit.ts";
import type { Desk } from "./desk.ts";
import { freePort } from "./sandbox.mjs";

/** The program that drives each engine. */
export const DRIVERS = { WebKit: "WebKitWebDriver", Firefox: "geckodriver" } as const;

/** One browser window, about as narrow as these engines allow. */
export class Engine {
  driver!: WebDriver;
  private readonly processes: ChildProcess[] = [];

  async start(name: keyof typeof DRIVERS, desk: Desk): Promise<void> {
    const [port, home] = [await freePort(), join(desk.folder, "browser")];
    mkdirSync(home);
    const env: NodeJS.ProcessEnv = { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: "C.UTF-8" };
    if (name === "WebKit") env.DISPLAY = await this.startDisplay();
    this.processes.push(spawn(DRIVERS[name], [`--port=${port}`], { env, stdio: "ignore" }));
    const server = `http://127.0.0.1:${port}`;
    await expect.poll(() => fetch(`${server}/status`).then((reply) => reply.ok, String)).toBe(true);

    const capabilities = {
      WebKit: { browserName: "MiniBrowser" },
      Firefox: { browserName: "firefox", "moz:firefoxOptions": { args: ["-headless"] } },
    };
    this.driver = await new Builder().disableEnvironmentOverrides().usingServer(server).withCapabilities(capabilities[name]).build();
    await this.driver.manage().window().setRect({ width: 450, height: 900 });
  }

  /** WebKitGTK has no headless mode. */
  private async startDisplay(): Promise<string> {
    const display = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1024x1024x24"], { stdio: ["ignore", "pipe", "ignore"] });
    this.processes.push(display);
    const [number] = await once(display.stdout, "data");
    return `:${parseInt(number)}`;
  }

  async stop(): Promise<void> {
    try {
      await this.driver?.quit();
    } finally {
      for (const child of this.processes.reverse()) if (child.kill()) await once(child, "exit");
    }
  }

  /** Waits until the visible elements that match `selector` have `text` in them. */
  async shows(selector: string, text: string): Promise<void> {
    const read = (selector: string): string =>
      [...document.querySelectorAll<HTMLElement>(selector)].filter((element) => element.checkVisibility({ visibilityProperty: true })).map((element) => element.innerText).join("\n");
    await expect.poll(() => this.driver.executeScript(read, selector).catch(String)).toContain(text);
  }

  /** Clicks the control with this name, once it takes taps. */
  async click(selector: string, name = ""): Promise<void> {
    const find = (selector: string, name: string): Element | undefined =>
      [...document.querySelectorAll<HTMLElement>(selector)].find(
        (element) => element.checkVisibility({ visibilityProperty: true }) && (element.ariaLabel ?? element.innerText).includes(name)
          && !element.ariaDisabled && getComputedStyle(element).pointerEvents !== "none",
      );
    // The tap guard dims a control only by the frame after it has moved.
    await this.driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
    await (await this.driver.wait(() => this.driver.executeScript<{ click(): Promise<void> }>(find, selector, name), 20_000, `no ${selector} ${name}`)).click();
  }

  async type(selector: string, ...keys: string[]): Promise<void> {
    await this.driver.findElement(By.css(selector)).sendKeys(...keys);
  }

  /** Checks what is on screen with axe, and keeps a picture of it with the test's results. */
  async audit(name: string): Promise<void> {
    await expect.poll(() => this.driver.findElements(By.css("[aria-disabled]"))).toEqual([]);
    await this.driver.executeScript(axe.source);
    expect(seriousViolations(await this.driver.executeAsyncScript(`${RUN_AXE}.then(arguments[0])`)), name).toEqual([]);
    writeFileSync(test.info().outputPath(`${name}.png`), await this.driver.takeScreenshot(), "base64");
  }
}
