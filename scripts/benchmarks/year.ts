// Whether a gateway with an hourly and a daily schedule is as quick and as small after a year as after a month.
//
// It runs on SQLite and virtual time, with and without `retention`. The last month takes turns with a new
// gateway's second.
import { execFileSync } from "node:child_process";
import { PROFILE, ROOT } from "../project.ts";
import { median, type Figure } from "./figure.ts";

const RETENTION_DAYS = 30;

/** At a month's end. The sizes are in MB. */
interface Month {
  runs: number;
  memory: number;
  database: number;
  folder: number;
}

/** What runtime/benches/year.rs prints. `early` and `late` are each day's CPU time for a run, in ms. */
interface Year {
  months: Month[];
  early: number[];
  late: number[];
}

function play(...args: string[]): Year {
  const profile = PROFILE === "debug" ? "dev" : PROFILE;
  const bench = [
    "bench",
    "--quiet",
    "--locked",
    "--profile",
    profile,
    "-p",
    "troupe-runtime",
    "--bench",
    "year",
  ];
  return JSON.parse(
    execFileSync("cargo", [...bench, "--", ...args], { cwd: ROOT, encoding: "utf8" }),
  ) as Year;
}

function ratio(measure: string, early: number, late: number, unit: string): Figure {
  const detail = `${late.toFixed(1)} ${unit} against ${early.toFixed(1)} ${unit}`;
  return { measure, value: late / early, unit: "×", target: { atMost: 1.2 }, detail };
}

function growth({ months }: Year, size: keyof Month, measure: string): Figure {
  const [second, last] = [months[1], months[11]];
  if (!second || !last) throw new Error(`The year had ${months.length} months.`);
  return ratio(measure, second[size], last[size], "MB");
}

function flatness(year: Year, setting: string): Figure[] {
  return [
    ratio(
      `A scheduled run after a year, against the second month${setting}`,
      median(year.early),
      median(year.late),
      "ms of CPU",
    ),
    growth(year, "memory", `Memory after a year of schedules, against two months${setting}`),
  ];
}

function byMonth({ months }: Year): string {
  return `${months.map(({ database }) => database.toFixed(0)).join(", ")} MB`;
}

export function measureYear(): Promise<Figure[]> {
  // Only Linux shows a thread's CPU time and a process's memory in files.
  if (process.platform !== "linux") return Promise.resolve([]);
  const [kept, pruned] = [play(), play(String(RETENTION_DAYS))];
  const setting = `, with a retention of ${RETENTION_DAYS} days`;
  const database = growth(pruned, "database", `The database after a year, against two months${setting}`);
  database.detail = `By month: ${byMonth(pruned)}. With no retention: ${byMonth(kept)}.`;
  return Promise.resolve([...flatness(kept, ""), ...flatness(pruned, setting), database]);
}
