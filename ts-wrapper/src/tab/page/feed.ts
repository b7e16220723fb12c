// The page's data: fetches the views that are on show, and again when the gateway says that they may differ.
import type { Query } from "../../native/generated.ts";
import type { ViewOf } from "../../native/views.ts";

/** Empty until it has come. */
export interface Answer<View> {
  view?: View;
  error?: string;
}

interface Slot {
  query: Query;
  /** Whether it can no longer change. */
  final: boolean;
  /** The minute in which it was asked for, if the clock alone can change it. */
  minute: number | null;
  answer: Answer<unknown>;
  /** The answer as it came, so that one that has not changed stays the same object. */
  text?: string;
  /** Counts the requests, since they may be answered out of order. */
  asked: number;
}

const LEAST_PAUSE_MS = 250;
/** The pause after a refresh, in multiples of its length. It keeps a huge run from hogging the gateway. */
const REST = 4;
/** A refresh is also slow when the gateway is busy with something else, as with an agent's first turn. */
const LONGEST_PAUSE_MS = 3_000;
const LONGEST_RETRY_MS = 15_000;
const MINUTE_MS = 60_000;
/** Lets the gateway act on a new minute first. */
const MINUTE_LAG_MS = 2_000;

export class Feed {
  /** It is "refused" if the page came, but its data never did. */
  status: "connecting" | "live" | "lost" | "refused" = "connecting";
  readonly #changed: () => void;
  /** The page shows at most one view of each kind. */
  readonly #slots = new Map<Query["of"], Slot>();
  readonly #used = new Set<Query["of"]>();
  #clockOffset = 0;
  #wasLive = false;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  /** By the gateway's clock. */
  now(): number {
    return Date.now() + this.#clockOffset;
  }

  /** Runs `draw`, and forgets the views that it did not read. */
  track<Drawn>(draw: () => Drawn): Drawn {
    this.#used.clear();
    const drawn = draw();
    for (const kind of this.#slots.keys()) if (!this.#used.has(kind)) this.#slots.delete(kind);
    return drawn;
  }

  /** Whether a view on show has to be read again as time passes. */
  followsClock(): boolean {
    return [...this.#slots.values()].some(({ minute }) => minute !== null);
  }

  /**
   * What is known now. While a changed query about the same run or task loads, the old answer stands.
   * A view that goes `byClock` is also fetched each minute, since a new day or a skipped time is not announced.
   */
  read<Asked extends Query>(query: Asked, { final = false, byClock = false } = {}): Answer<ViewOf<Asked>> {
    this.#used.add(query.of);
    let slot = this.#slots.get(query.of);
    const minute = byClock ? Math.floor((this.now() - MINUTE_LAG_MS) / MINUTE_MS) : null;
    if (
      slot?.final !== final ||
      slot.minute !== minute ||
      JSON.stringify(slot.query) !== JSON.stringify(query)
    ) {
      const answer = slot && subjectOf(slot.query) === subjectOf(query) ? slot.answer : {};
      this.#slots.set(query.of, (slot = { query, final, minute, answer, asked: 0 }));
      void this.#loadNew(slot);
    }
    return slot.answer as Answer<ViewOf<Asked>>;
  }

  /** Keeps the views current until `signal` fires. While nothing changes, one request waits. */
  async follow(signal: AbortSignal): Promise<void> {
    for (let after = "", failures = 0; !signal.aborted;) {
      let pause: number;
      try {
        after = await this.#nextChange(after, signal);
        pause = Math.min(LONGEST_PAUSE_MS, Math.max(LEAST_PAUSE_MS, REST * (await this.#refresh())));
        [this.status, this.#wasLive, failures] = ["live", true, 0];
      } catch {
        if (signal.aborted) return;
        // A proxy may cut a request that waits, so one failure means nothing yet.
        if (failures > 0) this.status = this.#wasLive ? "lost" : "refused";
        [after, pause] = ["", Math.min(LONGEST_RETRY_MS, LEAST_PAUSE_MS * 2 ** failures++)];
      }
      this.#changed();
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  async #nextChange(after: string, signal: AbortSignal): Promise<string> {
    const news = JSON.parse(await get("changes", { after }, signal)) as { revision: number; now: number };
    this.#clockOffset = news.now - Date.now();
    return String(news.revision);
  }

  /** Gives the time that it took. */
  async #refresh(): Promise<number> {
    const began = performance.now();
    const stale = [...this.#slots.values()].filter(
      ({ final, text, answer }) => !final || !text || answer.error,
    );
    await Promise.all(stale.map((slot) => load(slot)));
    return performance.now() - began;
  }

  async #loadNew(slot: Slot): Promise<void> {
    await load(slot).catch(() => {
      if (!slot.text) slot.answer = { error: "The gateway did not answer. Open the tab again." };
    });
    this.#changed();
  }
}

function subjectOf(query: Query): string | undefined {
  if (query.of === "diff") return query.id;
  return "run" in query ? query.run : "task" in query ? query.task : undefined;
}

async function load(slot: Slot): Promise<void> {
  const asked = ++slot.asked;
  const text = await get("view", { query: JSON.stringify(slot.query) });
  if (asked !== slot.asked || text === slot.text) return;
  const reply = JSON.parse(text) as { error?: string };
  [slot.text, slot.answer] = [text, reply.error ? { error: reply.error } : { view: reply }];
}

async function get(route: string, params: Record<string, string>, signal?: AbortSignal): Promise<string> {
  const search = new URLSearchParams({ ...params, key: document.documentElement.dataset.key ?? "" });
  const url = `${location.pathname.replace(/\/$/, "")}/${route}?${search}`;
  // Without `no-store`, the browser would queue two tabs' waiting requests behind each other.
  const response = await fetch(url, { credentials: "include", cache: "no-store", signal });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.text();
}
