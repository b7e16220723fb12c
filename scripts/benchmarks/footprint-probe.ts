// Takes one reading for footprint.ts, and prints it as a pair of numbers.
import { configOf, CREW, REQUESTER, Rig, task } from "./rig.ts";

const [what, folder = ""] = process.argv.slice(2);

function residentMegabytes(): number {
  gc?.();
  return process.memoryUsage.rss() / 1e6;
}

/** Milliseconds from loading the addon to the first answer, and the memory gained. */
async function open(): Promise<[number, number]> {
  const before = residentMegabytes();
  const start = performance.now();
  const rig = await Rig.open(folder, configOf({ teams: { crew: CREW } }));
  await rig.tool(REQUESTER, "team_task", { action: "query", task_id: "t50000" });
  const reading: [number, number] = [performance.now() - start, residentMegabytes() - before];
  await rig.close();
  return reading;
}

/** The memory in use after 1,000 whole runs, and after 10,000. */
async function runs(): Promise<[number, number]> {
  const { description, members } = CREW;
  const rig = await Rig.open(
    folder,
    configOf({ teams: { crew: { description, members, coordination: "peer" } } }),
  );
  let early = 0;
  for (let index = 1; index <= 10_000; index++) {
    await rig.start({ tasks: [task(index, "web")] });
    await rig.completePage(await rig.wakeOf("web"), index);
    await rig.deliverResult();
    if (index === 1000) early = residentMegabytes();
  }
  const late = residentMegabytes();
  await rig.close();
  return [early, late];
}

console.log(JSON.stringify(await (what === "open" ? open() : runs())));
