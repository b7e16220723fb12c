// `openclaw troupe prune`: counts what is old or left over, asks, and deletes it.
import type { Reply } from "../native/addon.ts";
import type { Pruned } from "../native/generated.ts";
import { pruneWorktrees, type Leftover } from "../native/git.ts";
import type { StateFolder, Upkeep } from "../native/state-folder.ts";
import { refuseAgents } from "./operator-only.ts";
import { confirm, print, printJson, remark } from "./terminal.ts";
import { count, dateTime } from "./wording.ts";

export interface PruneOptions {
  olderThan: string;
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

type Send = (request: Upkeep) => Promise<Reply>;
type Counts = Omit<Pruned, "cursor">;

const HOUR_MS = 3_600_000;
/** There is no `m`: whoever meant months by it would lose everything but the last minutes. */
const UNIT_MS: Record<string, number> = { h: HOUR_MS, d: 24 * HOUR_MS, w: 7 * 24 * HOUR_MS };
const NOTHING: Counts = { runs: 0, chains: 0 };

/** Gives the exit code, which is 1 if a worktree could not be removed. */
export async function prune(folder: StateFolder, send: Send, options: PruneOptions): Promise<number> {
  const { yes, dryRun = false, json } = options;
  if (!dryRun) refuseAgents();
  const before = Math.max(0, Date.now() - ageOf(options.olderThan));
  const say = json ? remark : print;
  let old = folder.database() ? await walk(send, before, true) : NOTHING;
  let worktrees = pruneWorktrees(folder.path, true);
  const [hasOld, hasLeftovers] = [old.runs + old.chains > 0, worktrees.length > 0];
  if (hasOld)
    say(`From before ${dateTime(before)}: ${inWords(old)}. Work under way and the teams' memory stay.`);
  if (hasLeftovers)
    say(
      "Worktrees that ended runs left behind, whose unmerged work is kept on branches:",
      ...worktrees.map(({ folder }) => `  ${folder}`),
    );
  if (!hasOld && !hasLeftovers) {
    say(`Nothing to prune from before ${dateTime(before)}.`);
  } else if (dryRun) {
    say("Dry run: nothing was deleted.");
  } else {
    if (!yes) await confirm("Delete them for good?", "Nothing was deleted");
    if (hasOld) say(`Deleted ${inWords((old = await walk(send, before, false)))}.`);
    if (hasLeftovers) say(...(worktrees = pruneWorktrees(folder.path, false)).flatMap(aboutLeftover));
  }
  if (json) printJson({ before, dry_run: dryRun, ...old, worktrees });
  return !dryRun && worktrees.some(({ left }) => left.length > 0) ? 1 : 0;
}

function aboutLeftover({ folder, kept, left }: Leftover): string[] {
  return [
    ...(left.length === 0 ? [`Removed ${folder}.`] : left.map((cause) => `Not removed: ${cause}.`)),
    ...(kept.length > 0 ? [`Its work that was not merged is kept on ${kept.join(", ")}.`] : []),
  ];
}

function ageOf(text: string): number {
  const [, number, unit = ""] = /^(\d+)\s*([a-z])$/.exec(text.trim().toLowerCase()) ?? [];
  if (UNIT_MS[unit]) return Number(number) * UNIT_MS[unit];
  throw new Error(`--older-than takes whole hours, days or weeks, such as 12h, 30d or 8w, not "${text}".`);
}

async function walk(send: Send, before: number, dryRun: boolean): Promise<Counts> {
  const total = { ...NOTHING };
  let cursor: number | null = null;
  do {
    const step = (await send({ type: "prune", before, dry_run: dryRun, cursor })) as unknown as Pruned;
    total.runs += step.runs;
    total.chains += step.chains;
    cursor = step.cursor;
  } while (cursor !== null);
  return total;
}

function inWords({ runs, chains }: Counts): string {
  return `${count(runs, "ended run")} and ${count(chains, "hand-off chain")}`;
}
