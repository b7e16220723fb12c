// Waits for a disk that is full or failing.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/util.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5_000;

/** Whether the runtime's error is one that may pass. Only its words cross from the addon. */
export function isDiskFault(error: unknown): boolean {
  return /^Troupe could not save its state.*Check that the disk has space/s.test(messageOf(error));
}

/** Whether the request itself sets the error off, so that it would fail again on any disk. */
export function isBadRequest(error: unknown): boolean {
  return /^(Troupe hit an internal error|The input cannot be read)/.test(messageOf(error));
}

/** The pause after this many failures in a row. `signal` cuts it short. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const pause = Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS);
  await sleep(pause, undefined, { signal }).catch(() => {});
}
