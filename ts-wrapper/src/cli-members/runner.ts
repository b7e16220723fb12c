// Runs one turn of a command-line member, as one process.
import { mkdir, mkdtemp, realpath, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { Process, type Command, type Exit, type StartError } from "../native/exec.ts";
import type { CliKind, CliLaunch } from "../native/generated.ts";
import { localShelf, withLoan } from "../service/loans.ts";
import type { EffectOf, Report } from "../service/ports.ts";
import { NOTHING, total, UNRECORDED } from "../service/usage.ts";
import { messageOf } from "../base/util.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { NO_TOOLS, type CliTurn, type Driver, type Ending } from "./driver.ts";
import { environmentFor } from "./environment.ts";
import { runningProcesses } from "./facts.ts";
import { logPath, programPath, turnsFolder, workingFolder } from "./folders.ts";
import { gemini } from "./gemini.ts";
import { MemberLog } from "./log.ts";
import { TeamTools } from "./team-tools.ts";
import { openToolSocket } from "./tool-socket.ts";
import type { CliHost } from "./turns.ts";

type Wake = EffectOf<"wake">;

const DRIVERS: Record<CliKind, Driver> = { claude, codex, gemini };
const STDERR_CHARS = { kept: 8_000, shown: 400 };
const EXIT_PATIENCE_MS = 5_000;
const ABORTED: Ending = { outcome: "error", text: "aborted" };

export async function runTurn(
  host: CliHost,
  wake: Wake,
  cli: CliLaunch,
  signal: AbortSignal,
): Promise<Report<"turn_ended">> {
  const log = new MemberLog(logPath(host.stateDir, cli), cli.verbose, (message) => host.log.warn(message));
  log.write("turn", `${wake.reason}${wake.task ? ` ${wake.task}` : ""} in ${wake.run}`);
  log.detail("prompt", wake.message);
  const report = await runWithTools(host, wake, cli, log, signal).catch(
    (error: unknown): Report<"turn_ended"> => ({ outcome: "error", text: messageOf(error), ...UNRECORDED }),
  );
  const { outcome, text, tokens } = report;
  log.write("ended", `${outcome}, ${tokens} tokens${outcome === "ok" ? "" : `: ${text}`}`);
  return report;
}

async function runWithTools(
  host: CliHost,
  wake: Wake,
  cli: CliLaunch,
  log: MemberLog,
  signal: AbortSignal,
): Promise<Report<"turn_ended">> {
  const worktree = wake.launch?.folder;
  const folder = worktree ?? workingFolder(host.stateDir, cli);
  if (!worktree && !cli.cwd) await mkdir(folder, { recursive: true, mode: 0o700 });
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
    // The next attempt gets it made again.
    if (worktree) return { outcome: "error", text: `its worktree ${folder} was deleted`, ...NOTHING };
    const text = `there is no folder ${folder}. Create it, or correct cli_options.cwd.`;
    return { outcome: "not_started", text, ...NOTHING };
  }
  const cwd = await realpath(folder);
  const calls: CliTurn["calls"] = [];
  const tools = new TeamTools({ agent: wake.agent, session: wake.session, workspace: cwd }, log, calls);

  await mkdir(turnsFolder(host.stateDir), { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(join(turnsFolder(host.stateDir), "t"));
  try {
    const socket = await openToolSocket(scratch, (connection) => tools.serve(connection));
    // The process has a few seconds to end, in which it must no longer act for the team.
    const revoke = (): void => void socket.close().catch(() => {});
    signal.addEventListener("abort", revoke);
    try {
      const server = { command: host.troupe, args: ["mcp"], env: { TROUPE_TICKET: socket.ticket } };
      const attachments = join(await realpath(scratch), "attachments");
      await mkdir(attachments);
      return await withLoan(
        wake,
        () => localShelf(attachments),
        async ({ system, message }) => {
          const turn: CliTurn = {
            cli,
            cwd,
            system,
            message,
            scratch,
            attachments,
            server,
            tools,
            log,
            used: NOTHING,
            calls,
          };
          const ending = await runProcess(wake.to, await commandFor(host, turn), turn, signal);
          return { ...ending, ...turn.used, calls, folder: cwd };
        },
      );
    } finally {
      signal.removeEventListener("abort", revoke);
      await socket.close();
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function commandFor({ stateDir }: CliHost, turn: CliTurn): Promise<Command> {
  const { cli, cwd } = turn;
  const driver = DRIVERS[cli.kind];
  const { args, env } = await driver.prepare(turn);
  return {
    command: [programPath(stateDir, cli), ...args, ...cli.extra_args],
    cwd,
    env: { ...(await environmentFor(driver, cli, stateDir)), ...env },
  };
}

async function runProcess(
  member: string,
  command: Command,
  turn: CliTurn,
  signal: AbortSignal,
): Promise<Ending> {
  if (signal.aborted) return ABORTED;
  const driver = DRIVERS[turn.cli.kind];
  const [program = ""] = command.command;
  let stderr = "";
  const child = new Process(command, (text) => {
    turn.log.write("stderr", text);
    stderr = (stderr + text).slice(-STDERR_CHARS.kept);
  });
  if (child.pid === null) return brokeOff(program, driver, await child.ended, "");
  const entry = { member, pid: child.pid, startedAt: performance.now() };
  runningProcesses.add(entry);
  turn.log.write("started", `${program}, pid ${child.pid}, in ${command.cwd}`);
  const end = (): void => child.cancel();
  signal.addEventListener("abort", end);

  const ending = await driver.converse(turn, child).catch((error: unknown) => {
    turn.log.detail("error", messageOf(error));
    return undefined;
  });
  // A program's output ends before the program does. Stopped in between, it would lose its exit code.
  if (!ending || child.stdout.readableEnded)
    await Promise.race([child.ended, delay(EXIT_PATIENCE_MS, undefined, { ref: false })]);
  end();
  const exit = await child.ended;
  signal.removeEventListener("abort", end);
  runningProcesses.delete(entry);

  if (!ending) {
    const why = signal.aborted ? ABORTED : brokeOff(program, driver, exit, stderr);
    // A request may have been under way.
    if (why.outcome !== "not_started") turn.used = total([turn.used, UNRECORDED]);
    return why;
  }
  if (signal.aborted) return ABORTED;
  return ending.outcome === "ok" && !turn.tools.wereListed ? NO_TOOLS : ending;
}

function cannotRun(program: string, driver: Driver, { kind, message }: StartError): Ending {
  const fixes: Partial<Record<StartError["kind"], string>> = {
    no_program: `${program} was not found. Install it with \`npm install -g ${driver.package}\`, or give its full path in cli_options.command.`,
    not_permitted: `the gateway's user may not run ${program}. Make it executable, or correct cli_options.command.`,
  };
  const fix = fixes[kind];
  return fix ? { outcome: "not_started", text: fix } : { outcome: "error", text: message };
}

function brokeOff(program: string, driver: Driver, exit: Exit, stderr: string): Ending {
  if (exit.outcome === "not_started") return cannotRun(program, driver, exit);
  const known = driver.explainExit?.(exit.outcome === "exited" ? exit.code : null, stderr);
  if (known) return known;
  let how = "stopped answering";
  if (exit.outcome === "exited") how = `exited with code ${exit.code}`;
  if (exit.outcome === "signaled") how = `was killed by ${exit.signal}`;
  const why = stripVTControlCharacters(stderr).trim().slice(-STDERR_CHARS.shown);
  return { outcome: "error", text: `${program} ${how} before its turn ended${why && `: ${why}`}` };
}
