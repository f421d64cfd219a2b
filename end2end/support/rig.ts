// What the tests with real agents share. They run only inside the rig of scripts/test-agents.
import { execSync } from "node:child_process";
import { join } from "node:path";

export const { HOME = "", RIG_LOG = "" } = process.env;
/** The repository that the agents work in. */
export const SHOP = join(HOME, "shop");
export const ROOMY = { width: 100, height: 30, directory: SHOP };

export function requireRig(): void {
  if (!RIG_LOG) throw new Error("this test needs the agents' rig: run scripts/test-agents");
}

/** Undoes what earlier tests changed in the repository. */
export function resetShop(): void {
  requireRig();
  execSync("git checkout -q . && git clean -qfd", { cwd: SHOP });
}
