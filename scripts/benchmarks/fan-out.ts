// Whether a stage of 1,000 items costs ten times as much as one of 100, and no more.
//
// Whole runs go through the addon and its database: a stage hands in a list under a schema, each item takes a turn,
// and a last stage gets all their results. Members answer at once, with a tool call or by replying. One run of
// 1,000 items and ten of 100 take turns. The cost is the process's CPU time, so waiting for the disk is not counted.
import { join } from "node:path";
import type { Effect } from "../../ts-wrapper/src/native/generated.ts";
import { median, type Figure } from "./figure.ts";
import { configOf, inScratchFolder, Rig, type Wake } from "./rig.ts";

const [FEW, MANY] = [100, 1000];
const ROUNDS = 5;

export interface Variant {
  hasTools: boolean;
  stageLimit?: number;
  memberLimit?: number;
}

type Named = Variant & { name: string };

const VARIANTS: Named[] = [
  { name: "with tools, one at a time", hasTools: true },
  { name: "with tools, max_parallel 8", hasTools: true, stageLimit: 8 },
  { name: "no tools, one at a time", hasTools: false },
  { name: "no tools, max_parallel 8", hasTools: false, stageLimit: 8 },
  { name: "with tools, a member's max_parallel 8", hasTools: true, memberLimit: 8 },
];

export function teamFor({ hasTools, stageLimit, memberLimit }: Variant): object {
  const vendors = { type: "array", items: { type: "string" } };
  const stages = [
    {
      name: "pick",
      role: "scout",
      instructions: "List the vendors.",
      output: { type: "object", properties: { vendors }, required: ["vendors"] },
    },
    {
      name: "quote",
      role: "scout",
      for_each: "stages.pick.output.vendors",
      max_parallel: stageLimit,
      instructions: "Find the price at {{ item }}.",
    },
    { name: "report", role: "scout", instructions: "Recommend one vendor." },
  ];
  return {
    description: "Compares vendors",
    coordination: "peer",
    members: {
      scout: { role: "Looks vendors up", tools: hasTools ? undefined : "none", max_parallel: memberLimit },
    },
    workflow: { budget: { max_turns: 0, max_tokens: 0 }, template: { stages } },
  };
}

/** Plays a whole run, and checks that each item had one turn and reached the join. */
export async function play(rig: Rig, { hasTools }: Variant, size: number): Promise<void> {
  const nextWake = (): Promise<Wake> => rig.next((effect: Effect) => effect.type === "wake");
  async function handIn(wake: Wake, text: string): Promise<void> {
    const update = { action: "update", task_id: wake.task ?? "", status: "COMPLETED", result: text };
    if (hasTools) await rig.tool(wake, "team_task", update);
    await rig.endTurn(wake, hasTools ? undefined : text);
  }
  const vendors = Array.from({ length: size }, (_, index) => `Vendor ${index}`);
  await rig.start({});
  await handIn(await nextWake(), JSON.stringify({ vendors }));
  for (const vendor of vendors)
    await handIn(await nextWake(), `${vendor} asks 12 euros, and ships in a week.`);
  const join = await nextWake();
  if (join.message.match(/asks 12 euros/g)?.length !== size) throw new Error("The join lacks some results.");
  await handIn(join, "Vendor 7 is the cheapest.");
  await rig.deliverResult();
}

/** In milliseconds, over all threads. Other work on the machine stretches it far less than the clock's time. */
async function cpuTime(work: () => Promise<void>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function compare(folder: string, variant: Named): Promise<Figure> {
  const rig = await Rig.open(folder, configOf({ teams: { buying: teamFor(variant) } }));
  const playFew = async (): Promise<void> => {
    for (let run = 0; run < MANY / FEW; run++) await play(rig, variant, FEW);
  };
  // Node's compiler and the growth of SQLite's log would be charged to whichever size came first.
  await playFew();
  const [few, many]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    many.push(await cpuTime(() => play(rig, variant, MANY)));
    few.push((await cpuTime(playFew)) / (MANY / FEW));
  }
  await rig.close();
  return {
    measure: `A fan-out of 1,000, against 100: ${variant.name}`,
    value: median(many) / median(few),
    unit: "×",
    target: { atMost: 12 },
    detail: `${median(many).toFixed(0)} ms of CPU against ${median(few).toFixed(0)} ms`,
  };
}

export function measureFanOut(): Promise<Figure[]> {
  return inScratchFolder(async (folder) => {
    const figures: Figure[] = [];
    for (const [index, variant] of VARIANTS.entries())
      figures.push(await compare(join(folder, `${index}`), variant));
    return figures;
  });
}
