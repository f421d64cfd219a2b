import { defineConfig } from "@playwright/test";

import { findProgram } from "./support/programs.ts";

/** The system's Chromium. Where there is none, Playwright uses its own download. */
const chromium = findProgram("chromium");

const phone = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
const desktop = { viewport: { width: 1440, height: 900 } };

export default defineConfig({
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // Generous, for a debug build on a loaded machine. No test passes by waiting these out.
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    colorScheme: "dark",
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromium,
      args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
    },
  },
  // A test runs at phone size, unless it is tagged @desktop, or @both.
  projects: [
    { name: "phone", testDir: "tests", grepInvert: /@desktop/, use: phone },
    { name: "desktop", testDir: "tests", grep: /@desktop|@both/, use: desktop },
    { name: "agents", testDir: "agents", use: phone, timeout: 240_000, expect: { timeout: 60_000 } },
    { name: "release", testDir: "release", use: phone },
    { name: "engines", testDir: "engines", timeout: 180_000 },
    { name: "bench", testDir: "bench", use: phone, timeout: 300_000, expect: { timeout: 60_000 } },
    { name: "screenshot", testDir: "screenshot", use: { ...phone, deviceScaleFactor: 2 } },
  ],
});
