import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { X509Certificate, createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";

import { expect } from "@playwright/test";

import type { Desk } from "./desk.ts";
import { freePort } from "./sandbox.mjs";

/** A name that is not localhost, so that the browser trusts it no more than any other. */
export const HOST = "monitor.test";
export const RESOLVE_HOST = `--host-resolver-rules=MAP ${HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`;

/** Someone else's server, on a loopback port, for the length of a test. */
export class Service {
  readonly port: number;
  private readonly process: ChildProcess;

  private constructor(port: number, process: ChildProcess) {
    this.port = port;
    this.process = process;
  }

  private static async start(desk: Desk, port: number, program: string, args: string[]): Promise<Service> {
    const child = spawn(program, args, { cwd: desk.folder, env: { PATH: `${process.env.PATH}:/usr/sbin`, HOME: desk.folder } });
    let log = "";
    child.stderr.on("data", (text) => (log += text));
    await once(child, "spawn");
    const isOpen = async (): Promise<unknown> => {
      const socket = connect(port, "127.0.0.1");
      return once(socket, "connect").then(() => true, () => log).finally(() => socket.destroy());
    };
    await expect.poll(isOpen, { intervals: [50] }).toBe(true);
    return new Service(port, child);
  }

  static async ntfy(desk: Desk): Promise<Service> {
    const port = await freePort();
    writeFileSync(join(desk.folder, "ntfy.yml"), `listen-http: "127.0.0.1:${port}"\n`);
    return Service.start(desk, port, "ntfy", ["serve", "--config", "ntfy.yml"]);
  }

  /** nginx in front of the desk's server, set up as docs/phone.md says. `trust` is a flag for Chromium. */
  static async tlsProxy(desk: Desk): Promise<{ proxy: Service; trust: string }> {
    const port = await freePort();
    const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out cert.pem -subj /CN=${HOST} -addext subjectAltName=DNS:${HOST}`;
    execFileSync("openssl", request.split(" "), { cwd: desk.folder, stdio: "pipe" });
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
    writeFileSync(join(desk.folder, "nginx.conf"), `
      daemon off; master_process off; pid nginx.pid; events {}
      http {
        access_log off; ${temporary.join(" ")}
        server {
          listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
          location / {
            proxy_pass ${desk.url};
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto $scheme;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $http_connection;
          }
        }
      }`);
    const key = new X509Certificate(readFileSync(join(desk.folder, "cert.pem"))).publicKey.export({ type: "spki", format: "der" });
    const proxy = await Service.start(desk, port, "nginx", ["-p", desk.folder, "-c", "nginx.conf", "-e", "stderr"]);
    return { proxy, trust: `--ignore-certificate-errors-spki-list=${createHash("sha256").update(key).digest("base64")}` };
  }

  async stop(): Promise<void> {
    if (this.process.kill("SIGKILL")) await once(this.process, "exit");
  }
}
