// Runs a gate's `verify` command.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { guardGroup } from "./guard.ts";
import type { Report } from "./ports.ts";
import { childEnvironment, messageOf } from "../base/util.ts";

const OUTPUT_KEPT = 8_000;
/** How long to wait for the last output, if something that escaped the group keeps the pipes open. */
const DRAIN_MS = 1_000;

export interface Check {
  command: string[];
  cwd: string;
  timeoutMs: number;
  /** Only for a program of the host's that runs the command elsewhere. */
  env?: NodeJS.ProcessEnv;
}

/** Never rejects. Nothing that the command started outlives it, or the gateway. */
export async function runCheck(check: Check, signal: AbortSignal): Promise<Report<"check_ended">> {
  if (!existsSync(check.cwd)) return { outcome: "not_started", output: `there is no folder ${check.cwd}` };
  if (signal.aborted) return { outcome: "failed", output: "(stopped)" };
  try {
    return await run(check, signal);
  } catch (error) {
    return { outcome: "not_started", output: messageOf(error) };
  }
}

function run(
  { command: [program = "", ...args], cwd, timeoutMs, env = childEnvironment() }: Check,
  signal: AbortSignal,
): Promise<Report<"check_ended">> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    const dismissGuard = child.pid === undefined ? undefined : guardGroup(child.pid);
    const pipes = [child.stdout, child.stderr];
    let output = "";
    let timedOut = false;
    for (const pipe of pipes) {
      pipe.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-OUTPUT_KEPT)));
    }
    const killGroup = (): void => {
      try {
        if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
      } catch {
        child.kill("SIGKILL");
      }
    };
    const timer = setTimeout(() => {
      timedOut = true;
      killGroup();
    }, timeoutMs);
    signal.addEventListener("abort", killGroup);
    child.on("error", reject);
    child.on("exit", () => {
      killGroup();
      dismissGuard?.();
      setTimeout(() => pipes.forEach((pipe) => pipe.destroy()), DRAIN_MS).unref();
    });
    child.on("close", (code, killedBy) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", killGroup);
      const ending = timedOut
        ? `timed out after ${timeoutMs / 1000} s`
        : code === null
          ? `killed by ${killedBy}`
          : `exit code ${code}`;
      resolve({ outcome: code === 0 ? "passed" : "failed", output: `${output.trimEnd()}\n(${ending})` });
    });
  });
}
