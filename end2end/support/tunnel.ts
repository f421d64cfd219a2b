import { once } from "node:events";
import { type IncomingMessage, type Server, type ServerResponse, createServer, request as forward } from "node:http";
import { type AddressInfo, connect } from "node:net";
import type { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";

import type { Desk } from "./desk.ts";

const originOf = (server: Server): string => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

/**
 * Stands in for a Cloudflare Tunnel with Access in front. It hides email addresses in HTML that may
 * be transformed, replaces the body of a 502, and sends a request without its cookie to a sign-in
 * on another origin.
 */
export class Tunnel {
  private session = 1;
  private readonly sockets = new Set<Duplex>();
  private readonly port: number;
  private readonly proxy = createServer((request, response) => this.pass(request, response));
  private readonly login = createServer((request, response) => {
    const cookie = `access=${this.session}`;
    if (request.method === "POST") response.writeHead(303, { "set-cookie": `${cookie}; Path=/`, location: this.origin + request.url }).end();
    else response.writeHead(200, { "content-type": "text/html" }).end("<form method=post><button>Log in to Access</button></form>");
  });

  private constructor(desk: Desk) {
    this.port = Number(new URL(desk.url).port);
    this.proxy.on("upgrade", (request, socket) => this.upgrade(request, socket));
  }

  static async start(desk: Desk): Promise<Tunnel> {
    const tunnel = new Tunnel(desk);
    for (const server of [tunnel.proxy, tunnel.login]) await once(server.listen(0, "127.0.0.1").unref(), "listening");
    return tunnel;
  }

  get origin(): string {
    return originOf(this.proxy);
  }

  endSession(): void {
    this.session += 1;
    for (const socket of this.sockets) socket.destroy();
  }

  private admits(request: IncomingMessage): boolean {
    return (request.headers.cookie ?? "").split("; ").includes(`access=${this.session}`);
  }

  private pass(request: IncomingMessage, response: ServerResponse): void {
    if (!this.admits(request)) return void response.writeHead(302, { location: originOf(this.login) + request.url }).end();
    const badGateway = (): unknown => response.writeHead(502, { "content-type": "text/html" }).end("<h1>Bad gateway</h1>");
    const headers = { ...request.headers, "accept-encoding": "identity" };
    const onward = forward({ host: "127.0.0.1", port: this.port, path: request.url, method: request.method, headers }, async (answer) => {
      const body = await buffer(answer).catch(() => undefined);
      if (!body || answer.statusCode === 502) return badGateway();
      const rewrites = answer.headers["content-type"]?.startsWith("text/html") && !answer.headers["cache-control"]?.includes("no-transform");
      delete answer.headers["content-length"];
      response.writeHead(answer.statusCode ?? 500, answer.headers).end(rewrites ? `${body}`.replace(/\w+@\w+\.\w+/g, "[email protected]") : body);
    });
    request.pipe(onward.on("error", badGateway));
  }

  private upgrade(request: IncomingMessage, socket: Duplex): void {
    socket.on("error", () => socket.destroy());
    if (!this.admits(request)) return void socket.end(`HTTP/1.1 302 Found\r\nlocation: ${originOf(this.login)}\r\n\r\n`);
    const onward = connect(this.port, "127.0.0.1").on("error", () => socket.destroy());
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${request.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
    socket.pipe(onward).pipe(socket);
    this.sockets.add(socket);
  }
}
