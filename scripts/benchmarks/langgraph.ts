// The same two jobs through Troupe and through LangGraph for Python with its SQLite checkpointer.
//
// A step is a member's turn or a node's call. It is given its prompt and answers at once, so that what is measured is
// the framework's own work. Troupe runs through its wrapper and addon, with no gateway.
//
// Both have a step's result synced before a later stage starts. For that LangGraph runs with `durability="sync"`,
// since by default it goes on while it stores. Its checkpointer uses a WAL and leaves `synchronous` at SQLite's
// default, FULL, which is Troupe's setting too.
//
// Each side plays a job in a new process, once to warm up and once timed. The sides take turns, and the figures are
// medians. Memory is the process's peak, less what it had before it loaded the framework. Most of that is the
// framework's code and does not grow with the steps, so it is given whole. The steps are the same on both sides.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { ROOT } from "../project.ts";
import { median, type Figure } from "./figure.ts";
import { GOAL, ROLES } from "./gateway/jobs.ts";
import type { Job, Reading } from "./langgraph/job.ts";
import { inScratchFolder } from "./rig.ts";

const ROUNDS = 3;
const SIDES = join(import.meta.dirname, "langgraph");
const INSTALLED = join(ROOT, ".tools", "langgraph");
const PYTHON = join(INSTALLED, "bin", "python");
const JOBS: Record<string, Job> = {
  "Four stages": { kind: "stages", runs: 100, goal: GOAL, roles: ROLES },
  "A fan-out of 100": { kind: "fan-out", runs: 5, items: 100, parallel: 8 },
};

const run = promisify(execFile);

async function install(): Promise<void> {
  const [pins, stamp] = [join(SIDES, "requirements.txt"), join(INSTALLED, "requirements.txt")];
  const wanted = readFileSync(pins, "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  console.error("Installing LangGraph into .tools/langgraph");
  try {
    await run("python3", ["-m", "venv", "--clear", INSTALLED]);
    await run(PYTHON, ["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "-r", pins]);
  } catch (cause) {
    const advice = "It needs python3, at 3.11 or newer, with its venv module.";
    throw new Error(`LangGraph could not be installed. ${advice}\n${String(cause)}`, { cause });
  }
  writeFileSync(stamp, wanted);
}

/** As the plugin is shipped. Node's reader of TypeScript would take more memory than Troupe does. */
async function bundle(folder: string): Promise<string> {
  const outfile = join(folder, "troupe-side.mjs");
  const define = { "import.meta.dirname": JSON.stringify(join(ROOT, "scripts")) };
  const entryPoints = [join(SIDES, "troupe-side.ts")];
  await build({ entryPoints, outfile, define, bundle: true, format: "esm", platform: "node" });
  return outfile;
}

/** With none of the caller's variables, since some would have LangGraph send traces. */
function read(program: string, side: string, job: Job): Promise<Reading> {
  return inScratchFolder(async (scratch) => {
    const folder = join(scratch, "state");
    mkdirSync(folder);
    const env = { TROUPE_DIST: process.env.TROUPE_DIST, LANGSMITH_TRACING: "false" };
    const { stdout } = await run(program, [side, JSON.stringify(job), folder], { env });
    return JSON.parse(stdout) as Reading;
  });
}

async function compare(name: string, job: Job, troupeSide: string): Promise<Figure[]> {
  const [ours, theirs]: [Reading[], Reading[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await read(process.execPath, troupeSide, job));
    theirs.push(await read(PYTHON, join(SIDES, "langgraph_side.py"), job));
  }
  if (new Set([...ours, ...theirs].map(({ steps }) => steps)).size !== 1)
    throw new Error(`${name}: the two sides did not take the same number of steps.`);

  const figure = (what: string, unit: string, of: (reading: Reading) => number): Figure => {
    const [troupe, langGraph] = [median(ours.map(of)), median(theirs.map(of))];
    return {
      measure: `${name}, against LangGraph: ${what}`,
      value: troupe / langGraph,
      unit: "×",
      target: { atMost: 1 },
      detail: `${troupe.toFixed(0)} ${unit} against ${langGraph.toFixed(0)} ${unit}`,
    };
  };
  return [
    figure("time per step", "µs", ({ wall, steps }) => wall / steps),
    figure("CPU time per step", "µs", ({ cpu, steps }) => cpu / steps),
    figure("memory added to Node or Python", "MB", ({ peak, bare }) => peak - bare),
    figure("memory of the whole process", "MB", ({ peak }) => peak),
  ];
}

export async function measureLangGraph(): Promise<Figure[]> {
  if (process.platform !== "linux") {
    console.error("The comparison with LangGraph is left out: it reads memory from Linux's /proc.");
    return [];
  }
  await install();
  return inScratchFolder(async (folder) => {
    const troupeSide = await bundle(folder);
    const figures: Figure[] = [];
    for (const [name, job] of Object.entries(JOBS)) figures.push(...(await compare(name, job, troupeSide)));
    return figures;
  });
}
