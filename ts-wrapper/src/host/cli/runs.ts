// The commands that start, show, steer and keep runs.
import { getRootOptionAwareCommandPath } from "openclaw/plugin-sdk/cli-argv";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { Config } from "../../native/addon.ts";
import type { CostsOptions } from "../../cli/costs.ts";
import type { PruneOptions } from "../../cli/prune.ts";
import type { ListOptions } from "../../cli/run-list.ts";
import type { Call, RunOptions } from "../../cli/run.ts";
import type { ShipOptions } from "../../cli/ship.ts";
import { action } from "../../cli/terminal.ts";
import { sendUpkeep } from "../../cli/upkeep.ts";
import { StateFolder } from "../../native/state-folder.ts";
import { troupeConfig } from "../gateway/config.ts";
import { callGateway } from "./gateway.ts";
import type { Command } from "./index.ts";

type Json = { json?: boolean };

interface Context {
  commands: typeof import("../../cli/run-commands.ts");
  folder: StateFolder;
  call: Call;
}

const JSON_FLAG = ["--json", "print JSON, for scripts"] as const;
const OUT_FLAG = ["--out <folder>", "save the result and the files there; nothing is replaced"] as const;

/** Whether a result or a patch goes to a file or a pipe, where the host must not print its own notes. */
export function reservesStdout({
  argv,
  stdoutIsTTY,
}: {
  argv: readonly string[];
  stdoutIsTTY: boolean;
}): boolean {
  const [, command] = getRootOptionAwareCommandPath(argv, 2);
  return !stdoutIsTTY && ["run", "watch", "diff", "ship", "show"].includes(command ?? "");
}

export function addRuns(troupe: Command, api: OpenClawPluginApi): void {
  for (const add of [addWorking, addLooking, addUnattended, addBranches, addKeeping]) add(troupe, api);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function addWorking(troupe: Command, api: OpenClawPluginApi): void {
  troupe
    .command("run")
    .description("Have a team work on a goal, and print the result")
    .argument("<team>")
    .argument("[goal]", "what to achieve; without it, or as -, it is read from stdin")
    .option("--project <name>", "the project to work in, if the team has several")
    .option("--input <name=value>", "an input of the team's workflow; repeat it for each", collect)
    .option("--attach <file>", "a file for the team to work on; repeat it for each", collect)
    .option(...OUT_FLAG)
    .option("--key <key>", "a start that is repeated with the same key gives the same run")
    .option("-d, --detach", "print the run's id and do not wait")
    .option(...JSON_FLAG)
    .action(
      acting(api, ({ commands, folder, call }, team: string, goal: string | undefined, options: RunOptions) =>
        commands.run(folder, call, { team, goal }, options),
      ),
    );
  troupe
    .command("watch")
    .description("Follow a run to its end, and print the result")
    .argument("<run>")
    .option(...OUT_FLAG)
    .option(...JSON_FLAG)
    .action(
      acting(api, ({ commands, folder, call }, run: string, options: RunOptions) =>
        commands.watch(folder, call, run, options),
      ),
    );
  troupe
    .command("team")
    .description("Answer, approve, reject, redo, skip, pause, resume or stop, with the words of /team")
    .argument("[words...]", "such as: stop r0007; without any, they are listed")
    // An answer may begin with a dash.
    .allowUnknownOption()
    .action(acting(api, ({ commands, folder, call }, words: string[]) => commands.team(folder, call, words)));
}

function addBranches(troupe: Command, api: OpenClawPluginApi): void {
  troupe
    .command("diff")
    .description("Print what a run or a task changed in its project, as a patch")
    .argument("[run-or-task]", "without it, the latest run in a project")
    .option(...JSON_FLAG)
    .action(
      acting(api, ({ commands, folder }, id: string | undefined, options: Json) =>
        commands.diff(folder, id, options),
      ),
    );
  troupe
    .command("ship")
    .description("Push an ended run's branch, and open a pull request")
    .argument("<run>")
    .option("--anyway", "even if that publishes commits of the base that you have not pushed")
    .option(...JSON_FLAG)
    .action(
      acting(api, ({ commands, folder, call }, run: string, options: ShipOptions) =>
        commands.ship(folder, call, run, options),
      ),
    );
}

function addLooking(troupe: Command, api: OpenClawPluginApi): void {
  troupe
    .command("status")
    .description("Show the teams and what is under way, or one team or run")
    .argument("[team-or-run]")
    .option(...JSON_FLAG)
    .action(
      acting(api, ({ commands, folder }, name: string | undefined, options: Json) =>
        commands.status(folder, name, options),
      ),
    );
  troupe
    .command("show")
    .description("Show each attempt at a task: its briefing, tool calls, last words, verdicts, time and cost")
    .argument("<task>", "a task's id, or a run's for the turns that belong to no task")
    .option(...JSON_FLAG)
    .action(
      acting(api, ({ commands, folder }, id: string, options: Json) => commands.show(folder, id, options)),
    );
  troupe
    .command("runs")
    .description("List runs, newest first")
    .argument("[team]")
    .option("--status <status>", "only working, completed, failed or canceled runs")
    .option("--limit <count>", "how many to list", "20")
    .option("--before <run>", "only runs older than this one")
    .option(...JSON_FLAG)
    .action(
      acting(api, ({ commands, folder }, team: string | undefined, options: ListOptions) =>
        commands.listRuns(folder, team, options),
      ),
    );
}

function addUnattended(troupe: Command, api: OpenClawPluginApi): void {
  troupe
    .command("schedules")
    .description("List the schedules with their next times, or pause, resume or run one")
    .argument("[action]", "pause, resume or run")
    .argument("[name]", "the schedule")
    .option(...JSON_FLAG)
    .action(
      acting(
        api,
        ({ commands, folder, call }, action: string | undefined, name: string | undefined, options: Json) =>
          commands.schedules(folder, call, { action, name }, options),
      ),
    );
  troupe
    .command("costs")
    .description("Show what the teams and their members have cost, against their budgets")
    .option("--month <month>", "such as 2027-01; without it, this month")
    .option(...JSON_FLAG)
    .action(acting(api, ({ commands, folder }, options: CostsOptions) => commands.costs(folder, options)));
}

function addKeeping(troupe: Command, api: OpenClawPluginApi): void {
  troupe
    .command("backup")
    .description("Copy Troupe's database to a new file")
    .argument("<file>")
    .option(...JSON_FLAG)
    .action(
      acting(api, ({ commands, folder }, file: string, options: Json) =>
        commands.backup(folder, file, options),
      ),
    );
  troupe
    .command("prune")
    .description("Delete old runs and hand-offs that have ended, and worktrees that runs left behind")
    .requiredOption("--older-than <age>", "such as 12h, 30d or 8w")
    .option("-y, --yes", "delete without asking")
    .option("--dry-run", "count them and delete nothing")
    .option(...JSON_FLAG)
    .action(
      acting(api, ({ commands, folder, call }, options: PruneOptions) =>
        commands.prune(folder, (request) => sendUpkeep(call, folder, request), options),
      ),
    );
}

function acting<Args extends unknown[]>(
  api: OpenClawPluginApi,
  work: (context: Context, ...args: Args) => Promise<number | void> | void,
): (...args: Args) => Promise<void> {
  return action(async (...args: Args) => {
    const stateDir = api.runtime.state.resolveStateDir();
    const folder = new StateFolder(stateDir, new Config(troupeConfig(api)(), stateDir));
    const call: Call = (method, params) => callGateway(folder, method, params);
    return work({ commands: await import("../../cli/run-commands.ts"), folder, call }, ...args);
  });
}
