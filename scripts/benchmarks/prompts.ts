// How many characters Troupe adds to a model's prompt.
//
// A briefing is the message and the added system text together.
import type { Figure } from "./figure.ts";
import { configOf, CREW, inScratchFolder, Rig, type Wake } from "./rig.ts";

const SENTENCE = "Check the prices of every page against the list, and say which ones differ. ";
const [ROLE, GOAL, TASK] = [SENTENCE.trim(), "Mend the shop", "Mend the prices"];

export async function measurePrompts(): Promise<Figure[]> {
  const sizes = { unit: " characters" };
  const [tools, count] = await inScratchFolder(toolDefinitions);
  const [usual, largest] = [await briefing(3, false), await briefing(64, true)];
  return [
    {
      measure: "Tool definitions",
      value: tools,
      ...sizes,
      target: { atMost: 7000 },
      detail: `all ${count} tools as JSON, each in its longest wording`,
    },
    {
      measure: "A worker's briefing beyond its role, goal and task, at most",
      value: largest,
      ...sizes,
      target: { atMost: 3000 },
      detail: `64 members, long events and learnings; ${usual.toLocaleString("en")} in a new team of 3`,
    },
    {
      measure: "An orchestrator's briefing to plan, likewise",
      value: await plan(64),
      ...sizes,
      target: { atMost: 3000 },
      detail: `64 members, all listed; ${(await plan(8)).toLocaleString("en")} with 8`,
    },
  ];
}

async function toolDefinitions(folder: string): Promise<[number, number]> {
  const config = configOf({ teams: { crew: CREW }, handoff: {} });
  const rig = await Rig.open(folder, config);
  await rig.start({});
  const { agent, session } = await rig.wakeOf("lead");
  await rig.close();
  const inChat = { agent: "main", channel: "telegram", conversation: "-42" };
  const longest = new Map<string, number>();
  for (const tool of [...config.toolsFor({ agent, session }), ...config.toolsFor(inChat)]) {
    longest.set(tool.name, Math.max(longest.get(tool.name) ?? 0, JSON.stringify(tool).length));
  }
  return [[...longest.values()].reduce((sum, size) => sum + size), longest.size];
}

/** Opens an engine with a team of this size, in which each member has a long role and two skills. */
function withTeam<T>(size: number, settings: object, work: (rig: Rig) => Promise<T>): Promise<T> {
  const member = (index: number): object => ({ role: ROLE, skills: [`skill-${index}`, "prices"] });
  const members = Object.fromEntries(
    Array.from({ length: size }, (_, index) => [`member-${index}`, member(index)]),
  );
  const config = configOf({ teams: { crew: { description: "Checks", members, ...settings } } });
  return inScratchFolder(async (folder) => {
    const rig = await Rig.open(folder, config);
    return work(rig).finally(() => rig.close());
  });
}

/** The message and the system prompt of a wake, without the texts that the user or a model gave. */
function ownChars({ message, system }: Wake): number {
  const own = (text: string): string =>
    [`## Your role\n${ROLE}`, GOAL, TASK].reduce((rest, given) => rest.replace(given, ""), text);
  return own(message).length + own(system).length;
}

function plan(size: number): Promise<number> {
  return withTeam(size, { coordination: "orchestrator", orchestrator: "member-0" }, async (rig) => {
    await rig.start({ goal: GOAL });
    return ownChars(await rig.wakeOf("member-0"));
  });
}

function briefing(size: number, hasPast: boolean): Promise<number> {
  return withTeam(size, { coordination: "peer" }, async (rig) => {
    const count = hasPast ? 6 : 1;
    const tasks = Array.from({ length: count }, () => ({ description: TASK, assign_to: "member-0" }));
    await rig.start({ goal: GOAL, tasks });
    for (let done = 1; done < count; done++) await leavePast(rig, await rig.wakeOf("member-0"));
    return ownChars(await rig.wakeOf("member-0"));
  });
}

async function leavePast(rig: Rig, wake: Wake): Promise<void> {
  const text = SENTENCE.repeat(10);
  await rig.tool(wake, "team_task", { action: "update", task_id: wake.task ?? "", learning: text });
  await rig.tool(wake, "team_task", {
    action: "create",
    description: "Publish",
    required_skills: ["skill-1"],
  });
  const other = await rig.wakeOf("member-1");
  await rig.tool(other, "team_send", { topic: "prices", message: text });
  for (const turn of [other, wake]) {
    await rig.tool(turn, "team_task", {
      action: "update",
      task_id: turn.task ?? "",
      status: "COMPLETED",
      result: "Done",
    });
    await rig.endTurn(turn);
  }
}
