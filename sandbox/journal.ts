import { EventEmitter } from "node:events";

export interface WaitOptions {
  /** Ignore entries before this index. Take `log.length` before acting, to see only what follows. */
  since?: number;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Generous, because an agent's first turn can take most of a minute on a busy machine. */
export const PATIENCE_MS = 180_000;

/** An in-memory log that can be waited on, so that nothing has to sleep and poll. */
export class Journal<T> {
  readonly entries: T[] = [];
  readonly #name: string;
  readonly #describe: (entry: T) => string;
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(name: string, describe: (entry: T) => string) {
    this.#name = name;
    this.#describe = describe;
  }

  add(entry: T): void {
    this.entries.push(entry);
    this.#changes.emit("add", entry);
    this.changed();
  }

  /** Has the waiters look again, after an entry was updated in place. */
  changed(): void {
    this.#changes.emit("change");
  }

  /** Calls `listener` for each new entry, until the returned function is called. */
  watch(listener: (entry: T) => void): () => void {
    this.#changes.on("add", listener);
    return () => this.#changes.off("add", listener);
  }

  tail(count = 40): string {
    return this.entries.slice(-count).map(this.#describe).join("\n");
  }

  /** The first entry that matches, past or future. */
  async waitFor(matches: (entry: T) => unknown, options: WaitOptions = {}): Promise<T> {
    const { since = 0, timeoutMs = PATIENCE_MS, signal } = options;
    const deadline = Date.now() + timeoutMs;
    for (;;) {
      const found = this.entries.find((entry, index) => index >= since && matches(entry));
      if (found !== undefined) return found;
      if (signal?.aborted || Date.now() >= deadline) {
        const why = signal?.aborted ? String(signal.reason) : `Waited ${timeoutMs} ms`;
        throw new Error(`${why}; no match for ${String(matches)} in ${this.#name}:\n${this.tail()}`);
      }
      await this.#nextChange(deadline - Date.now(), signal);
    }
  }

  #nextChange(timeoutMs: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#changes.off("change", wake);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, timeoutMs);
      this.#changes.on("change", wake);
      signal?.addEventListener("abort", wake);
    });
  }
}
