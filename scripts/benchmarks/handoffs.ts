// Whether a chain of 100 hand-offs costs ten times as much as one of 10, and no more.
//
// The cost is the process's CPU time, so waiting for the disk is not counted.
import { existsSync, readFileSync } from "node:fs";
import type { Effect } from "../../ts-wrapper/src/native/generated.ts";
import { median, type Figure } from "./figure.ts";
import { configOf, inScratchFolder, REQUESTER, Rig, type Wake } from "./rig.ts";

const [FEW, MANY] = [10, 100];
const ROUNDS = 5;
const TASK = "Check the figures of the last quarter. ".repeat(100);
const IO = "/proc/self/io";

type Post = Extract<Effect, { type: "post" }>;

interface Meter {
  name: string;
  unit: string;
  read: () => number;
}

const CPU: Meter = {
  name: "CPU time",
  unit: "ms",
  read: () => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  },
};
const WRITES: Meter = {
  name: "bytes written",
  unit: "KB",
  read: () => Number(/wchar: (\d+)/.exec(readFileSync(IO, "utf8"))?.[1]) / 1000,
};

/** Plays a whole chain, and confirms each of its posts. */
async function play(rig: Rig, hops: number): Promise<void> {
  const wakes: Wake[] = [];
  async function confirmUntil(tag: string): Promise<void> {
    for (;;) {
      const effect = await rig.next((it): it is Wake | Post => it.type === "wake" || it.type === "post");
      if (effect.type === "wake") {
        wakes.push(effect);
        continue;
      }
      await rig.call({ type: "post_ended", id: effect.id, outcome: "sent" });
      if (effect.text.startsWith(tag)) return;
    }
  }
  for (let hop = 0; hop < hops; hop++) {
    const sender = wakes.at(-1);
    await rig.tool(sender ?? REQUESTER, "team_handoff", {
      action: "send",
      to: hop % 2 ? "nova" : "rex",
      task: TASK,
    });
    if (sender) await rig.endTurn(sender, "Handed on.");
    await confirmUntil("[ACK]");
  }
  const last = wakes[hops - 1];
  if (!last) throw new Error(`Only ${wakes.length} of ${hops} receivers were woken.`);
  await rig.endTurn(last, "Sales are up 7%.");
  await confirmUntil("[FINISH]");
}

async function compare(rig: Rig, { name, unit, read }: Meter): Promise<Figure> {
  async function costOfOne(hops: number): Promise<number> {
    const before = read();
    for (let chain = 0; chain < MANY / hops; chain++) await play(rig, hops);
    return (read() - before) / (MANY / hops);
  }
  // Node's compiler and the growth of SQLite's log would be charged to whichever size came first.
  await costOfOne(FEW);
  const [few, many]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    many.push(await costOfOne(MANY));
    few.push(await costOfOne(FEW));
  }
  return {
    measure: `A chain of 100 hand-offs, against 10: ${name}`,
    value: median(many) / median(few),
    unit: "×",
    target: { atMost: 12 },
    detail: `${median(many).toFixed(0)} ${unit} against ${median(few).toFixed(0)} ${unit}`,
  };
}

export function measureHandoffs(): Promise<Figure[]> {
  return inScratchFolder(async (folder) => {
    const rig = await Rig.open(folder, configOf({ handoff: { maxHops: MANY, maxChatWords: 10_000 } }));
    const figures: Figure[] = [];
    // Only Linux counts a process's writes.
    for (const meter of existsSync(IO) ? [CPU, WRITES] : [CPU]) figures.push(await compare(rig, meter));
    await rig.close();
    return figures;
  });
}
