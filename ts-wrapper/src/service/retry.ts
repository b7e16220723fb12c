// Waits for a disk that is full or failing.
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../native/errors.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5_000;

/** Whether the error is one that may pass. */
export function isDiskFault(error: unknown): boolean {
  return hasCode(error, "disk");
}

/** Whether the request itself sets the error off, so that it would fail again on any disk. */
export function isBadRequest(error: unknown): boolean {
  return hasCode(error, "invalid", "limit", "internal");
}

/** The pause after this many failures in a row. `signal` cuts it short. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const pause = Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS);
  await sleep(pause, undefined, { signal }).catch(() => {});
}
