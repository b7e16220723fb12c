// A program in a process group of its own, which ends as a whole: on request, when the program exits, and
// when the gateway dies.
import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { liveProcesses, withDescendants } from "./process-table.ts";

/** From SIGTERM to SIGKILL. */
const GRACE_S = 3;
/** Nothing announces that a group has emptied. */
const LOOK_EVERY_MS = 50;
/** How long to wait for the last output, if something that escaped the group keeps the pipes open. */
const DRAIN_MS = 1_000;
/**
 * The guard's input is a pipe from the gateway, so it ends without a line only if the gateway has died.
 * Acting at once, the guard never has to ask whether an old process id still means the same process.
 */
const GUARD = `read -r _ || { kill -s TERM -- "-$1" && sleep ${GRACE_S} && kill -s KILL -- "-$1"; }`;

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
    this.ended = this.#supervise(startGuard(pid));
  }

  end(): Promise<void> {
    return (this.#ending ??= endGroup(this.pid));
  }

  async #supervise(guard: ChildProcess): Promise<Exit> {
    const { child } = this;
    const closed = new Promise((resolve) => child.once("close", resolve));
    const exit = await new Promise<Exit>((resolve) =>
      child.once("exit", (code, signal) => resolve({ code, signal })),
    );
    await this.end();
    guard.stdin?.end("done\n");
    const impatience = setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), DRAIN_MS);
    await closed;
    clearTimeout(impatience);
    return exit;
  }
}

function startGuard(group: number): ChildProcess {
  const guard = spawn("/bin/sh", ["-c", GUARD, "troupe-guard", `${group}`], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // The turn can do without its guard.
  guard.on("error", () => {}).stdin?.on("error", () => {});
  return guard;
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
