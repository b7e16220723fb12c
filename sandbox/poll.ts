// For a state whose change leaves no event. Where there is one, wait on a Journal.
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { PATIENCE_MS } from "./journal.ts";

const PAUSE_MS = 300;

/** Asks until `isWanted` takes the answer, and gives it. If patience runs out, the error has the last one. */
export async function poll<T>(ask: () => T | Promise<T>, isWanted: (answer: T) => unknown): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const answer = await ask();
    if (isWanted(answer)) return answer;
    if (Date.now() >= deadline)
      throw new Error(
        `Waited ${PATIENCE_MS} ms for ${String(isWanted)}. The last answer:\n${inspect(answer)}`,
      );
    await sleep(PAUSE_MS);
  }
}
