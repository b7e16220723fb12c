// The real service and engine with no gateway, running team `dev` of one command-line member, `coder`.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Journal } from "../../../sandbox/journal.ts";
import { workingFolder } from "../../../ts-wrapper/src/cli-members/folders.ts";
import { cliTurns } from "../../../ts-wrapper/src/cli-members/turns.ts";
import { ask, Service } from "../../../ts-wrapper/src/service/service.ts";
import { DIST } from "./staged.ts";

export const TROUPE = join(DIST, "bin", "troupe");
const REQUESTER = { agent: "main", session: "agent:main:main" };

/** A process has one service, so one team at a time. `t` is the test, after which it is all removed. */
export async function cliTeam(t, member, { team, workflow, state = "state", troupe = TROUPE } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "troupe-")));
  const stateDir = join(root, state);
  const folder = join(stateDir, "plugins", "troupe");
  const workspace = join(folder, "workspaces", "dev", "coder");
  mkdirSync(stateDir);
  const members = { coder: { role: "Writes tidy code", ...member } };
  const teams = { dev: { description: "Codes", coordination: "peer", members, workflow, ...team } };
  const config = {
    agents: { entries: { main: {} } },
    plugins: { entries: { troupe: { config: { teams } } } },
  };
  const notices = new Journal("the notices", ({ text }) => text);
  const reports = new Journal("the turns' reports", JSON.stringify);
  const log = { warn: console.warn, error: console.error };
  const runCli = cliTurns({ stateDir, log, troupe });
  const service = await Service.start({
    stateDir,
    log,
    config: () => config,
    deliver: async (notice) => notices.add(notice),
    workspaceOf: (_, cli) => (cli ? workingFolder(stateDir, cli) : root),
    turns: {
      async run(turn, signal) {
        const report = await runCli(turn, turn.launch.cli, signal);
        reports.add(report);
        return report;
      },
      abort() {},
    },
  });
  let stopped;
  const stop = () => (stopped ??= service.stop());
  const logFile = join(folder, "logs", "dev", "coder.log");
  t.after(async () => {
    await stop();
    if (t.passed === false) t.diagnostic(readFileSync(logFile, "utf8").slice(-8_000));
    rmSync(root, { recursive: true });
  });

  return {
    stateDir,
    folder,
    workspace,
    logFile,
    stop,
    async start(goal = "Write the report", attachments = undefined) {
      const args = { action: "start", goal };
      const reply = await ask({ type: "tool", origin: REQUESTER, tool: "team_run", args, attachments });
      assert.ok(reply.run_id, reply.error);
    },
    command: (args, attachments = undefined) =>
      ask({ type: "command", name: "team", origin: REQUESTER, authorized: true, args, attachments }),
    /** How the turn with this index ended. */
    report: (index = 0) => reports.waitFor(Boolean, { since: index }),
    turnsEnded: () => reports.entries.length,
    result: async () => (await notices.waitFor(({ kind }) => kind === "result")).text,
  };
}
