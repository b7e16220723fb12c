// One word for how a schedule stands, which the command line and the tab share.
import type { ScheduleView } from "./generated.ts";

export type ScheduleState = "disabled" | "paused" | "working" | "active" | "not loaded";

export function scheduleState({ disabled, paused, working, next }: ScheduleView): ScheduleState {
  if (disabled) return "disabled";
  if (paused) return "paused";
  if (working !== null) return "working";
  return next === null ? "not loaded" : "active";
}
