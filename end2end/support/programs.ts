import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Where a program is on PATH, if it is. */
export function findProgram(name: string): string | undefined {
  return (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)).find(existsSync);
}
