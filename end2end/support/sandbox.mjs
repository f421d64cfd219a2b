// The sandbox of the browser tests and the benchmark. It is JavaScript because Node runs the benchmark directly.
import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";

/** A private home folder, with a tmux server that starts with the first session. */
export class Sandbox {
  // Not under TMPDIR, which on macOS is too long for a socket's path.
  folder = realpathSync(mkdtempSync("/tmp/am-"));

  /**
   * Only PATH comes from the caller's environment, so that nothing leads to the caller's tmux or settings.
   * @param {NodeJS.ProcessEnv} variables Are added, such as those that a rig's agents need.
   */
  constructor(variables = {}) {
    const own = { HOME: this.folder, PATH: `${this.folder}/bin:${process.env.PATH}`, LANG: "C.UTF-8", SHELL: "/bin/bash", HISTFILE: "/dev/null" };
    /** @type {NodeJS.ProcessEnv} */
    this.env = { ...own, ...variables, TMUX: undefined, TMUX_PANE: undefined, TMUX_TMPDIR: this.folder };
  }

  /** @param {string[]} args */
  tmux(...args) {
    return execFileSync("tmux", ["-u", "-f", "/dev/null", ...args], { env: this.env, cwd: this.folder, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  /** Ends tmux, and deletes the folder. */
  remove() {
    try {
      this.tmux("kill-server");
    } catch {
      // No session was started, or the last one was killed.
    }
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

const PORTS_PER_WORKER = 1000;
const FIRST_PORT = 20_000 + Number(process.env.TEST_PARALLEL_INDEX ?? 0) * PORTS_PER_WORKER;
/** It starts at random, so that two test runs on one machine seldom try the same port. */
let portsTried = randomInt(PORTS_PER_WORKER);

/**
 * Finds a loopback port that stays free while a test's server starts or restarts. Each Playwright worker has
 * a range of its own, below the ports that the system hands out for port 0.
 * @returns {Promise<number>}
 */
export async function freePort() {
  for (;;) {
    const port = FIRST_PORT + (portsTried++ % PORTS_PER_WORKER);
    const probe = createServer().listen(port, "127.0.0.1");
    try {
      await once(probe, "listening");
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code === "EADDRINUSE") continue;
      throw error;
    }
    await once(probe.close(), "close");
    return port;
  }
}
