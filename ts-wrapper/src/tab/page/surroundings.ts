// What the page needs from where it is shown: the Control UI itself, or the host's sandboxed frame.
import type { Query } from "../../native/generated.ts";
import type { News } from "../../service/changes.ts";

/** All that a link, a reload and Back must keep. */
export interface Place {
  /** Any page but the runs. */
  page?: string;
  team?: string;
  status?: string;
  search?: string;
  /** The run after which the list of runs goes on. */
  before?: string;
  month?: string;
  run?: string;
  task?: string;
  /** The run or the task whose diff is on show. */
  diff?: string;
  /** "graph" or "list". */
  as?: string;
  /** What the list of tasks is narrowed to: words, a state, and the task whose items they are. */
  find?: string;
  state?: string;
  items?: string;
  /** The page of that list, from 0. */
  sheet?: string;
}

export interface Surroundings {
  /** A refusal is a reply with `error`. These reject only if the gateway did not answer. */
  view: (query: Query) => Promise<object>;
  news: (after: number | undefined) => Promise<News>;
  /** Sends the words of `/team`, or else says why this reader cannot. */
  steering: { send: (words: string) => Promise<{ text?: string; error?: string }> } | { hindrance: string };
  href: (place: Place) => string;
  open: (place: Place, options?: { replace?: boolean }) => void;
}

export function paramsOf(place: Place): Record<string, string> {
  return Object.fromEntries(Object.entries(place).filter(([, value]) => value));
}
