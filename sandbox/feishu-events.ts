// Feishu's long connection, over which each app gets its events as protobuf frames.
import { randomUUID } from "node:crypto";
import type { Server } from "node:http";
import protobuf from "protobufjs";
import { WebSocketServer, type WebSocket } from "ws";
import { ACCOUNTS, type Account } from "./chat.ts";
import { appId } from "./feishu-tenant.ts";
import { Journal } from "./journal.ts";

interface Frame {
  method: number;
  headers: { key: string; value: string }[];
  payload?: Uint8Array;
}

const FRAME = protobuf
  .parse(
    `syntax = "proto2";
    message Header { required string key = 1; required string value = 2; }
    message Frame {
      required uint64 sequence = 1; required uint64 log = 2; required int32 service = 3;
      required int32 method = 4; repeated Header headers = 5; optional bytes payload = 8;
    }`,
  )
  .root.lookupType("Frame");
const [CONTROL, DATA] = [0, 1];
/** In seconds. */
const TIMING = { PingInterval: 120, ReconnectCount: -1, ReconnectInterval: 1, ReconnectNonce: 0 };

export class Events {
  readonly #server: WebSocketServer;
  readonly #sockets = new Map<Account, WebSocket>();
  readonly #arrivals = new Journal<Account>("the apps that connected to Feishu", String);
  /** Feishu sends an event again until the app has acknowledged it. */
  readonly #unacknowledged = new Map<string, { app: Account; frame: Uint8Array }>();

  constructor(server: Server) {
    this.#server = new WebSocketServer({ server }).on("connection", (socket, { url = "" }) => {
      const app = ACCOUNTS.find((account) => url.includes(`device_id=${account}&`));
      if (app) this.#admit(app, socket);
      else socket.terminate();
    });
  }

  /** The answer to an app that asks where to connect. */
  endpoint(origin: string, app: Account): object {
    return {
      URL: `${origin.replace("https", "wss")}/ws/v2?device_id=${app}&service_id=1`,
      ClientConfig: TIMING,
    };
  }

  send(app: Account, type: string, event: object): void {
    const id = randomUUID();
    const header = { event_id: id, event_type: type, create_time: `${Date.now()}`, app_id: appId(app) };
    const headers = { type: "event", message_id: id, sum: "1", seq: "0", trace_id: id };
    const frame = encode(DATA, headers, { schema: "2.0", header, event });
    this.#unacknowledged.set(id, { app, frame });
    this.#sockets.get(app)?.send(frame);
  }

  async waitForApps(): Promise<void> {
    await this.#arrivals.waitFor(() => this.#sockets.size === ACCOUNTS.length);
  }

  close(): void {
    for (const socket of this.#server.clients) socket.terminate();
    this.#server.close();
  }

  #admit(app: Account, socket: WebSocket): void {
    this.#sockets.set(app, socket);
    socket.on("error", () => socket.terminate());
    socket.on("close", () => {
      if (this.#sockets.get(app) === socket) this.#sockets.delete(app);
    });
    socket.on("message", (bytes: Buffer) => {
      const { method, headers, payload = [] } = FRAME.decode(bytes) as unknown as Frame;
      if (method === CONTROL) return socket.send(encode(CONTROL, { type: "pong" }, TIMING));
      const { code } = JSON.parse(Buffer.from(payload).toString()) as { code: number };
      const id = headers.find(({ key }) => key === "message_id")?.value;
      if (id && code === 200) this.#unacknowledged.delete(id);
    });
    for (const event of this.#unacknowledged.values()) if (event.app === app) socket.send(event.frame);
    this.#arrivals.add(app);
  }
}

function encode(method: number, named: Record<string, string>, body: object): Uint8Array {
  const headers = Object.entries(named).map(([key, value]) => ({ key, value }));
  const payload = Buffer.from(JSON.stringify(body));
  return FRAME.encode({ sequence: 0, log: 0, service: 1, method, headers, payload }).finish();
}
