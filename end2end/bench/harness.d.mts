// The types of what the specs use of harness.mjs.
import type { ChildProcess } from "node:child_process";

export interface Link {
  bitsPerSecond: number;
  rttMs: number;
}

export interface Proxy {
  origin: string;
  bytes: number;
  /** Ends every open connection, as a phone's sleep does. */
  disconnect(): void;
}

export interface Usage {
  /** In ms a second. */
  cpu: number;
  /** In MiB. */
  rss: number;
  /** The private part of `rss`: heap and stacks, without the mapped program. */
  anon: number;
}

export const SLOW_LINK: Link;
export function cleanUp(): void;
export function startProcess(command: string[], env: NodeJS.ProcessEnv): ChildProcess;
export function startProxy(port: number, link?: Link): Promise<Proxy>;
export function usage(pid: number, workload: { tmuxPid: number; panes: { pid: number }[] }, proxy: { bytes: number }, seconds: number): Promise<Usage>;
