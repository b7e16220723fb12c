// What Troupe adds to a chat message that it has nothing to do with.
//
// An idle engine with `switching` and `handoff` is timed from the wrapper's call to its parsed reply. The host's hook
// is not counted. With `turns` a room's message is stored, and behind another call it waits for the engine's thread.
import { existsSync, readFileSync } from "node:fs";
import type { Request } from "../../ts-wrapper/src/native/generated.ts";
import { median, type Figure } from "./figure.ts";
import { configOf, inScratchFolder, Rig, timed } from "./rig.ts";

const MESSAGES = 20_000;
const IO_COUNTERS = "/proc/self/io";

/** Fifty each that match by keyword, by prefix, by chat and by sender. */
function rules(): object[] {
  return Array.from({ length: 50 }, (_, index) => [
    { agent: "rex", keywords: [`invoice${index}`, `release ${index}`] },
    { agent: "nova", prefix: [`ask${index}`] },
    { agent: "rex", conversations: [`-100${index}`] },
    { agent: "nova", senders: [`telegram:${5000 + index}`] },
  ]).flat();
}

function chat(index: number): Request {
  const place = { channel: "telegram", account: "default", conversation: "-42" };
  return {
    type: "chat",
    origin: { agent: "main", session: "agent:main:telegram:group:-42", ...place, sender: "7" },
    message: {
      id: String(index),
      text: `Could someone look at why order ${index} shows the wrong total? It was fine on Friday.`,
      group: true,
      authorized: true,
      command: false,
      handles: ["main_bot"],
      mentioned: false,
      mentions: [],
    },
  };
}

/** The read and write calls that this process has made, where the system tells. */
function fileCalls(): number | undefined {
  if (!existsSync(IO_COUNTERS)) return undefined;
  const counts = readFileSync(IO_COUNTERS, "utf8").matchAll(/^sysc[rw]: (\d+)/gm);
  return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
}

export function measureChat(): Promise<Figure[]> {
  return inScratchFolder(async (folder) => {
    const rig = await Rig.open(folder, configOf({ switching: { rules: rules() }, handoff: {} }));
    const decide = async (request: Request): Promise<void> => {
      const { agent, turn } = await rig.call(request);
      if (agent !== "main" || turn !== "go") throw new Error("A rule matched the message.");
    };
    const requests = Array.from({ length: MESSAGES }, (_, index) => chat(index));
    for (const request of requests) await decide(request);
    const [before, times] = [fileCalls(), [] as number[]];
    for (const request of requests) times.push(await timed(() => decide(request)));
    const calls = (fileCalls() ?? NaN) - (before ?? NaN);
    await rig.close();
    return [
      {
        measure: "Deciding on a chat message that matches none of 200 rules",
        value: median(times),
        unit: " µs",
        target: { atMost: 20 },
        detail: Number.isNaN(calls) ? "" : `${(calls / MESSAGES).toFixed(2)} file reads and writes a message`,
      },
    ];
  });
}
