// How each state looks. Every one has a sign and a word as well as a colour.
import type {
  DelayKind,
  HandoffStatus,
  RunView,
  TaskStatus,
  TaskView,
  TurnEnd,
} from "../../native/generated.ts";
import { shownCounts } from "../../native/given-up.ts";
import type { ScheduleState } from "../../native/schedule-state.ts";

export type Tone = "ok" | "busy" | "attention" | "review" | "danger" | "idle";

export interface Look {
  word: string;
  tone: Tone;
  /** A path on a 16 by 16 grid. */
  sign: string;
}

const RING = "M8 2.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 1 0 0-11";
const CLOCK = `${RING}M8 5.5V8l1.7 1.2`;

/** In the order of the legend and of a progress bar. */
export const TASK_LOOKS: Record<TaskStatus, Look> = {
  COMPLETED: { word: "Completed", tone: "ok", sign: "M3 8.5l3.5 3.5L13 4.5" },
  FAILED: { word: "Failed", tone: "danger", sign: "M4 4l8 8M12 4l-8 8" },
  IN_REVIEW: { word: "In review", tone: "review", sign: "M7 3a4 4 0 1 0 0 8a4 4 0 1 0 0-8M10 10l3.5 3.5" },
  REVISION_REQUESTED: { word: "Sent back", tone: "review", sign: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H6" },
  INPUT_REQUIRED: {
    word: "Has a question",
    tone: "attention",
    sign: "M5 5.5a3 3 0 1 1 4.5 2.6C8.5 8.7 8 9 8 10.2M8 13.4v.1",
  },
  WORKING: { word: "Working", tone: "busy", sign: "M5 3v10l8-5z" },
  PENDING: { word: "Ready", tone: "idle", sign: RING },
  BLOCKED: { word: "Blocked", tone: "idle", sign: "M5.5 3.5v9M10.5 3.5v9" },
  CANCELED: { word: "Canceled", tone: "idle", sign: `${RING}M4.2 11.8l7.6-7.6` },
};

const SKIPPED: Look = { word: "Skipped", tone: "idle", sign: "M3 4l4 4-4 4M9 4l4 4-4 4" };

export function lookOf({ status, part, skipped }: TaskView): Look {
  return skipped || (part?.type === "skipped" && status === "COMPLETED") ? SKIPPED : TASK_LOOKS[status];
}

/** The looks that some tasks have, each with those tasks. */
export function byLook(tasks: TaskView[]): [Look, TaskView[]][] {
  const order = [...Object.values(TASK_LOOKS), SKIPPED];
  return [...Map.groupBy(tasks, lookOf)].sort(([one], [other]) => order.indexOf(one) - order.indexOf(other));
}

/** Worst first. */
const TURN_LOOKS: [TurnEnd | null, Look][] = [
  [null, { ...TASK_LOOKS.WORKING, word: "Under way" }],
  ["error", TASK_LOOKS.FAILED],
  ["aborted", { ...TASK_LOOKS.CANCELED, word: "Stopped" }],
  ["ok", { ...TASK_LOOKS.COMPLETED, word: "Ended" }],
];

/** Several turns take the worst look that any of them has. */
export function turnLook(turns: { end: TurnEnd | null }[]): Look {
  return TURN_LOOKS.find(([how]) => turns.some(({ end }) => end === how))?.[1] ?? TASK_LOOKS.WORKING;
}

export const HANDOFF_LOOKS: Record<HandoffStatus, Look> = {
  working: TASK_LOOKS.WORKING,
  asking: TASK_LOOKS.INPUT_REQUIRED,
  handed_on: { word: "Handed on", tone: "idle", sign: "M3 8h10M9 4l4 4-4 4" },
  finished: { ...TASK_LOOKS.COMPLETED, word: "Finished" },
  failed: TASK_LOOKS.FAILED,
};

export const SCHEDULE_LOOKS: Record<ScheduleState, Look> = {
  active: { word: "Active", tone: "ok", sign: CLOCK },
  working: TASK_LOOKS.WORKING,
  paused: { ...TASK_LOOKS.BLOCKED, word: "Paused", tone: "attention" },
  disabled: { ...TASK_LOOKS.FAILED, word: "Disabled" },
  "not loaded": { ...TASK_LOOKS.PENDING, word: "Not loaded" },
};

export const DELAY_LOOKS: Record<DelayKind, Look> = {
  queued: { word: "Queued", tone: "idle", sign: CLOCK },
  limit: { word: "Rate limit", tone: "attention", sign: CLOCK },
  down: { word: "Provider down", tone: "attention", sign: CLOCK },
  no_credit: { word: "No credit", tone: "danger", sign: CLOCK },
  bad_key: { word: "Bad key", tone: "danger", sign: CLOCK },
};

export const NEEDS_YOU: Look = { ...TASK_LOOKS.INPUT_REQUIRED, word: "Needs you" };

export function runLook({ needs, delay_kind, status }: RunView): Look {
  const isOnlyPaused = needs.every((need) => need.type === "resume" && need.cause === "person");
  if (needs.length > 0) return isOnlyPaused ? SCHEDULE_LOOKS.paused : NEEDS_YOU;
  return delay_kind ? DELAY_LOOKS[delay_kind] : TASK_LOOKS[status];
}

/** The statuses that a run's tasks have, each with its count. */
export function tally(run: RunView): [TaskStatus, number][] {
  const statuses = Object.keys(TASK_LOOKS) as TaskStatus[];
  const counts = shownCounts(run);
  return statuses.flatMap((status) => (counts[status] ? [[status, counts[status]]] : []));
}
