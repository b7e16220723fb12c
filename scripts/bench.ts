// Runs the benchmarks, and prints each figure beside its target. A miss is shown, and is no error.
import { availableParallelism, cpus, totalmem } from "node:os";
import { measureChat } from "./benchmarks/chat.ts";
import { measureCost } from "./benchmarks/cost.ts";
import { measureFanOut } from "./benchmarks/fan-out.ts";
import type { Figure } from "./benchmarks/figure.ts";
import { measureFootprint } from "./benchmarks/footprint.ts";
import { measureGateway } from "./benchmarks/gateway.ts";
import { measureHandoffs } from "./benchmarks/handoffs.ts";
import { measureLangGraph } from "./benchmarks/langgraph.ts";
import { measureMemory } from "./benchmarks/memory.ts";
import { measureProject } from "./benchmarks/project.ts";
import { measurePrompts } from "./benchmarks/prompts.ts";
import { measureRehearsal } from "./benchmarks/rehearse.ts";
import { measureRuns } from "./benchmarks/runs.ts";
import { measureScale } from "./benchmarks/scale.ts";
import { measureWrites } from "./benchmarks/writes.ts";
import { measureYear } from "./benchmarks/year.ts";
import { main } from "./project.ts";

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = {
  writes: measureWrites,
  scale: measureScale,
  runs: measureRuns,
  "fan-out": measureFanOut,
  handoffs: measureHandoffs,
  memory: measureMemory,
  chat: measureChat,
  footprint: measureFootprint,
  year: measureYear,
  rehearse: measureRehearsal,
  prompts: measurePrompts,
  cost: measureCost,
  project: measureProject,
  gateway: measureGateway,
  langgraph: measureLangGraph,
};
const NAMES = Object.keys(BENCHMARKS);
const USAGE = `Usage: scripts/bench [${NAMES.join("] [")}]
With no name it runs them all. Keep the machine idle. It builds first, unless TROUPE_DIST names a built plugin.
Each part's method is at the top of its file, scripts/benchmarks/<part>.ts.
"langgraph" needs Linux and Python 3.11 or newer, and installs LangGraph from PyPI into .tools/langgraph.`;

function row({ measure, value, unit, target, detail }: Figure): string {
  const [bound, limit, isMet] =
    "atMost" in target
      ? ["at most", target.atMost, value <= target.atMost]
      : ["at least", target.atLeast, value >= target.atLeast];
  const shown = (number: number): string =>
    number.toLocaleString("en", { maximumFractionDigits: number < 10 ? 2 : number < 100 ? 1 : 0 }) + unit;
  return `| ${measure} | ${bound} ${shown(limit)} | ${shown(value)}${isMet ? "" : " **missed**"} | ${detail} |`;
}

await main(async () => {
  const asked = process.argv.slice(2);
  if (asked.includes("--help")) return console.log(USAGE);
  const unknown = asked.find((name) => !NAMES.includes(name));
  if (unknown) throw new Error(`There is no benchmark "${unknown}".\n${USAGE}`);

  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`${availableParallelism()} × ${cpus()[0]?.model}, ${memory}, Node ${process.version}\n`);
  console.log("| Measure | Target | Result | Behind it |\n|---|---|---|---|");
  for (const [name, measure] of Object.entries(BENCHMARKS)) {
    if (asked.length > 0 && !asked.includes(name)) continue;
    for (const figure of await measure()) console.log(row(figure));
  }
});
