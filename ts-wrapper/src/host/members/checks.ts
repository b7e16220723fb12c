// Runs a gate's `verify` command where the member worked: in its sandbox, if it has one.
import { randomUUID } from "node:crypto";
import { isAbsolute, posix, resolve } from "node:path";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { runCheck } from "../../native/exec.ts";
import type { EffectOf, Report } from "../../service/ports.ts";
import { messageOf } from "../../base/util.ts";
import { locate, sandboxOf, type Sandbox } from "./sandbox.ts";

type Check = EffectOf<"check">;
type Verdict = Report<"check_ended">;

/** Ending the client of `docker exec` or `ssh` leaves the command running, so it is found by a variable. */
const KILL_MARKED = `for p in /proc/[0-9]*; do grep -qsF "$1" "$p/environ" && kill -KILL "\${p#/proc/}"; done`;
const KILL_TIMEOUT_MS = 10_000;
/**
 * A gateway that is killed cannot clean up, so this waits in the sandbox for the end of the client's stdin.
 * A client that passes on no stdin gives no first line, and then nothing is killed.
 */
const WATCH = `read -r _ && { read -r _; ${KILL_MARKED}; }`;

/** Undefined if the member has no sandbox. Never rejects. */
export async function checkSandboxed(
  api: OpenClawPluginApi,
  check: Check,
  signal: AbortSignal,
): Promise<Verdict | undefined> {
  try {
    const sandbox = check.session && (await sandboxOf(api, check.session));
    if (!sandbox) return undefined;
    return await (check.on_host ? outside : inside)(sandbox, check, signal);
  } catch (error) {
    return { outcome: "not_started", output: `the member's sandbox cannot be reached: ${messageOf(error)}` };
  }
}

async function outside(sandbox: Sandbox, check: Check, signal: AbortSignal): Promise<Verdict> {
  const folder = check.cwd ?? ".";
  const base = isAbsolute(folder) ? folder : locate(sandbox, ".")?.hostPath;
  if (!base) {
    const output =
      "the member's files are on another machine. Remove verify_on_host, or give a full verify_cwd";
    return { outcome: "not_started", output };
  }
  return runCheck(
    { command: check.command, cwd: resolve(base, folder), timeoutMs: check.timeout_ms },
    signal,
  );
}

async function inside(sandbox: Sandbox, check: Check, signal: AbortSignal): Promise<Verdict> {
  const wanted = check.cwd ?? ".";
  const folder = locate(sandbox, wanted)?.containerPath ?? posix.resolve(sandbox.containerWorkdir, wanted);
  const [enter, program = ""] = [`cd ${quoted(folder)}`, check.command[0]];
  const found = await execute(sandbox, check, `${enter} && command -v ${quoted(program)}`, signal);
  if (found.outcome !== "passed") {
    const output = `the member's sandbox has no ${program}, or no such folder. Add it there, or set verify_on_host: ${found.output}`;
    return { outcome: "not_started", output };
  }
  return execute(sandbox, check, `${enter} && exec ${check.command.map(quoted).join(" ")}`, signal);
}

async function execute(
  { backend, containerWorkdir: workdir }: Sandbox,
  check: Check,
  command: string,
  signal: AbortSignal,
): Promise<Verdict> {
  if (!backend) throw new Error("it runs no commands");
  // Each command has a mark of its own, since its watcher may still be at work when the next one starts.
  const env = { ...backend.env, HOME: workdir, OPENCLAW_SHELL: "exec", TROUPE_CHECK: randomUUID() };
  const mark = `TROUPE_CHECK=${env.TROUPE_CHECK}`;
  const spec = await backend.buildExecSpec({ command: watched(command, mark), workdir, env, usePty: false });
  const client = { command: spec.argv, cwd: spec.cwd ?? "/", env: spec.env, timeoutMs: check.timeout_ms };
  const verdict = await runCheck({ ...client, lifeline: true }, signal);
  const isPassed = verdict.outcome === "passed";
  await Promise.allSettled([
    backend.finalizeExec?.({
      status: isPassed ? "completed" : "failed",
      exitCode: isPassed ? 0 : null,
      timedOut: false,
      token: spec.finalizeToken,
    }),
    backend.runShellCommand({
      script: KILL_MARKED,
      args: [mark],
      allowFailure: true,
      signal: AbortSignal.timeout(KILL_TIMEOUT_MS),
    }),
  ]);
  return verdict;
}

/** The watcher lacks the mark, or it would kill itself halfway. The command has no stdin, as on the host. */
function watched(command: string, mark: string): string {
  const watcher = `TROUPE_CHECK= /bin/sh -c ${quoted(WATCH)} troupe-guard ${quoted(mark)}`;
  return `exec 3<&0 0</dev/null; (${watcher} 0<&3 1>/dev/null 2>&1 &); exec 3<&-; ${command}`;
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
