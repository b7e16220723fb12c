// Runs a gate's `verify` or a stage's `run` where the member worked: in its sandbox, if it has one.
import { randomUUID } from "node:crypto";
import { isAbsolute, posix, resolve } from "node:path";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { runCheck, type Stage } from "../../native/exec.ts";
import type { Given } from "../../native/generated.ts";
import type { EffectOf, Report } from "../../service/ports.ts";
import { messageOf, troupeFolder } from "../../base/util.ts";
import { sendGiven, TAKE_GIVEN } from "./given.ts";
import { locate, sandboxOf, type Sandbox } from "./sandbox.ts";

type Check = EffectOf<"check">;
type Verdict = Report<"check_ended">;

interface Script {
  line: string;
  timeoutMs: number;
  stage?: Stage;
}

/** Ending the client of `docker exec` or `ssh` leaves the command running, so it is found by a variable. */
const KILL_MARKED = `for p in /proc/[0-9]*; do grep -qsF "$1" "$p/environ" && kill -KILL "\${p#/proc/}"; done`;
const CLEAN_UP = `${KILL_MARKED}; rm -rf "$2"`;
const NOTHING: Given = { env: {}, files: {} };
const KILL_TIMEOUT_MS = 10_000;
/**
 * A gateway that is killed cannot clean up, so this waits in the sandbox for the end of the client's stdin.
 * A client that passes on no stdin gives no first line, and then nothing is killed.
 */
const WATCH = `read -r _ && { read -r _; ${CLEAN_UP}; }`;

/** Undefined if the member has no sandbox. Never rejects. */
export async function checkSandboxed(
  api: OpenClawPluginApi,
  check: Check,
  signal: AbortSignal,
): Promise<Verdict | undefined> {
  try {
    const sandbox = check.session && (await sandboxOf(api, check.session));
    if (!sandbox) return undefined;
    const state = troupeFolder(api.runtime.state.resolveStateDir());
    return await (check.on_host ? outside : inside)(sandbox, check, state, signal);
  } catch (error) {
    return { outcome: "not_started", output: `the member's sandbox cannot be reached: ${messageOf(error)}` };
  }
}

async function outside(sandbox: Sandbox, check: Check, state: string, signal: AbortSignal): Promise<Verdict> {
  const { command, given, timeout_ms: timeoutMs } = check;
  const folder = check.cwd ?? ".";
  const base = isAbsolute(folder) ? folder : locate(sandbox, ".")?.hostPath;
  if (!base) {
    const key = keyOf(check);
    const output = `the member's files are on another machine. Remove ${key}_on_host, or give a full ${key}_cwd`;
    return { outcome: "not_started", output };
  }
  const stage = given && { given, workspace: sandbox.workspaceDir, state };
  return runCheck({ command, cwd: resolve(base, folder), timeoutMs, stage }, signal);
}

async function inside(sandbox: Sandbox, check: Check, state: string, signal: AbortSignal): Promise<Verdict> {
  const wanted = check.cwd ?? ".";
  const folder = locate(sandbox, wanted)?.containerPath ?? posix.resolve(sandbox.containerWorkdir, wanted);
  const [enter, program = ""] = [`cd ${quoted(folder)}`, check.command[0]];
  const timeoutMs = check.timeout_ms;
  const found = await execute(
    sandbox,
    { line: `${enter} && command -v ${quoted(program)}`, timeoutMs },
    signal,
  );
  if (found.outcome !== "passed") {
    const output = `the member's sandbox has no ${program}, or no such folder. Add it there, or set ${keyOf(check)}_on_host: ${found.output}`;
    return { outcome: "not_started", output };
  }
  const line = `${enter} && exec ${check.command.map(quoted).join(" ")}`;
  const stage = check.given && { given: check.given, workspace: sandbox.workspaceDir, state };
  return execute(sandbox, { line, timeoutMs, stage }, signal);
}

async function execute(
  { backend, containerWorkdir: workdir }: Sandbox,
  { line, timeoutMs, stage }: Script,
  signal: AbortSignal,
): Promise<Verdict> {
  if (!backend) throw new Error("it runs no commands");
  // Each command has a mark of its own, since its watcher may still be at work when the next one starts.
  const env = { ...backend.env, HOME: workdir, OPENCLAW_SHELL: "exec", TROUPE_CHECK: randomUUID() };
  const [mark, folder] = [`TROUPE_CHECK=${env.TROUPE_CHECK}`, `/tmp/troupe-given-${env.TROUPE_CHECK}`];
  try {
    if (stage) await sendGiven(backend, folder, stage.given, signal);
    const command = watched(stage ? `TROUPE_GIVEN=${folder}; ${TAKE_GIVEN} && ${line}` : line, mark, folder);
    const spec = await backend.buildExecSpec({ command, workdir, env, usePty: false });
    const client = { command: spec.argv, cwd: spec.cwd ?? "/", env: spec.env, timeoutMs, lifeline: true };
    // The values are in the sandbox by now, and the client needs none.
    const verdict = await runCheck({ ...client, stage: stage && { ...stage, given: NOTHING } }, signal);
    const isPassed = verdict.outcome === "passed";
    await Promise.allSettled([
      backend.finalizeExec?.({
        status: isPassed ? "completed" : "failed",
        exitCode: isPassed ? 0 : null,
        timedOut: false,
        token: spec.finalizeToken,
      }),
    ]);
    return verdict;
  } finally {
    const patience = AbortSignal.timeout(KILL_TIMEOUT_MS);
    await Promise.allSettled([
      backend.runShellCommand({
        script: CLEAN_UP,
        args: [mark, folder],
        allowFailure: true,
        signal: patience,
      }),
    ]);
  }
}

/** The watcher lacks the mark, or it would kill itself halfway. The command has no stdin, as on the host. */
function watched(command: string, mark: string, folder: string): string {
  const watcher = `TROUPE_CHECK= /bin/sh -c ${quoted(WATCH)} troupe-guard ${quoted(mark)} ${quoted(folder)}`;
  return `exec 3<&0 0</dev/null; (${watcher} 0<&3 1>/dev/null 2>&1 &); exec 3<&-; ${command}`;
}

/** How the config's keys for this command begin. */
function keyOf({ given }: Check): string {
  return given ? "run" : "verify";
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
