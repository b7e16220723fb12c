import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { Server as SecureServer } from "node:https";
import type { AddressInfo } from "node:net";

export interface Served {
  port: number;
  url: string;
  close: () => Promise<void>;
}

/** `gone` fires when the client hangs up before the response is complete. */
type Handler = (request: IncomingMessage, response: ServerResponse, gone: AbortSignal) => Promise<void>;

/** An HTTP server on a free loopback port. Pass your own `server` for TLS, or to add WebSockets to it. */
export async function serve(handle: Handler, server: Server = createServer()): Promise<Served> {
  server.on("request", (request, response) => {
    const gone = new AbortController();
    response.on("close", () => {
      if (!response.writableEnded) gone.abort();
    });
    handle(request, response, gone.signal).catch((error: unknown) => {
      if (gone.signal.aborted) return;
      // A fault in a fake would otherwise show up only as a puzzling error inside the gateway.
      console.error(error);
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, { error: { message: String(error) } });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `${server instanceof SecureServer ? "https" : "http"}://127.0.0.1:${port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export async function freePort(): Promise<number> {
  const { port, close } = await serve(() => Promise.resolve());
  await close();
  return port;
}
