// The page's data: fetches the views that are on show, and again when the gateway says that they may differ.
import type { Query, TasksView, TaskView } from "../../native/generated.ts";
import { shownTask } from "../../native/given-up.ts";
import type { Surroundings } from "./surroundings.ts";

/** Empty until it has come. */
export interface Answer<View> {
  view?: View;
  error?: string;
}

export type Connection = "connecting" | "live" | "lost";

interface Watch {
  query: Query;
  /** Whether it can no longer change. */
  final: boolean;
  show: (answer: Answer<unknown>) => void;
  /** The latest reply, so that one that has not changed is not drawn again. */
  text?: string;
  isRefused?: boolean;
  /** Counts the requests, since they may be answered out of order. */
  asked: number;
}

const LEAST_PAUSE_MS = 250;
/** The pause after a refresh, in multiples of its length. It keeps a huge run from hogging the gateway. */
const REST = 4;
/** A refresh is also slow when the gateway is busy with something else, as with an agent's first turn. */
const LONGEST_PAUSE_MS = 3_000;
const LONGEST_RETRY_MS = 5_000;
/** A new day or a skipped time is not announced. */
const CHANGED_BY_CLOCK: Query["of"][] = ["costs", "schedules"];

export class Feed {
  readonly #source: Pick<Surroundings, "view" | "news">;
  readonly #watches = new Set<Watch>();
  #clockOffset = 0;

  constructor(source: Pick<Surroundings, "view" | "news">) {
    this.#source = source;
  }

  /** By the gateway's clock. */
  now(): number {
    return Date.now() + this.#clockOffset;
  }

  /** Calls `show` with each new answer, until the returned function is called. */
  watch(query: Query, final: boolean, show: Watch["show"]): () => void {
    const watch = { query, final, show, asked: 0 };
    this.#watches.add(watch);
    // If this fails, `follow` reports the connection and tries again.
    this.#load([watch]).catch(() => undefined);
    return () => this.#watches.delete(watch);
  }

  /** Keeps the views current until `signal` fires. While nothing changes, one request waits. */
  async follow(signal: AbortSignal, report: (connection: Connection) => void): Promise<void> {
    for (let seen: number | undefined, failures = 0; !signal.aborted;) {
      let pause: number;
      try {
        const { revision, now } = await this.#source.news(seen);
        if (signal.aborted) return;
        this.#clockOffset = now - Date.now();
        const began = performance.now();
        await this.#load([...this.#watches].filter((watch) => isStale(watch, revision !== seen)));
        pause = Math.min(LONGEST_PAUSE_MS, Math.max(LEAST_PAUSE_MS, REST * (performance.now() - began)));
        [seen, failures] = [revision, 0];
        report("live");
      } catch {
        // A proxy may cut a request that waits, so one failure means nothing yet.
        if (failures > 0 && !signal.aborted) report("lost");
        [seen, pause] = [undefined, Math.min(LONGEST_RETRY_MS, LEAST_PAUSE_MS * 2 ** failures++)];
      }
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  /** Shows the answers together, so that the parts of the page agree. */
  async #load(watches: Watch[]): Promise<void> {
    const ask = async (watch: Watch): Promise<[Watch, number, { error?: string }]> => [
      watch,
      ++watch.asked,
      await this.#source.view(watch.query),
    ];
    for (const [watch, asked, reply] of await Promise.all(watches.map(ask))) {
      const text = JSON.stringify(reply);
      if (asked !== watch.asked || text === watch.text || !this.#watches.has(watch)) continue;
      [watch.text, watch.isRefused] = [text, Boolean(reply.error)];
      watch.show(reply.error ? { error: reply.error } : { view: asShown(watch.query, reply) });
    }
  }
}

function isStale({ query, final, text, isRefused }: Watch, hasChanged: boolean): boolean {
  return !text || isRefused || (hasChanged && !final) || CHANGED_BY_CLOCK.includes(query.of);
}

function asShown({ of }: Query, view: object): object {
  if (of === "tasks") return { tasks: (view as TasksView).tasks.map(shownTask) };
  return of === "task" ? shownTask(view as TaskView) : view;
}
