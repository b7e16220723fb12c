// Tells whoever shows the engine's state when to look again.
import { processWide } from "../base/shared.ts";

const changes = processWide("changes", () => ({ revision: 0, waiting: new Set<() => void>() }));

/** Differs from an earlier one if a view may have changed since. */
export function revision(): number {
  return changes.revision;
}

export function noteChange(): void {
  changes.revision++;
  for (const listener of changes.waiting) {
    changes.waiting.delete(listener);
    listener();
  }
}

/** Calls `listener` once, unless the returned function is called first. */
export function onNextChange(listener: () => void): () => void {
  changes.waiting.add(listener);
  return () => changes.waiting.delete(listener);
}

export interface News {
  revision: number;
  now: number;
}

/** Shorter than the time after which a proxy, a browser or the host gives up on a request. */
const LONGEST_WAIT_MS = 20_000;

/**
 * Calls `listener` once the revision is not `seen`, or after a while, unless the returned function is called
 * first. It returns at once: a handler that is still at work would hold up the host's reloads and its exit.
 */
export function onNews(seen: unknown, listener: (news: News) => void): () => void {
  const timer = setTimeout(answer, seen === revision() ? LONGEST_WAIT_MS : 0).unref();
  const stopListening = onNextChange(answer);
  function withdraw(): void {
    clearTimeout(timer);
    stopListening();
  }
  function answer(): void {
    withdraw();
    listener({ revision: revision(), now: Date.now() });
  }
  return withdraw;
}
