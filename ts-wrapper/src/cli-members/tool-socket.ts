// One turn's way to the engine: an owner-only socket that admits whoever has the turn's token.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdtemp, readdir, readFile, rm, rmdir, writeFile } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";

/** macOS allows the fewest. A longer path would be refused, or cut short. */
const SOCKET_PATH_BYTES = 103;
const TOKEN_WAIT_MS = 10_000;
const TICKET = "ticket.json";
const SPARE_SOCKET = /^\/tmp\/troupe-\w{6}\/mcp$/;

export interface ToolSocket {
  /** The private file from which `troupe mcp` learns the socket and the token. */
  ticket: string;
  /** Drops every connection at once, so nothing can act for the turn any more. */
  close(): Promise<void>;
}

/** `folder` must be private. `serve` gets each admitted connection, paused. */
export async function openToolSocket(folder: string, serve: (socket: Socket) => void): Promise<ToolSocket> {
  const fits = Buffer.byteLength(join(folder, "mcp")) <= SOCKET_PATH_BYTES;
  // Not TMPDIR, which can be just as deep.
  const spare = fits ? undefined : await mkdtemp("/tmp/troupe-");
  const path = join(spare ?? folder, "mcp");
  const ticket = join(folder, TICKET);
  const token = randomBytes(32).toString("hex");
  const connections = new Set<Socket>();
  const server = createServer((socket) => {
    connections.add(socket);
    socket.on("error", () => socket.destroy()).on("close", () => connections.delete(socket));
    admit(socket, Buffer.from(`${token}\n`), serve);
  });

  async function close(): Promise<void> {
    server.close();
    for (const socket of connections) socket.destroy();
    if (spare) await rm(spare, { recursive: true, force: true });
  }

  try {
    // First, since it also tells the next start what a crash has left.
    await writeFile(ticket, JSON.stringify({ socket: path, token }), { mode: 0o600 });
    await once(server.listen(path), "listening");
    // A connection that cannot be accepted is the client's to report.
    server.on("error", () => {});
    await chmod(path, 0o600);
    return { ticket, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Removes the folders of turns that are no longer under way, and their sockets elsewhere. Never rejects. */
export async function sweepTurns(turns: string): Promise<void> {
  const names = await readdir(turns).catch(() => []);
  await Promise.allSettled(names.map((name) => removeSpare(join(turns, name, TICKET))));
  await rm(turns, { recursive: true, force: true }).catch(() => {});
}

/** A member's program can edit its ticket, so this takes only a socket and the folder that it leaves empty. */
async function removeSpare(ticket: string): Promise<void> {
  const { socket } = JSON.parse(await readFile(ticket, "utf8")) as { socket: string };
  if (!SPARE_SOCKET.test(socket)) return;
  await rm(socket, { force: true });
  await rmdir(dirname(socket));
}

function admit(socket: Socket, expected: Buffer, serve: (socket: Socket) => void): void {
  let received = Buffer.alloc(0);
  socket.setTimeout(TOKEN_WAIT_MS, () => socket.destroy());
  socket.on("data", function check(chunk: Buffer) {
    received = Buffer.concat([received, chunk]);
    if (received.length < expected.length && !chunk.includes("\n")) return;
    if (received.length !== expected.length || !timingSafeEqual(received, expected))
      return void socket.destroy();
    socket.off("data", check).pause().setTimeout(0).write("ok\n");
    serve(socket);
  });
}
