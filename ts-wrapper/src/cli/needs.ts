// What a run waits for a person to do: how it is shown, and how it is asked on a terminal.
import type { Need, RunView, TaskView } from "../generated.ts";
import type { StateFolder } from "../state-folder.ts";
import { prompt } from "./terminal.ts";
import { oneLine, quoted } from "./text.ts";
import { clip } from "./width.ts";
import { shellWord, TROUPE } from "./wording.ts";

export type TaskNeed = Extract<Need, { task: string }>;

const TITLE_COLUMNS = 60;

/** The question or the work, in full. */
export function describeNeed(folder: StateFolder, run: RunView, need: Need): string {
  if (need.type === "start") return `${run.id} waits for ${oneLine(need.member)}, who is stopped.`;
  const task = folder.view({ of: "task", task: need.task });
  const about = `${task.id} (${clip(oneLine(task.description), TITLE_COLUMNS)})`;
  return need.type === "answer"
    ? `${oneLine(task.assignee)} has a question about ${about}:\n${quoted(task.message ?? "")}`
    : `${about} by ${oneLine(task.assignee)} needs your approval:\n${quoted(handedIn(task))}`;
}

function handedIn({ result, message, deliverables }: TaskView): string {
  const items = deliverables.map(({ kind, location }) => `Deliverable (${kind}): ${location}`);
  return [result ?? message ?? "(no result given)", ...items].join("\n");
}

/** The commands that meet it. */
export function remedy(run: RunView, need: Need): string {
  const team = `${TROUPE} team`;
  switch (need.type) {
    case "start":
      return `To go on: ${team} start ${shellWord(`${run.team}/${need.member}`)}`;
    case "answer":
      return `To answer: ${team} answer ${need.task} "<answer>"`;
    case "approval":
      return `To approve: ${team} approve ${need.task}\nTo reject: ${team} reject ${need.task} "<what to change>"`;
  }
}

/** Asks until there is an answer, and gives it in `/team`'s words. Rejects as `prompt` does. */
export async function askFor({ type, task }: TaskNeed, signal: AbortSignal): Promise<string> {
  const insist = async (question: string, fits = /./): Promise<string> => {
    for (;;) {
      const reply = await prompt(question, signal);
      if (fits.test(reply)) return reply;
    }
  };
  if (type === "answer") return `answer ${task} ${await insist(`Your answer for ${task}: `)}`;
  if (/^y/i.test(await insist(`Approve ${task}? [y/n] `, /^(y|yes|n|no)$/i))) return `approve ${task}`;
  return `reject ${task} ${await insist("What should change? ")}`;
}
