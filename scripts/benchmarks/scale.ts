// Whether a tool call costs more in a run of 10,000 tasks, with 100,000 in history, than in one of 100.
//
// Ending or canceling a run is left out: it touches each of its tasks.
import { join } from "node:path";
import { median, type Figure } from "./figure.ts";
import { configOf, CREW, inScratchFolder, REQUESTER, Rig, task, tasks, timed } from "./rig.ts";
import type { Args, Wake } from "./rig.ts";

/** Each sample of a write uses up or adds a task, and the small run must stay small. */
const WRITE_SAMPLES = 80;
const READ_SAMPLES = 400;

/** A run under way, with each member in a turn. All but one of its tasks are `web`'s. */
interface Scene {
  rig: Rig;
  run: string;
  /** A run in the history, and one of its tasks. */
  oldRun: string;
  oldTask: string;
  lead: Wake;
  web: Wake;
  api: Wake;
  /** The tasks that the samples create, and later cancel. */
  added: string[];
  /** A time after every entry in the log. */
  future: string;
}

/** Makes a call, and gives the time that it took. */
type Sample = (scene: Scene, index: number) => Promise<number>;

function call(
  who: "lead" | "web" | "api",
  tool: string,
  args: (scene: Scene, index: number) => Args,
): Sample {
  return (scene, index) => timed(() => scene.rig.tool(scene[who], tool, args(scene, index)));
}

const query = (args: (scene: Scene) => Args): Sample =>
  call("api", "team_task", (scene) => ({ action: "query", ...args(scene) }));
const activity = (args: (scene: Scene) => Args): Sample =>
  call("api", "team_inbox", (scene) => ({ source: "activity", ...args(scene) }));
const memory = (action: string, args: Args = {}): Sample =>
  call("api", "team_memory", (_, index) => ({ action, key: `page-${index % WRITE_SAMPLES}`, ...args }));

const WRITES: Record<string, Sample> = {
  "team_task create": (scene, index) =>
    timed(async () => {
      const created = await scene.rig.tool(scene.lead, "team_task", {
        action: "create",
        ...task(index, "web"),
      });
      scene.added.push(created.task_id as string);
    }),
  "team_task update, a note": call("web", "team_task", ({ web }, index) => ({
    action: "update",
    task_id: web.task ?? "",
    message: `Step ${index} is done.`,
  })),
  "team_task update, reassigning": call("lead", "team_task", ({ added }, index) => ({
    action: "update",
    task_id: added[index] ?? "",
    assign_to: "api",
  })),
  "team_task update, canceling": call("lead", "team_task", ({ added }, index) => ({
    action: "update",
    task_id: added[index] ?? "",
    status: "CANCELED",
  })),
  "team_task update, completing, and the next wake": async (scene, index) => {
    const { rig, web } = scene;
    const time = await timed(() => rig.completePage(web, index));
    scene.web = await rig.wakeOf("web");
    return time;
  },
  "team_memory set": memory("set", { value: "Live" }),
  "team_memory set, a document": memory("set", { store: "docs", value: "A line.\n".repeat(200) }),
  "team_send to a member": call("web", "team_send", () => ({ to: "api", message: "Which port?" })),
  "team_send on a topic": call("web", "team_send", () => ({ topic: "builds", message: "Green" })),
  "team_inbox, a message": call("api", "team_inbox", () => ({ limit: 1 })),
  "team_member spawn and destroy": ({ rig, lead }) =>
    timed(async () => {
      await rig.tool(lead, "team_member", { action: "spawn_agent", name: "aide", system_prompt: "Helps" });
      await rig.tool(lead, "team_member", { action: "destroy_agent", name: "aide" });
    }),
  "team_run start and cancel, of another run": ({ rig }) =>
    timed(async () => rig.tool(REQUESTER, "team_run", { action: "cancel", run_id: await rig.start({}) })),
};

