// Arranges one member's turns for the timeline.
import type { TurnRecord } from "../../native/generated.ts";

/** One turn, or several that are too short to tell apart. */
export interface Bar {
  start: number;
  end: number;
  turns: [TurnRecord, ...TurnRecord[]];
}

const MOST_LANES = 8;

/** Turns that overlap get lanes of their own. A bar under `grain` ms takes in those that follow it closely. */
export function lanesOf(turns: TurnRecord[], now: number, grain: number): Bar[][] {
  const lanes: Bar[][] = [];
  const endOf = (lane: Bar[]): number => lane.at(-1)?.end ?? 0;
  for (const turn of turns) {
    const [start, end] = [turn.started_at, Math.max(turn.started_at, turn.ended_at ?? now)];
    if (lanes.length < MOST_LANES && lanes.every((lane) => endOf(lane) > start)) lanes.push([]);
    const lane =
      lanes.find((lane) => endOf(lane) <= start) ??
      lanes.reduce((one, other) => (endOf(other) < endOf(one) ? other : one));
    const last = lane.at(-1);
    if (last && (start < last.end || start < last.start + grain)) {
      last.turns.push(turn);
      last.end = Math.max(last.end, end);
    } else lane.push({ start, end, turns: [turn] });
  }
  return lanes;
}

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const STEPS = [
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 6, 12].map((hours) => hours * HOUR),
];
const MOST_TICKS = 5;

/** Round times from 0 up to `span`. */
export function ticksOf(span: number): number[] {
  const least = span / MOST_TICKS;
  const step = STEPS.find((step) => step >= least) ?? Math.ceil(least / (24 * HOUR)) * 24 * HOUR;
  return Array.from({ length: Math.ceil(span / step) }, (_, index) => index * step);
}
