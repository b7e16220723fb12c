// The addon's supervisor of child processes, with types. Nothing else in the gateway starts or signals one.
import { Readable, Writable } from "node:stream";
import { messageOf } from "../base/util.ts";
import { encode } from "./addon.ts";
import type { CheckOutcome, Given } from "./generated.ts";
import { loadAddon } from "./loader.ts";

interface NativeProcess {
  pid(): number | null;
  poll(): Promise<string>;
  write(bytes: Buffer): Promise<boolean>;
  closeInput(): void;
  cancel(): void;
}

interface Native {
  Process: new (spec: string) => NativeProcess;
  Check: new () => { run(spec: string): Promise<string>; cancel(): void };
  isInherited(name: string): boolean;
}

export interface Command {
  /** The program and its arguments. */
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Check extends Omit<Command, "env"> {
  timeoutMs: number;
  /** Only for a program of the host's that runs the command elsewhere. */
  env?: NodeJS.ProcessEnv;
  /** For such a program: its stdin gets one line, and ends only when the program or the gateway does. */
  lifeline?: boolean;
  /** Makes it a stage's command, whose stdout is its result. */
  stage?: Stage;
}

export interface Stage {
  given: Given;
  /** Is made if the command is to run there. */
  workspace: string;
  /** Troupe's state folder, which has the command's files while it runs. */
  state: string;
}

export interface Verdict {
  outcome: CheckOutcome;
  output: string;
}

export interface StartError {
  kind: "no_folder" | "no_program" | "not_permitted" | "invalid" | "canceled" | "system";
  message: string;
}

export type Exit =
  | { outcome: "exited"; code: number }
  | { outcome: "signaled"; signal: string }
  | ({ outcome: "not_started" } & StartError)
  | { outcome: "timed_out" | "canceled" | "lost" };

type Event =
  { type: "stdout" | "stderr"; text: string } | { type: "stdout_closed" } | ({ type: "ended" } & Exit);

function native(): Native {
  return loadAddon() as Native;
}

/** A child may run code that a model wrote, so the gateway's keys and tokens stay out unless it needs them. */
export function childEnvironment(isNeeded?: (name: string) => boolean): NodeJS.ProcessEnv {
  const passed = Object.entries(process.env).filter(
    ([name]) => native().isInherited(name) || isNeeded?.(name),
  );
  // The host marks an agent's shell so, and the operator's commands refuse to run in one.
  return { ...Object.fromEntries(passed), OPENCLAW_SHELL: "exec" };
}

/** Runs a gate's `verify` or a stage's `run`. Never rejects. */
export async function runCheck(
  { command, cwd, timeoutMs, env = childEnvironment(), lifeline = false, stage }: Check,
  signal: AbortSignal,
): Promise<Verdict> {
  const check = new (native().Check)();
  const cancel = (): void => check.cancel();
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  try {
    return JSON.parse(
      await check.run(encode({ command, cwd, env, timeout_ms: timeoutMs, lifeline, stage })),
    ) as Verdict;
  } catch (error) {
    return { outcome: "not_started", output: messageOf(error) };
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

/** A program to converse with. */
export class Process {
  /** Null if it could not start, and then `ended` says why. */
  readonly pid: number | null;
  /** A program may exit without reading this, and its exit then says why. So writes never fail. */
  readonly stdin: Writable;
  /** Each chunk is whole lines, of bounded length. While nobody reads it, the program waits. */
  readonly stdout = new Readable({ read: () => this.#readOn?.() });
  /** Resolves when the program is gone, with what it started, and its output has been passed on. */
  readonly ended: Promise<Exit>;
  readonly #native: NativeProcess;
  #readOn?: () => void;
  #isCanceled = false;

  constructor(command: Command, onStderr: (text: string) => void) {
    const child = (this.#native = new (native().Process)(encode(command)));
    this.pid = child.pid();
    this.stdin = new Writable({
      write: (bytes: Buffer, _, done) =>
        void child.write(bytes).then(
          () => done(),
          () => done(),
        ),
      final(done) {
        child.closeInput();
        done();
      },
    });
    this.stdout.on("close", () => this.#readOn?.());
    this.ended = this.#follow(onStderr).catch((): Exit => {
      child.cancel();
      this.stdout.push(null);
      return { outcome: "lost" };
    });
  }

  /** From now on, output that nobody reads is dropped, so that it cannot keep `ended` back. */
  cancel(): void {
    this.#isCanceled = true;
    this.#native.cancel();
    this.#readOn?.();
  }

  async #follow(onStderr: (text: string) => void): Promise<Exit> {
    for (;;) {
      const events = JSON.parse(await this.#native.poll()) as Event[];
      let lines = "";
      for (const event of events) {
        if (event.type === "stdout") lines += `${event.text}\n`;
        if (event.type === "stderr") onStderr(event.text);
      }
      if (lines) await this.#passOn(lines);
      if (events.some(({ type }) => type === "stdout_closed" || type === "ended")) this.stdout.push(null);
      const last = events.at(-1);
      if (last?.type === "ended") return last;
    }
  }

  async #passOn(lines: string): Promise<void> {
    const { stdout } = this;
    const isFull = (): boolean => stdout.readableLength >= stdout.readableHighWaterMark;
    if (stdout.destroyed || (this.#isCanceled && isFull())) return;
    const wanted = new Promise<void>((resolve) => (this.#readOn = resolve));
    if (!stdout.push(lines) && !this.#isCanceled) await wanted;
  }
}
