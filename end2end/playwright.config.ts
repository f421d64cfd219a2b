import { availableParallelism } from "node:os";

import { defineConfig } from "@playwright/test";

import { FULL_CHROMIUM, HEADLESS_SHELL } from "./support/chromium.ts";

const phone = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
const desktop = { viewport: { width: 1440, height: 900 } };

export default defineConfig({
  // A test spends much of its time waiting, so one more worker than there are cores keeps the cores busy.
  workers: Math.min(availableParallelism() + 1, 8),
  forbidOnly: true,
  reporter: "list",
  // Generous, for a debug build on a loaded machine. No test passes by waiting these out.
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    colorScheme: "dark",
    screenshot: "only-on-failure",
    launchOptions: HEADLESS_SHELL,
  },
  // A test runs at phone size, unless it is tagged @desktop, or @both.
  projects: [
    { name: "phone", testDir: "tests", grepInvert: /@desktop/, fullyParallel: true, use: phone },
    { name: "desktop", testDir: "tests", grep: /@desktop|@both/, fullyParallel: true, use: desktop },
    { name: "release", testDir: "release", use: phone },
    { name: "engines", testDir: "engines", timeout: 180_000 },
    // The real agents share one home folder and one repository.
    { name: "agents", testDir: "agents", workers: 1, use: phone, timeout: 240_000, expect: { timeout: 60_000 } },
    // Figures and pictures come from the browser that people use, with nothing else running.
    { name: "bench", testDir: "bench", workers: 1, use: { ...phone, launchOptions: FULL_CHROMIUM }, timeout: 300_000, expect: { timeout: 60_000 } },
    { name: "screenshot", testDir: "screenshot", workers: 1, use: { ...phone, launchOptions: FULL_CHROMIUM, deviceScaleFactor: 2 } },
  ],
});
