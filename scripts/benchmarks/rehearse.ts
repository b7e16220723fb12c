// How long `troupe rehearse` takes for its 1,000 plays, as a process.
//
// It is timed by the wall clock, with the defaults, and plays on every core. The baseline pipes 1,000 runs with no
// faults through `troupe simulate`, which has one thread and SQLite in memory. They take turns.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../project.ts";
import { median, type Figure } from "./figure.ts";
import { DIST } from "./rig.ts";

const STARTERS = ["local", "pipeline", "product", "research", "software", "triage", "writing"];
const PLAYS = 1000;
const ROUNDS = 5;
/** One run of examples/local.json, with no faults. */
const RUN = [
  { as: "requester", tool: "team_run", args: { action: "start", goal: "Write a note" } },
  { turn_ended: "notes/writer", text: "A draft" },
  { turn_ended: "notes/editor", text: "A note" },
];

/** In ms. It throws if the command has findings, or refuses a line. */
function time(command: string, starter: string, input = ""): number {
  const args = [command, join(ROOT, "examples", `${starter}.json`)];
  const start = performance.now();
  const output = execFileSync(join(DIST, "bin", "troupe"), args, { input, maxBuffer: 2 ** 28 });
  const elapsed = performance.now() - start;
  if (output.includes('{"reply":{"error"')) throw new Error(`troupe ${command} refused a line.`);
  return elapsed;
}

export function measureRehearsal(): Promise<Figure[]> {
  const script = RUN.map((line) => `${JSON.stringify(line)}\n`).join("");
  const rounds = Array.from({ length: ROUNDS }, () => ({
    simulated: time("simulate", "local", script.repeat(PLAYS)),
    rehearsed: new Map(STARTERS.map((starter) => [starter, time("rehearse", starter)])),
  }));
  const rehearsed = (starter: string): number =>
    median(rounds.flatMap((round) => round.rehearsed.get(starter) ?? []));
  const simulated = median(rounds.map((round) => round.simulated));
  return Promise.resolve([
    {
      measure: "Rehearsing a starter 1,000 times: the slowest of seven",
      value: Math.max(...STARTERS.map(rehearsed)),
      unit: " ms",
      target: { atMost: 1000 },
      detail: `${STARTERS.map((starter) => `${starter} ${rehearsed(starter).toFixed(0)}`).join(", ")} ms`,
    },
    {
      measure: "1,000 plays of `local`, against 1,000 runs in `troupe simulate`",
      value: rehearsed("local") / simulated,
      unit: "×",
      target: { atMost: 1 },
      detail: `${rehearsed("local").toFixed(0)} ms against ${simulated.toFixed(0)} ms`,
    },
  ]);
}
