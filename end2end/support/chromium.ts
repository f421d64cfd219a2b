// The two builds of Chromium that the tests start. Where the system has neither, Playwright uses its own downloads.
import type { LaunchOptions } from "@playwright/test";

import { findProgram } from "./programs.ts";

const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

/** The whole browser, for notifications, installing the app and certificate warnings. */
export const FULL_CHROMIUM = { channel: "chromium", executablePath: findProgram("chromium"), args } satisfies LaunchOptions;

/** The same engine without the browser's own window, which costs more CPU to open than most tests do. */
export const HEADLESS_SHELL = {
  executablePath: findProgram("chromium-headless-shell") ?? FULL_CHROMIUM.executablePath,
  args,
} satisfies LaunchOptions;
