// `openclaw troupe runs`.
import type { DelayKind, RunStatus, RunView } from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";
import { table } from "./table.ts";
import { print, printJson, remark } from "./terminal.ts";
import { dateTime, duration, price, tally, used } from "./wording.ts";

export interface ListOptions {
  status?: string;
  limit: string;
  before?: string;
  json?: boolean;
}

const STATUSES: RunStatus[] = ["WORKING", "COMPLETED", "FAILED", "CANCELED"];
const DELAYS: Record<DelayKind, string> = {
  queued: "queued",
  limit: "rate limit",
  down: "provider down",
  no_credit: "no credit",
  bad_key: "bad key",
};

export function listRuns(folder: StateFolder, team: string | undefined, options: ListOptions): void {
  const { before, json } = options;
  const status = options.status === undefined ? undefined : statusNamed(options.status);
  const page = folder.view({ of: "runs", team, status, before, limit: limitOf(options.limit) });
  if (json) return printJson(page);
  print(page.runs.length > 0 ? runTable(page.runs) : "No runs.");
  if (page.next) remark(`For older runs, add --before ${page.next}`);
}

export function runTable(runs: RunView[]): string {
  return table(runs, {
    RUN: (run) => run.id,
    TEAM: (run) => run.team,
    STATUS: statusOf,
    STARTED: (run) => dateTime(run.started_at),
    TIME: duration,
    TASKS: tally,
    TOKENS: (run) => used(run, "tokens").toLocaleString("en"),
    COST: (run) => price(run.cost),
    GOAL: (run) => run.goal,
  });
}

export function statusOf({ status, needs, delay_kind }: RunView): string {
  const aside = needs.length > 0 ? "needs you" : delay_kind && DELAYS[delay_kind];
  return aside ? `${status} (${aside})` : status;
}

function statusNamed(name: string): RunStatus {
  const status = STATUSES.find((known) => known === name.toUpperCase().replace("LL", "L"));
  if (status) return status;
  throw new Error(`--status takes one of ${STATUSES.join(", ").toLowerCase()}, not "${name}".`);
}

function limitOf(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new Error(`--limit takes a whole number from 1 to 999999999, not "${text}".`);
}
