import { type Locator, type Page, type Response, test as base, expect } from "@playwright/test";

import { Desk, TOKEN } from "./desk.ts";

export { expect };

/** The app in a browser, by the names that a person would use. */
export class App {
  readonly page: Page;
  readonly desk: Desk;
  /** The open pane's page, without the list beside it. */
  readonly pane: Locator;
  readonly output: Locator;
  readonly conversation: Locator;
  readonly changes: Locator;
  readonly files: Locator;
  readonly menu: Locator;
  readonly reply: Locator;
  readonly notice: Locator;

  constructor(page: Page, desk: Desk) {
    this.page = page;
    this.desk = desk;
    this.pane = page.getByRole("region", { name: "Pane", exact: true });
    this.output = page.getByRole("region", { name: "Output" });
    this.conversation = page.getByRole("region", { name: "Conversation" });
    this.changes = page.getByRole("region", { name: "Changes" });
    this.files = page.getByRole("region", { name: "Files" });
    this.menu = page.getByRole("group", { name: "Pane menu" });
    this.reply = page.getByRole("textbox", { name: "Reply", exact: true });
    this.notice = page.getByRole("alert");
  }

  /** Starts the server, signs in at `path` and waits for the live socket. */
  async open(path = "/", settings?: Record<string, string>): Promise<void> {
    await this.desk.start(settings);
    await this.signIn(path);
    await this.isLive();
  }

  async signIn(path: string): Promise<void> {
    await this.page.goto(`${this.desk.url}${path}?token=${TOKEN}`, { waitUntil: "commit" });
    await this.page.waitForURL((url) => !url.searchParams.has("token"), { waitUntil: "commit" });
  }

  /** Opens `url` in a signed-in browser. Returns the response to the request that has the device's key. */
  async load(url: string): Promise<Response> {
    const hasKey = (response: Response): boolean =>
      response.request().isNavigationRequest() && (response.fromServiceWorker() || response.url().includes("deviceKey="));
    const [response] = await Promise.all([this.page.waitForResponse(hasKey), this.page.goto(url)]);
    return response;
  }

  async isLive(): Promise<void> {
    await expect(this.page.locator("#app")).toHaveAttribute("data-link", "live");
    // A desktop's list, which has the keyboard shortcuts, loads after the open page.
    await expect(this.page.locator(".pages > .unloaded")).toHaveCount(0);
  }

  /** The row of a session's pane. */
  row(session: string): Locator {
    return this.page.locator("article").filter({ has: this.page.locator(".session").getByText(session, { exact: true }) });
  }

  tab(name: string): Locator {
    return this.pane.getByRole("tab", { name });
  }

  /** Sends a reply from the open pane's page, and waits until it was taken. */
  async say(text: string): Promise<void> {
    await this.reply.fill(text);
    await this.button("Send").click();
    await expect(this.reply).toHaveValue("");
  }

  /** Taps a button or a link in the open pane's menu. */
  async fromMenu(name: string): Promise<void> {
    await this.button("Pane menu").click();
    await this.menu.getByText(name, { exact: true }).first().click();
  }

  /** Unfolds the answers of the open pane's prompt besides Yes and No. */
  async otherAnswers(): Promise<void> {
    await this.pane.getByLabel("Other answers").click();
  }

  /** A button on the open pane's page. */
  button(name: string | RegExp): Locator {
    return this.pane.getByRole("button", { name, exact: true });
  }
}

interface Fixtures {
  /** The environment of a rig, whose agents need the rig's home folder and settings. */
  inherited: NodeJS.ProcessEnv;
  /** The console errors that a test brings about on purpose. Any other error fails the test. */
  expectedErrors: RegExp | undefined;
  desk: Desk;
  app: App;
}

export const test = base.extend<Fixtures>({
  inherited: [{}, { option: true }],
  expectedErrors: [undefined, { option: true }],
  desk: async ({ inherited }, use) => {
    const desk = new Desk(inherited);
    await use(desk);
    await desk.close();
  },
  app: async ({ page, desk, expectedErrors }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      // A server function's refusal has its own HTTP status, which Chromium logs. The page shows it.
      const isRefusal = message.location().url.includes("/fn/") && /status of (409|503)/.test(message.text());
      if (["error", "warning"].includes(message.type()) && !isRefusal) errors.push(`${message.location().url}: ${message.text()}`);
    });
    await use(new App(page, desk));
    expect(errors.filter((error) => !expectedErrors?.test(error))).toEqual([]);
  },
});

/** What Chromium logs when a request fails or is refused. */
export const NETWORK_ERRORS = /Failed to load resource|Failed to fetch|when fetching the script|WebSocket/;
