// `openclaw troupe run` and `watch`: the commands that follow a run from the terminal.
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Reply } from "../native/addon.ts";
import type { RunStatus, RunView } from "../native/generated.ts";
import type { Method, ParamsOf } from "../service/operator.ts";
import type { Saved, StateFolder } from "../native/state-folder.ts";
import { messageOf } from "../base/util.ts";
import { Follower, INTERRUPTED, LOST_SIGHT } from "./follow.ts";
import { refuseAgents } from "./operator-only.ts";
import { NOT_SAVED, prepareFolder, saveFiles } from "./saving.ts";
import { steer } from "./steer.ts";
import { print, printJson, printResult, remark } from "./terminal.ts";
import { oneLine } from "./text.ts";
import { bill, duration, inTerminalWords, tally, TROUPE } from "./wording.ts";

/** Calls the running gateway. Throws a refusal. */
export type Call = <Name extends Method>(method: Name, params: ParamsOf<Name>) => Promise<Reply>;

export interface RunOptions {
  json?: boolean;
  detach?: boolean;
  project?: string;
  key?: string;
  /** Each as `name=value`. */
  input?: string[];
  attach?: string[];
  /** The folder to save the result and the files in. */
  out?: string;
}

/** 1 is for a run that could not start, as it is for a mistake on the command line. */
const ENDINGS: Record<Exclude<RunStatus, "WORKING">, { code: number; verb: string }> = {
  COMPLETED: { code: 0, verb: "completed" },
  FAILED: { code: 2, verb: "failed" },
  CANCELED: { code: 3, verb: "was canceled" },
};

const OWN_STREAM = /^\/(dev\/(std(in|out|err)$|fd\/)|proc\/(self|thread-self)\/)/;

/** How long a person waits for the cost of a run's last turn, as its notice in a chat does. */
const LAST_FIGURES_MS = 10_000;

/** Gives the exit code. Throws if the run could not start. */
export async function run(
  folder: StateFolder,
  call: Call,
  { team, goal }: { team: string; goal?: string },
  options: RunOptions,
): Promise<number> {
  refuseAgents();
  const { project, input, key } = options;
  const inputs = input && readInputs(input);
  const attach = options.attach?.map(forGateway);
  const params = { team, goal: await readGoal(goal), project, inputs, key, attach };
  if (options.out !== undefined && options.detach)
    throw new Error(
      `--out cannot go with --detach. Save the files later: ${TROUPE} watch <run> --out <folder>`,
    );
  if (options.out !== undefined) prepareFolder(options.out);
  const askedAt = Date.now();
  const started = await call("troupe.run", params);
  const id = started.run_id as string;
  try {
    const isRepeat = key !== undefined && folder.view({ of: "run", run: id }).started_at < askedAt;
    if (isRepeat) remark(`This key has already started ${id}, so nothing new was started.`);
    if (!options.detach) return await watch(folder, call, id, options);
    remark(`${isRepeat ? "" : `Started ${id}. `}To follow it: ${TROUPE} watch ${id}`);
    if (options.json) printJson(folder.view({ of: "run", run: id }));
    else print(id);
    return 0;
  } catch (error) {
    // Told that it could not start, a script would pay for a second run.
    return lostSight(id, error);
  }
}

const waysOn = (id: string): string =>
  `To follow it: ${TROUPE} watch ${id}\nTo stop it: ${TROUPE} team stop ${id}`;

function lostSight(id: string, error: unknown): number {
  remark(`Lost sight of ${id}, which may still be under way. ${messageOf(error)}`, waysOn(id));
  return LOST_SIGHT;
}

function readInputs(pairs: string[]): Record<string, string> {
  const inputs = new Map<string, string>();
  for (const pair of pairs) {
    const at = pair.indexOf("=");
    if (at < 1) throw new Error(`--input takes name=value, but "${pair}" has no ${at < 0 ? '"="' : "name"}.`);
    const name = pair.slice(0, at);
    if (inputs.has(name)) throw new Error(`The input "${name}" is given twice.`);
    inputs.set(name, pair.slice(at + 1));
  }
  return Object.fromEntries(inputs);
}

/** The gateway opens the file, and has another working folder and other streams than this process. */
function forGateway(given: string): string {
  if (!given) throw new Error("--attach needs the path of a file.");
  const path = resolve(given);
  if (given === "-" || OWN_STREAM.test(path))
    throw new Error(`--attach takes a file, and ${given} is a stream. Save it in a file first.`);
  return path;
}

async function readGoal(given: string | undefined): Promise<string> {
  const isPiped = given === "-" || (given === undefined && !process.stdin.isTTY);
  const goal = (isPiped ? await text(process.stdin) : given)?.trim();
  if (goal) return goal;
  throw new Error(`Give a goal, in quotes or on stdin: ${TROUPE} run <team> "<goal>"`);
}

/** Gives the exit code. Throws if there is no such run. */
export async function watch(
  folder: StateFolder,
  call: Call,
  name: string,
  { json = false, out }: RunOptions,
): Promise<number> {
  const { id, team, status } = folder.view({ of: "run", run: name });
  if (out !== undefined) prepareFolder(out);
  const follower = new Follower(folder, (words) => steer(call, words));
  const greeting = status === "WORKING" && `${oneLine(team)} ${id} is under way. Ctrl-C leaves it running.`;
  try {
    const ended = await follower.follow(id, {
      isAwaited: isUnfinished,
      drainMs: json ? Infinity : LAST_FIGURES_MS,
      greeting,
    });
    if (ended) return conclude(ended, json, out ? saveFiles(folder, id, out) : undefined);
    remark(`\n${id} goes on in the gateway.`, waysOn(id));
    return INTERRUPTED;
  } catch (error) {
    return lostSight(id, error);
  }
}

/** A run in a project hands its branch over a moment after its end. */
const isUnfinished = ({ status, branch }: RunView): boolean =>
  status === "WORKING" || branch?.hand_over === null;

function conclude(run: RunView, json: boolean, saved?: Saved): number {
  const { code, verb } = ENDINGS[run.status as keyof typeof ENDINGS];
  const cause = run.reason ? `: ${inTerminalWords(oneLine(run.reason)).replace(/\.$/, "")}` : "";
  remark(
    `${oneLine(run.team)} ${run.id} ${verb} after ${duration(run)}, with ${tally(run)} tasks done${cause}.`,
  );
  if (run.cost.turns + run.running > 0) remark(costLine(run));
  if (run.resumed_as) remark(`It was resumed as ${run.resumed_as}.`);
  else if (code !== 0) remark(`To go on from there: ${TROUPE} team resume ${run.id}`);
  if (json) printJson({ ...run, saved });
  else printOutcome(run);
  return code === 0 && saved?.failed.length ? NOT_SAVED : code;
}

function costLine({ id, cost, usage, running }: RunView): string {
  if (running > 0) return `Its last turn has not ended. To see the cost then: ${TROUPE} status ${id}`;
  const shares = usage.map(({ member, cost }) => `${oneLine(member)} ${cost.text}`);
  const byMember = cost.usd !== null && shares.length > 1 ? ` By member: ${shares.join(", ")}.` : "";
  return `Cost: ${bill(cost)}.${byMember}`;
}

function printOutcome({ result, branch }: RunView): void {
  if (result) printResult(result);
  if (branch?.hand_over) print(`${result ? "\n" : ""}${inTerminalWords(branch.hand_over)}`);
}
