// How many characters Troupe adds to a model's prompt.
import type { Figure } from "./figure.ts";
import { configOf, CREW, inScratchFolder, Rig, type Wake } from "./rig.ts";

const SENTENCE = "Check the prices of every page against the list, and say which ones differ. ";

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

/** The message and the system prompt of a worker's wake, without the texts that the user or a model gave. */
function briefing(size: number, hasPast: boolean): Promise<number> {
  const role = SENTENCE.trim();
  const members = Object.fromEntries(
    Array.from({ length: size }, (_, index) => [
      `member-${index}`,
      { role, skills: [`skill-${index}`, "prices"] },
    ]),
  );
  const config = configOf({ teams: { crew: { description: "Checks", coordination: "peer", members } } });
  return inScratchFolder(async (folder) => {
    const rig = await Rig.open(folder, config);
    const [goal, description] = ["Mend the shop", "Mend the prices"];
    const count = hasPast ? 6 : 1;
    await rig.start({
      goal,
      tasks: Array.from({ length: count }, () => ({ description, assign_to: "member-0" })),
    });
    for (let done = 1; done < count; done++) await leavePast(rig, await rig.wakeOf("member-0"));
    const { message, system } = await rig.wakeOf("member-0");
    await rig.close();
    const own = (text: string): string =>
      [`## Your role\n${role}`, goal, description].reduce((rest, given) => rest.replace(given, ""), text);
    return own(message).length + own(system).length;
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
    await rig.tool(turn, "team_task", { action: "update", task_id: turn.task ?? "", status: "COMPLETED" });
    await rig.endTurn(turn);
  }
}
