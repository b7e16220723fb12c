// Troupe's side of ../langgraph.ts.
import { readFileSync } from "node:fs";
import { play, teamFor } from "../fan-out.ts";
import { answer, JOB_TEAMS } from "../gateway/jobs.ts";
import { configOf, Rig, timed } from "../rig.ts";
import type { Job, Reading } from "./job.ts";

const [description = "", folder = ""] = process.argv.slice(2);
const job = JSON.parse(description) as Job;

function megabytes(field: string): number {
  const kib = new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readFileSync("/proc/self/status", "utf8"))?.[1];
  return (Number(kib) * 1024) / 1e6;
}

/** The team, and a function that plays one run and gives the number of its steps. */
function prepare(job: Job): [object, (rig: Rig) => Promise<number>] {
  if (job.kind === "fan-out") {
    const variant = { hasTools: false, stageLimit: job.parallel };
    return [teamFor(variant), (rig) => play(rig, variant, job.items).then(() => job.items + 2)];
  }
  const playStages = async (rig: Rig): Promise<number> => {
    await rig.start({ goal: job.goal });
    const results: string[] = [];
    for (const member of Object.keys(job.roles)) {
      const wake = await rig.wakeOf(member);
      if (!results.every((result) => wake.message.includes(result)))
        throw new Error("A stage lacks some earlier results.");
      results.push(answer());
      await rig.endTurn(wake, results.at(-1));
    }
    await rig.deliverResult();
    return results.length;
  };
  return [JOB_TEAMS.stages, playStages];
}

const bare = megabytes("VmRSS");
const [team, playRun] = prepare(job);
// LangGraph's graph tells no chat of its progress either.
const rig = await Rig.open(folder, configOf({ teams: { team: { ...team, notify: "result" } } }));
let steps = 0;
async function playAll(): Promise<void> {
  steps = 0;
  for (let run = 0; run < job.runs; run++) steps += await playRun(rig);
}

await playAll();
const before = process.cpuUsage();
const wall = await timed(playAll);
const { user, system } = process.cpuUsage(before);
const reading: Reading = { steps, wall, cpu: user + system, bare, peak: megabytes("VmHWM") };
await rig.close();
console.log(JSON.stringify(reading));
