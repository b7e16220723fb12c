// What a durable write costs beside SQLite's own commit, and what writers gain by sharing syncs.
//
// Tool calls go through the wrapper's `Engine` and the addon. They take turns with one-row inserts through
// `node:sqlite`, on the same disk with the same page size, WAL and `synchronous = FULL`.
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { DatabaseSync } from "node:sqlite";
import { median, type Figure } from "./figure.ts";
import { configOf, CREW, inScratchFolder, REQUESTER, Rig, task, tasks, timed } from "./rig.ts";

const ROUNDS = 20;
const WRITES_PER_ROUND = 100;
/** Until SQLite's log has been through its first checkpoint, each commit also has to grow the file. */
const WARM_UP = 1500;
const WRITERS = 16;

export async function measureWrites(): Promise<Figure[]> {
  return [...(await inScratchFolder(singleWrites)), ...(await inScratchFolder(sharedSyncs))];
}

async function openWithRun(folder: string): Promise<Rig> {
  const rig = await Rig.open(folder, configOf({ teams: { crew: CREW } }));
  await rig.start({ tasks: tasks(100, "web") });
  return rig;
}

function setValue(rig: Rig, index: number): Promise<unknown> {
  const value = `Page ${index} is live, and its tests pass.`;
  return rig.tool(REQUESTER, "team_memory", { action: "set", key: `page-${index % 500}`, value });
}

function createTask(rig: Rig, index: number): Promise<unknown> {
  return rig.tool(REQUESTER, "team_task", { action: "create", ...task(index, "web") });
}

async function singleWrites(folder: string): Promise<Figure[]> {
  const bare = new DatabaseSync(join(folder, "bare.db"));
  const settings = ["page_size = 1024", "journal_mode = WAL", "synchronous = FULL", "fullfsync = ON"];
  for (const setting of settings) bare.exec(`PRAGMA ${setting}`);
  bare.exec("CREATE TABLE row (body TEXT)");
  const insert = bare.prepare("INSERT INTO row VALUES (?)");
  const rig = await openWithRun(join(folder, "troupe"));
  let index = 0;
  const writes = [
    () => insert.run(JSON.stringify(task(index++, "web"))),
    () => setValue(rig, index++),
    () => createTask(rig, index++),
  ].map((write) => ({ write, times: [] as number[] }));

  for (const { write } of writes) for (let done = 0; done < WARM_UP; done++) await write();
  for (let round = 0; round < ROUNDS; round++) {
    for (const { write, times } of writes) {
      for (let done = 0; done < WRITES_PER_ROUND; done++) times.push(await timed(write));
    }
  }
  await rig.close();
  bare.close();

  const [commit = NaN, value = NaN, created = NaN] = writes.map(({ times }) => median(times));
  const figure = (what: string, time: number): Figure => ({
    measure: `${what}, against a bare SQLite commit`,
    value: time / commit,
    unit: "×",
    target: { atMost: 2 },
    detail: `${time.toFixed(0)} µs against ${commit.toFixed(0)} µs`,
  });
  return [figure("Storing a value", value), figure("Creating a task", created)];
}

async function sharedSyncs(folder: string): Promise<Figure[]> {
  const rig = await openWithRun(folder);
  let index = 0;
  const perSecond = async (writers: number, writes: number): Promise<number> => {
    const end = index + writes;
    const writer = async (): Promise<void> => {
      while (index < end) await setValue(rig, index++);
    };
    return (writes / (await timed(() => Promise.all(Array.from({ length: writers }, writer))))) * 1e6;
  };

  await perSecond(1, WARM_UP);
  const [alone, together]: [number[], number[]] = [[], []];
  const delays: number[] = [];
  for (let round = 0; round < ROUNDS / 2; round++) {
    alone.push(await perSecond(1, 500));
    const loop = monitorEventLoopDelay({ resolution: 1 });
    loop.enable();
    together.push(await perSecond(WRITERS, 4000));
    loop.disable();
    // The histogram holds the time between ticks of a 1 ms timer.
    delays.push(loop.percentile(99) / 1e6 - 1);
  }
  await rig.close();

  return [
    {
      measure: `Throughput of ${WRITERS} writers, against one`,
      value: median(together) / median(alone),
      unit: "×",
      target: { atLeast: 3 },
      detail: `${median(together).toFixed(0)} writes a second against ${median(alone).toFixed(0)}`,
    },
    {
      measure: "Event-loop delay meanwhile, p99",
      value: median(delays),
      unit: " ms",
      target: { atMost: 2 },
      detail: `${Math.max(...delays).toFixed(2)} ms in the worst round`,
    },
  ];
}
