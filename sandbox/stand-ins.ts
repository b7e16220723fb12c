// Lets a test steer each process of stand-in-cli.ts, and see it die.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Journal } from "./journal.ts";

/** What a process says about itself when it starts. */
export interface Hello {
  pid: number;
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
  prompt: string;
  tools: { name: string }[];
  server: { command: string; args?: string[]; env?: Record<string, string> };
}

export type Order =
  | { call: string; args?: Record<string, unknown> }
  | { print: object }
  | { stderr: string }
  | { ignore: NodeJS.Signals }
  /** Answers once the ignored signal has come. */
  | { await: "signal" }
  | { exit: number }
  /** Closes its stdout, and goes on taking orders. */
  | { close: "stdout" }
  /** Starts a child that ignores SIGTERM, and that shows up as the next process. */
  | { fork: "same group" | "own group" };

export interface StandIn extends Hello {
  order(order: Order): Promise<unknown>;
  /** Ends the turn in the ordinary way, having used 110 tokens. */
  finish(result: string): Promise<void>;
  dead: Promise<unknown>;
}

export interface StandIns {
  /** The `cli_options` that make a `claude` member a stand-in. */
  options: { command: string; extra_args: string[] };
  /** Each process once, in the order in which they start. */
  next(): Promise<StandIn>;
}

const folder = mkdtempSync(join(tmpdir(), "troupe-stand-in-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
let servers = 0;

/** It lasts as long as this process, and the stand-ins exit with it. */
export async function startStandIns(): Promise<StandIns> {
  const address = join(folder, `${servers++}`);
  const started = new Journal<StandIn>("the stand-ins", ({ pid }) => `pid ${pid}`);
  const server = createServer(
    (socket) => void meet(socket).then((standIn) => standIn && started.add(standIn)),
  );
  await once(server.listen(address).unref(), "listening");
  let taken = 0;
  return {
    options: { command: join(import.meta.dirname, "stand-in-cli.ts"), extra_args: [address] },
    next: () => started.waitFor(Boolean, { since: taken++ }),
  };
}

async function meet(socket: Socket): Promise<StandIn | undefined> {
  const dead = new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  const read = async (): Promise<unknown> => {
    const line = await lines.next().catch(() => undefined);
    return line?.done === false ? JSON.parse(line.value) : undefined;
  };
  const order = (order: Order): Promise<unknown> => {
    socket.write(`${JSON.stringify(order)}\n`);
    return read();
  };
  async function finish(result: string): Promise<void> {
    await order({
      print: {
        type: "result",
        result,
        usage: { input_tokens: 100, output_tokens: 10 },
        total_cost_usd: 0.25,
      },
    });
    await order({ exit: 0 });
  }
  const hello = (await read()) as Hello | undefined;
  return hello && { ...hello, order, finish, dead };
}
