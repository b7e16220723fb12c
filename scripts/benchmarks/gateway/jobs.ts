// What two whole jobs send to a model. The gateway tests hold the same jobs to the same targets.
import assert from "node:assert/strict";
import type { ModelCall, ModelRequest, Step } from "../../../sandbox/model.ts";
import type { Figure } from "../figure.ts";
import type { Rig } from "./rig.ts";

export const GOAL = "Write a short article on why bees matter to farmers.";
const ANSWER_CHARS = 1000;
export const ROLES = {
  planner: "You outline articles for a farming magazine.",
  writer: "You write a draft from the outline.",
  editor: "You review the draft and list corrections.",
  finisher: "You apply the corrections and give the final text.",
};
const STAGES = Object.keys(ROLES).map((role, index) => ({
  role,
  name: ["outline", "draft", "review", "polish"][index],
}));
const PLAN = [
  { name: "facts", description: "Collect the facts", assign_to: "planner" },
  { name: "draft", description: "Write the draft", assign_to: "writer", depends_on: ["facts"] },
  { name: "sidebar", description: "Write a sidebar", assign_to: "planner", depends_on: ["facts"] },
  { description: "Join the draft and the sidebar", assign_to: "writer", depends_on: ["draft", "sidebar"] },
];

export const JOB_TEAMS = {
  stages: {
    description: "Writes in four stages",
    coordination: "peer",
    members: Object.fromEntries(Object.entries(ROLES).map(([name, role]) => [name, { role, tools: "none" }])),
    workflow: { template: { stages: STAGES } },
  },
  planned: {
    description: "Writes to a plan",
    coordination: "orchestrator",
    orchestrator: "lead",
    members: {
      lead: { role: "You plan an article and sum it up." },
      planner: { role: ROLES.planner },
      writer: { role: ROLES.writer },
    },
  },
};

export const TARGETS = {
  stages: { requests: 4, characters: 7477 },
  planned: { requests: 7, characters: 215_000 },
};

/** Each is another text, so that nothing is saved by their being alike. */
let answers = 0;
export const answer = (): string =>
  `Answer ${++answers}. `.padEnd(ANSWER_CHARS - 1, "Bees carry pollen. ") + ".";

/** Undefined for a request from any other team. */
export function playJob({ system, prompt, step }: ModelRequest, marksPlanFinal: boolean): Step | undefined {
  if (Object.values(ROLES).includes(system)) return { say: answer() };
  if (!system.includes(" in team planned, ")) return undefined;
  if (step > 0) return { say: "Done." };
  if (prompt.includes("Plan the work."))
    return {
      call: "team_task",
      args: { action: "create", tasks: PLAN, ...(marksPlanFinal && { final: true }) },
    };
  const task_id = /## Task (t\d+)/.exec(system)?.[1];
  return task_id
    ? {
        call: "team_task",
        args: { action: "update", task_id, status: "COMPLETED", result: `Finished the work of ${task_id}.` },
      }
    : { call: "team_run", args: { action: "complete", result: "The article is written." } };
}

export function charactersOf(calls: ModelCall[]): number {
  return calls.reduce((sum, { characters }) => sum + characters, 0);
}

/** `markPlanFinal` sets how the rig's model plays the orchestrator. */
export async function measureJobs(rig: Rig, markPlanFinal: (isFinal: boolean) => void): Promise<Figure[]> {
  const stages = await callsOf(rig, "stages");
  markPlanFinal(false);
  const open = await callsOf(rig, "planned");
  markPlanFinal(true);
  const final = await callsOf(rig, "planned");
  return [
    ...figures('Four stages with `tools: "none"`', stages, TARGETS.stages),
    ...figures("A plan, four tasks and a summing-up", open, TARGETS.planned),
    ...figures("The same, with the plan marked as final", final, { ...TARGETS.planned, requests: 6 }),
  ];
}

async function callsOf(rig: Rig, team: string): Promise<ModelCall[]> {
  const since = rig.model.log.length;
  const run = (await rig.operate("troupe.run", { team, goal: GOAL })).run_id as string;
  assert.equal((await rig.drained(run)).status, "COMPLETED");
  return rig.model.log.slice(since);
}

function figures(
  job: string,
  calls: ModelCall[],
  target: { requests: number; characters: number },
): Figure[] {
  const each = calls.map(({ characters }) => characters.toLocaleString("en")).join(" + ");
  return [
    {
      measure: `${job}: requests`,
      value: calls.length,
      unit: "",
      target: { atMost: target.requests },
      detail: "",
    },
    {
      measure: `${job}: characters`,
      value: charactersOf(calls),
      unit: "",
      target: { atMost: target.characters },
      detail: each,
    },
  ];
}
