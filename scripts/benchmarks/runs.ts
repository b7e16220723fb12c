// Whether 3,000 live runs with spawned members cost ten times as much as 300, and no more.
//
// The cost is the process's CPU time, so waiting for the disk is not counted.
import { join } from "node:path";
import type { Figure } from "./figure.ts";
import { configOf, CREW, inScratchFolder, REQUESTER, Rig, task, type Wake } from "./rig.ts";

const [FEW, MANY] = [300, 3000];

/** Has all the runs at work at once, each with a member of the same name, and then finishes them. Gives CPU time. */
async function play(folder: string, runs: number): Promise<number> {
  const rig = await Rig.open(folder, configOf({ teams: { crew: { ...CREW, notify: "result" } } }));
  const before = process.cpuUsage();
  const aides: Wake[] = [];
  for (let index = 0; index < runs; index++) {
    const run = await rig.start({});
    const lead = await rig.wakeOf("lead");
    await rig.tool(lead, "team_member", { action: "spawn_agent", name: "aide", system_prompt: "Helps" });
    await rig.tool(lead, "team_task", { action: "create", tasks: [task(0, "aide"), task(1, "aide")] });
    aides.push(await rig.wakeOf("aide"));
    await rig.endTurn(lead);
    await rig.tool(REQUESTER, "team_run", { action: "status", run_id: run });
  }
  for (const aide of aides) {
    await rig.completePage(aide, 0);
    await rig.completePage(await rig.wakeOf("aide"), 1);
    const lead = await rig.wakeOf("lead");
    await rig.tool(lead, "team_run", { action: "complete", result: "Both are live." });
    await rig.endTurn(lead);
    await rig.deliverResult();
  }
  const { user, system } = process.cpuUsage(before);
  await rig.close();
  return (user + system) / 1000;
}

export function measureRuns(): Promise<Figure[]> {
  return inScratchFolder(async (folder) => {
    // Node's compiler would be charged to whichever size came first.
    await play(join(folder, "warm"), FEW);
    const [few, many] = [await play(join(folder, "few"), FEW), await play(join(folder, "many"), MANY)];
    const measure = "3,000 live runs with spawned members, against 300: CPU time";
    const detail = `${many.toFixed(0)} ms against ${few.toFixed(0)} ms`;
    return [{ measure, value: many / few, unit: "×", target: { atMost: 12 }, detail }];
  });
}
