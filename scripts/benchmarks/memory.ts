// What a team's mail and documents cost at ten times the size.
//
// The cost is the process's CPU time, so waiting for the disk is not counted.
import { join } from "node:path";
import { type Figure, median } from "./figure.ts";
import { type Args, configOf, CREW, inScratchFolder, REQUESTER, Rig, task, tasks, type Wake } from "./rig.ts";

const ROUNDS = 3;
const KIB = 1024;
const TEAM = { ...CREW, workflow: { budget: { max_turns: 1000 } } };

interface Job {
  name: string;
  small: number;
  /** Does the job at this size, and gives what the part that counts has cost. */
  play: (rig: Rig, size: number) => Promise<number>;
}

/** In milliseconds, over all threads. */
async function cpuTime(work: () => Promise<void>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** Starts a run in which `api` has this many unread messages from `web`. Both are at work. */
async function fillInbox(rig: Rig, messages: number): Promise<Wake> {
  await rig.start({ tasks: [task(0, "web"), task(1, "api")] });
  const web = await rig.wakeOf("web");
  const api = await rig.wakeOf("api");
  for (let sent = 0; sent < messages; sent++)
    await rig.tool(web, "team_send", { to: "all", message: `Page ${sent} has moved.` });
  return api;
}

async function workWithUnreadMail(rig: Rig, messages: number): Promise<number> {
  let api = await fillInbox(rig, messages);
  // A briefing shows 20 messages, so these turns read half of them.
  const turns = messages / 40;
  await rig.tool(REQUESTER, "team_task", { action: "create", tasks: tasks(turns, "api") });
  return cpuTime(async () => {
    for (let turn = 0; turn < turns; turn++) {
      await rig.completePage(api, turn);
      api = await rig.wakeOf("api");
    }
  });
}

async function pageThroughInbox(rig: Rig, messages: number): Promise<number> {
  const api = await fillInbox(rig, messages);
  return cpuTime(() => readAll(rig, api, "team_inbox", { ack: false }));
}

async function pageThroughDocument(rig: Rig, bytes: number): Promise<number> {
  const document = { store: "docs", key: "prices" };
  await rig.tool(REQUESTER, "team_memory", {
    ...document,
    action: "set",
    value: "12 euro\n".repeat(bytes / 8),
  });
  return cpuTime(() => readAll(rig, REQUESTER, "team_memory", { ...document, action: "get" }));
}

async function readAll(
  rig: Rig,
  caller: Parameters<Rig["tool"]>[0],
  tool: string,
  args: Args,
): Promise<void> {
  let { cursor } = await rig.tool(caller, tool, args);
  if (!cursor) throw new Error("There is only one page.");
  while (cursor) ({ cursor } = await rig.tool(caller, tool, { ...args, cursor }));
}

const JOBS: Job[] = [
  {
    name: "200 turns with 8,000 unread messages, against 20 with 800",
    small: 800,
    play: workWithUnreadMail,
  },
  { name: "Paging through 8,000 unread messages, against 800", small: 800, play: pageThroughInbox },
  {
    name: "Paging through a document of 5 MiB, against 512 KiB",
    small: 512 * KIB,
    play: pageThroughDocument,
  },
];

function costOf({ play }: Job, size: number): Promise<number> {
  return inScratchFolder(async (folder) => {
    const rig = await Rig.open(join(folder, "state"), configOf({ teams: { shop: TEAM } }));
    try {
      return await play(rig, size);
    } finally {
      await rig.close();
    }
  });
}

export async function measureMemory(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const job of JOBS) {
    // Node's compiler would be charged to whichever size came first.
    await costOf(job, job.small);
    const [small, large]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      large.push(await costOf(job, 10 * job.small));
      small.push(await costOf(job, job.small));
    }
    figures.push({
      measure: job.name,
      value: median(large) / median(small),
      unit: "×",
      target: { atMost: 12 },
      detail: `${median(large).toFixed(0)} ms of CPU against ${median(small).toFixed(0)} ms`,
    });
  }
  return figures;
}
