// What a long history costs to open, and whether memory grows as runs come and go.
//
// Each reading is a new process with a warm page cache. Opening is from loading the addon to the first answer.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { median, type Figure } from "./figure.ts";
import { configOf, CREW, inScratchFolder, Rig } from "./rig.ts";

const OPENINGS = 5;

/** Each reading is taken in a new process. A small young heap keeps V8's own growth out of it. */
async function probe(what: "open" | "runs", folder: string): Promise<[number, number]> {
  const flags = ["--expose-gc", "--max-semi-space-size=1"];
  const script = join(import.meta.dirname, "footprint-probe.ts");
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, script, what, folder]);
  return JSON.parse(stdout) as [number, number];
}

export function measureFootprint(): Promise<Figure[]> {
  return inScratchFolder(async (folder) => {
    const history = join(folder, "history");
    const rig = await Rig.open(history, configOf({ teams: { crew: CREW } }));
    await rig.addHistory(1000, 100);
    await rig.close();
    const openings: [number, number][] = [];
    while (openings.length < OPENINGS) openings.push(await probe("open", history));
    const [early, late] = await probe("runs", join(folder, "runs"));

    const measure = "Opening with 100,000 tasks in history";
    const [times, sizes] = [openings.map(([time]) => time), openings.map(([, size]) => size)];
    const worst = `${Math.max(...times).toFixed(1)} ms at worst`;
    return [
      { measure, value: median(times), unit: " ms", target: { atMost: 50 }, detail: worst },
      {
        measure: "Memory that it adds",
        value: median(sizes),
        unit: " MB",
        target: { atMost: 30 },
        detail: "with the addon's own code",
      },
      {
        measure: "Memory after 10,000 runs, against that after 1,000",
        value: late / early,
        unit: "×",
        target: { atMost: 1.05 },
        detail: `${late.toFixed(1)} MB against ${early.toFixed(1)} MB, Node included`,
      },
    ];
  });
}
