// What a run waits for a person to do: how it is shown, and how it is asked on a terminal.
import type { Need, PauseKind, RunView, TaskView } from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";
import { excerptOfDiff } from "./diff.ts";
import { prompt } from "./terminal.ts";
import { oneLine, quoted } from "./text.ts";
import { count, inTerminalWords, shellWord, tally, TROUPE, used } from "./wording.ts";

/** What can be settled with a reply on the terminal. */
export type Question = Extract<Need, { type: "answer" | "approval" | "resume" | "plan" | "result" }>;

export function isQuestion(need: Need): need is Question {
  return ["answer", "approval", "resume", "plan", "result"].includes(need.type);
}

/** What `resume` does for each kind of pause. */
const RESUMING: Record<PauseKind, string> = {
  allowance: "spend as much again",
  run_budget: "spend as much again",
  period_budget: "go past that budget",
  restarts: "try again",
  person: "go on",
};

/** What a run waits for by itself, if anything. */
export function describeDelay({ id, delay }: RunView): string | null {
  return delay ? `${id}: ${inTerminalWords(oneLine(delay))}` : null;
}

/** The question or the work, in full. Without `withDiff`, a diff is only pointed to. */
export function describeNeed(
  folder: StateFolder,
  run: RunView,
  need: Need,
  { withDiff = false } = {},
): string {
  if (need.type === "start") return `${run.id} waits for ${oneLine(need.member)}, who is stopped.`;
  if (need.type === "config") return `${run.id} stands still, because the config has an error.`;
  if (need.type === "git") return `${run.id} waits, because ${oneLine(need.cause).replace(/\.$/, "")}.`;
  if (need.type === "resume") {
    const [why] = run.waiting;
    if (need.cause !== "allowance") return `${run.id}: ${inTerminalWords(oneLine(why ?? "It is paused."))}`;
    const spent = `${count(used(run, "turns"), "turn")} and ${count(used(run, "tokens"), "token")}`;
    return `${run.id} has used ${spent}, with ${tally(run)} tasks done, and is paused.`;
  }
  if (need.type === "plan")
    return `The plan of ${run.id} needs your approval:\n${quoted(run.proposed ?? "")}`;
  if (need.type === "result") {
    const diff = run.branch ? `\nTo see its changes: ${TROUPE} diff ${run.id}` : "";
    return `The result of ${run.id} needs your approval:\n${quoted(run.proposed ?? "(no result given)")}${diff}`;
  }
  const task = folder.view({ of: "task", task: need.task });
  const about = `${task.id} (${oneLine(task.name)})`;
  const parts =
    need.type === "answer"
      ? [
          `${oneLine(task.assignee)} has a question about ${about}:\n${quoted(task.message ?? "")}`,
          ...labelled("The orchestrator said", task.comment),
        ]
      : [
          `${about} by ${oneLine(task.assignee)} needs your approval:\n${quoted(handedIn(task))}`,
          ...labelled("Said before handing in", task.said),
          ...labelled("Its note", task.result && task.message),
          ...labelled("The approver said", task.comment),
          ...changesOf(folder, task, withDiff),
        ];
  return parts.join("\n");
}

function labelled(label: string, text: string | null): string[] {
  return text ? [`${label}:\n${quoted(text)}`] : [];
}

function changesOf(folder: StateFolder, { id, files_changed }: TaskView, withDiff: boolean): string[] {
  if (files_changed === undefined) return [];
  if (files_changed === 0) return ["It changes no file."];
  const pointer = `It changes ${count(files_changed, "file")}. To see how: ${TROUPE} diff ${id}`;
  return [withDiff ? excerptOfDiff(folder, id) : pointer];
}

function handedIn({ result, message, deliverables }: TaskView): string {
  const items = deliverables.map(({ kind, location }) => `Deliverable (${kind}): ${location}`);
  return [result ?? message ?? "(no result given)", ...items].join("\n");
}

/** The commands that meet it, unless its description names them. */
export function remedy(run: RunView, need: Need): string[] {
  return need.type === "resume" && need.cause !== "allowance" ? [] : [commandsFor(run, need)];
}

function commandsFor(run: RunView, need: Need): string {
  const team = `${TROUPE} team`;
  switch (need.type) {
    case "start":
      return `To go on: ${team} start ${shellWord(`${run.team}/${need.member}`)}`;
    case "config":
      return `It goes on once that is fixed. To see the error: ${TROUPE} doctor`;
    case "git":
      return "It goes on by itself once that has changed.";
    case "resume":
      return `To let it spend as much again: ${team} resume ${run.id}\nTo end it: ${team} stop ${run.id}`;
    case "answer":
      return `To answer: ${team} answer ${need.task} "<answer>"`;
    case "approval":
    case "plan":
    case "result": {
      const id = need.type === "approval" ? need.task : run.id;
      return `To approve: ${team} approve ${id}\nTo reject: ${team} reject ${id} "<what to change>"`;
    }
  }
}

/** Asks until there is an answer, and gives it in `/team`'s words, or null to leave the run waiting. Rejects as `prompt` does. */
export async function askFor(run: string, need: Question, signal: AbortSignal): Promise<string | null> {
  const insist = async (question: string, fits = /./): Promise<string> => {
    for (;;) {
      const reply = await prompt(question, signal);
      if (fits.test(reply)) return reply;
    }
  };
  const agrees = async (question: string): Promise<boolean> =>
    /^y/i.test(await insist(`${question} [y/n] `, /^(y|yes|n|no)$/i));
  if (need.type === "resume") {
    const mayWait = need.cause === "period_budget" || need.cause === "person";
    const otherwise = mayWait ? "it waits" : "it is canceled";
    if (await agrees(`Let it ${RESUMING[need.cause]}? If not, ${otherwise}.`)) return `resume ${run}`;
    return mayWait ? null : `stop ${run}`;
  }
  if (need.type === "answer") return `answer ${need.task} ${await insist(`Your answer for ${need.task}: `)}`;
  const [id, what] = need.type === "approval" ? [need.task, need.task] : [run, `the ${need.type}`];
  if (await agrees(`Approve ${what}?`)) return `approve ${id}`;
  return `reject ${id} ${await insist("What should change? ")}`;
}