const READS: Record<string, Sample> = {
  "team_run status": call("lead", "team_run", () => ({ action: "status" })),
  "team_run status, of an ended run": call("lead", "team_run", ({ oldRun }) => ({
    action: "status",
    run_id: oldRun,
  })),
  "team_run complete, refused": ({ rig, lead: { agent, session } }) =>
    timed(async () => {
      const args = { action: "complete", result: "Done" };
      const reply = await rig.engine.call({
        type: "tool",
        origin: { agent, session },
        tool: "team_run",
        args,
      });
      if (!reply.error?.includes("have not ended")) throw new Error("The run should have stayed open.");
    }),
  "team_task query, one task": query(({ web }) => ({ task_id: web.task ?? "" })),
  "team_task query, a page": query(() => ({})),
  "team_task query, by status": query(() => ({ filter_status: ["WORKING"] })),
  "team_task query, mine": query(() => ({ filter: "mine", limit: 10 })),
  "team_task query, available": query(() => ({ filter: "available" })),
  "team_task query, mine by status": query(() => ({ filter: "mine", filter_status: ["PENDING", "WORKING"] })),
  "team_task query, a task in history": query(({ oldTask }) => ({ task_id: oldTask })),
  "team_task query, an ended run by status": query(({ oldRun }) => ({
    run_id: oldRun,
    filter_status: ["FAILED"],
  })),
  "team_memory get": memory("get"),
  "team_memory get, a document": memory("get", { store: "docs" }),
  "team_memory list": memory("list"),
  "team_member list": call("lead", "team_member", () => ({ action: "list_team" })),
  "team_inbox, events": call("api", "team_inbox", () => ({ topic: "builds" })),
  "team_inbox, activity": activity(() => ({})),
  "team_inbox, activity of a type": activity(() => ({ filter_type: "task_failed" })),
  "team_inbox, activity of a member": activity(() => ({ filter_agent: "nobody" })),
  "team_inbox, activity since a time": activity(({ future }) => ({ since: future })),
  "team_handoff status": ({ rig }) => timed(() => rig.tool(IN_CHAT, "team_handoff", { action: "status" })),
};

const IN_CHAT = { ...REQUESTER, channel: "telegram", account: "default", conversation: "-42" };

async function setScene(folder: string, size: number, oldRuns: number): Promise<Scene> {
  const rig = await Rig.open(folder, configOf({ teams: { crew: CREW }, handoff: {} }));
  const oldRun = await rig.addHistory(oldRuns, size);
  const run = await rig.start({});
  const lead = await rig.wakeOf("lead");
  const room = Math.min(size, 10_000 - WRITE_SAMPLES);
  await rig.tool(lead, "team_task", { action: "create", tasks: [...tasks(room - 1, "web"), task(0, "api")] });
  const [web, api] = [await rig.wakeOf("web"), await rig.wakeOf("api")];
  const future = new Date(Date.now() + 3_600_000).toISOString();
  return { rig, run, oldRun, oldTask: "t0050", lead, web, api, added: [], future };
}

export function measureScale(): Promise<Figure[]> {
  return inScratchFolder(async (folder) => {
    const small = await setScene(join(folder, "small"), 100, 1);
    const large = await setScene(join(folder, "large"), 10_000, 10);
    // Until SQLite's log has been through its first checkpoint, each commit also has to grow the file.
    for (let index = 0; index < 1000; index++)
      for (const scene of [small, large]) await memory("set", { value: "New" })(scene, index);

    const results: { name: string; few: number; many: number }[] = [];
    for (const [name, sample] of Object.entries({ ...WRITES, ...READS })) {
      const [few, many]: [number[], number[]] = [[], []];
      for (let index = 0; index < (name in WRITES ? WRITE_SAMPLES : READ_SAMPLES); index++) {
        const pair = [[small, few] as const, [large, many] as const];
        for (const [scene, times] of index % 2 ? pair : pair.reverse())
          times.push(await sample(scene, index));
      }
      results.push({ name, few: median(few), many: median(many) });
    }
    await Promise.all([small.rig.close(), large.rig.close()]);
    return summarize(results);
  });
}

/** The worst call, every other that misses, and the middle one. */
function summarize(results: { name: string; few: number; many: number }[]): Figure[] {
  const target = { atMost: 1.3 };
  const figures = results
    .map(({ name, few, many }) => ({
      measure: `Among 10,000 tasks, against 100: ${name}`,
      value: many / few,
      unit: "×",
      target,
      detail: `${many.toFixed(0)} µs against ${few.toFixed(0)} µs`,
    }))
    .sort((a, b) => b.value - a.value);
  const value = median(figures.map((figure) => figure.value));
  const measure = `Among 10,000 tasks, against 100: the median of ${figures.length} kinds of call`;
  const worst = figures.filter((figure, rank) => rank === 0 || figure.value > target.atMost);
  return [{ measure, value, unit: "×", target, detail: "" }, ...worst];
}
