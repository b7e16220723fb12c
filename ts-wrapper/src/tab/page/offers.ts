// What a person may do to a run or a task unasked. The engine has the last word, and says why it refuses.
import type { RunView, TaskView } from "../../native/generated.ts";
import type { Offer } from "./steering.tsx";

const ADVICE = { text: { name: "advice", isRequired: false }, prompt: "Advice (optional)" };

export function resuming({ id }: RunView): Omit<Offer, "opener" | "effect"> {
  return { label: "Resume the run", words: ["resume", id], tone: "primary", ...ADVICE };
}

export function offersForRun(run: RunView): Offer[] {
  const { id, status, needs, resumed_as } = run;
  if (status === "COMPLETED" || resumed_as) return [];
  if (status !== "WORKING")
    return [
      {
        ...resuming(run),
        opener: "Resume",
        effect: "A new run goes on from here, and keeps the finished work.",
      },
    ];
  const tell: Offer = {
    opener: "Tell",
    effect: "Adds to what the run is to do.",
    label: "Tell the team",
    words: ["tell", id],
    text: { name: "message", isRequired: true },
    prompt: "Your message",
    tone: "primary",
  };
  const pause: Offer = {
    opener: "Pause",
    effect: "No new turn starts until you resume the run.",
    label: "Pause the run",
    words: ["pause", id],
    tone: "primary",
  };
  const stop: Offer = {
    opener: "Stop",
    effect: "Ends the run, and cancels its unfinished tasks.",
    label: "Stop the run",
    words: ["stop", id],
    tone: "danger",
  };
  return needs.some(({ type }) => type === "resume") ? [tell, stop] : [tell, pause, stop];
}

export function offersForTask({ id, status, skipped }: TaskView, run: RunView): Offer[] {
  if (run.resumed_as) return [];
  const where = run.status === "WORKING" ? "" : " This run has ended, so a new one takes it up.";
  const redo: Offer = {
    opener: "Redo",
    effect: `The task is done again, and so is the work that builds on it.${where}`,
    label: "Redo the task",
    words: ["redo", id],
    tone: "primary",
    ...ADVICE,
  };
  const skip: Offer = {
    opener: "Skip",
    effect: `The run goes on without this task, and its result says so.${where}`,
    label: "Skip the task",
    words: ["skip", id],
    tone: "danger",
  };
  const hasBegun = status !== "BLOCKED" && status !== "PENDING";
  return [...(hasBegun ? [redo] : []), ...(status === "COMPLETED" || skipped ? [] : [skip])];
}
