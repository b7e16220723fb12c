// The scripted model. The requester does as it is told, and each test says how the members behave.
const MEMBER = /You are (\S+) in team (\S+), run (\w+)\./;
const ORDER = /Have team (\S+)(?: in (\S+))? do: ([^\n]+)/;
const SUMMARY = ["Decisions", "Open TODOs", "Constraints/Rules", "Pending user asks", "Exact identifiers"]
  .map((heading) => `## ${heading}\nNone.`)
  .join("\n\n");

const behaviours = new Map();
const improvisations = new Map();
const roles = new Map();

export const order = (team, goal, project) =>
  `Have team ${team}${project ? ` in ${project}` : ""} do: ${goal}`;
export const isSummary = (call) => call.tools.length === 0 && !roles.has(call.system);
export const toolNames = (call) => call.tools.map(({ name }) => name);
export const stageOf = ({ prompt }) => /## Your task: \w+(?:, stage |\n\[)(\w+)/.exec(prompt)?.[1];

/** Who a model call is from. Empty for a requester. */
export function seat({ system }) {
  const [, member, team, run] = MEMBER.exec(system) ?? [];
  return { member, team, run, task: /## Task (t\d+)/.exec(system)?.[1] };
}

/** `behave` gets each call with its seat. Where it returns nothing, the member ends its turn. */
export function play(team, behave) {
  behaviours.set(team, behave);
}

/** Plays a member with no tools, whose whole system prompt is its role. */
export function playRole(role, behave) {
  roles.set(role, behave);
}

/** Has `behave` play the requester on prompts that match. Gives a function that ends this. */
export function improvise(prompt, behave) {
  improvisations.set(prompt, behave);
  return () => improvisations.delete(prompt);
}

export async function script(call) {
  if (isSummary(call)) return { say: SUMMARY };
  if (roles.has(call.system)) return roles.get(call.system)(call);
  const who = seat(call);
  if (who.team) return (await behaviours.get(who.team)?.({ ...call, ...who })) ?? { say: "Over." };
  for (const [prompt, behave] of improvisations) if (prompt.test(call.prompt)) return behave(call);
  const [, team, project, goal] = ORDER.exec(call.prompt) ?? [];
  if (!team) return { say: "pong" };
  if (call.step === 0) return { call: "team_run", args: { action: "start", team, goal, project } };
  const { error, run_id } = JSON.parse(call.toolResults[0]);
  return { say: error ? `Refused: ${error}` : `Started ${run_id}.` };
}

export const update = ({ task }, status, rest) => ({
  call: "team_task",
  args: { action: "update", task_id: task, status, ...rest },
});

/** Completes the task in a turn's first step. */
export const finish = (turn, result) => (turn.step === 0 ? update(turn, "COMPLETED", { result }) : undefined);

/** A model that never answers. */
export const hang = () => new Promise(() => {});
