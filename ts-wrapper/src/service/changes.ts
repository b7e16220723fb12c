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
