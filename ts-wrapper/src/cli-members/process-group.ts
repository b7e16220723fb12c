// A program in a process group of its own, which ends as a whole: on request, when the program exits, and
// when the gateway dies.
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { GRACE_S, guardGroup } from "../service/guard.ts";
import { liveProcesses, withDescendants } from "./process-table.ts";

/** Nothing announces that a group has emptied. */
const LOOK_EVERY_MS = 50;
/** How long to wait for the last output, if something that escaped the group keeps the pipes open. */
const DRAIN_MS = 1_000;

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export class ProcessGroup {
  readonly child: ChildProcessWithoutNullStreams;
  readonly pid: number;
  /** Resolves when the group is gone and its output has been read. */
  readonly ended: Promise<Exit>;
  #ending?: Promise<void>;

  /** Rejects with the system's error if the program cannot be run. */
  static async start({ program, args, cwd, env }: Command): Promise<ProcessGroup> {
    const child = spawn(program, args, { cwd, env, detached: true });
    if (child.pid === undefined) throw (await once(child, "error"))[0];
    return new ProcessGroup(child, child.pid);
  }

  private constructor(child: ChildProcessWithoutNullStreams, pid: number) {
    this.child = child;
    this.pid = pid;
    // A program may exit without reading its input, and its exit then says why.
    child.stdin.on("error", () => {});
    this.ended = this.#supervise(guardGroup(pid));
  }

  end(): Promise<void> {
    return (this.#ending ??= endGroup(this.pid));
  }

  async #supervise(dismissGuard: () => void): Promise<Exit> {
    const { child } = this;
    const closed = new Promise((resolve) => child.once("close", resolve));
    const exit = await new Promise<Exit>((resolve) =>
      child.once("exit", (code, signal) => resolve({ code, signal })),
    );
    await this.end();
    dismissGuard();
    const impatience = setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), DRAIN_MS);
    await closed;
    clearTimeout(impatience);
    return exit;
  }
}

async function endGroup(group: number): Promise<void> {
  if (!signalGroup(group, 0)) return;
  // All three programs put their shell commands into further groups.
  let groups = withDescendants(group, (await liveProcesses()) ?? []);
  for (const id of groups) signalGroup(id, "SIGTERM");
  for (const patience = AbortSignal.timeout(GRACE_S * 1000); groups.length > 0 && !patience.aborted;) {
    await sleep(LOOK_EVERY_MS);
    groups = await stillRunning(groups);
  }
  for (const id of groups) signalGroup(id, "SIGKILL");
}

/** A signal also finds the dead whom nobody has collected, as in a container without an init. */
async function stillRunning(groups: number[]): Promise<number[]> {
  const found = groups.filter((id) => signalGroup(id, 0));
  const table = found.length > 0 ? await liveProcesses() : undefined;
  return table ? found.filter((id) => table.some(({ group }) => group === id)) : found;
}

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
