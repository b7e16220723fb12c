// Keeps a bot's message waiting until the engine releases it.
import { processWide } from "../base/shared.ts";
import { remember } from "../base/util.ts";

export type Release = "go" | "skip";

/** Past the engine's own cap, so that this only acts when the engine does not. */
const CAP_MARGIN_MS = 5_000;
/** Releases that nobody comes for, as after a restart, are forgotten beyond this many. */
const MAX_EARLY = 1_000;

export class Holds {
  readonly #waiting = new Map<string, Set<(release: Release) => void>>();
  /** An effect can overtake the verdict that it ends. */
  readonly #early = new Map<string, Release>();

  release(id: string, release: Release): void {
    const waiters = this.#waiting.get(id);
    if (waiters) return waiters.forEach((end) => end(release));
    remember(this.#early, id, release, MAX_EARLY);
  }

  /** With no release in time the answer is "go": a second reply is better than a lost message. */
  wait(id: string, capMs: number, signal?: AbortSignal): Promise<Release | "cancelled"> {
    const early = this.#early.get(id);
    this.#early.delete(id);
    if (signal?.aborted) return Promise.resolve("cancelled");
    if (early) return Promise.resolve(early);

    return new Promise((resolve) => {
      const waiters = this.#waiting.get(id) ?? new Set();
      const end = (outcome: Release | "cancelled"): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", cancel);
        waiters.delete(end);
        if (waiters.size === 0) this.#waiting.delete(id);
        resolve(outcome);
      };
      const cancel = (): void => end("cancelled");
      const timer = setTimeout(end, capMs + CAP_MARGIN_MS, "go");
      signal?.addEventListener("abort", cancel);
      this.#waiting.set(id, waiters.add(end));
    });
  }
}

export const holds = processWide("holds", () => new Holds());
