// What the parts of the page share.
import type { RunStatus } from "../../native/generated.ts";
import type { Feed } from "./feed.ts";

/** What the reader has chosen, apart from the page, which is in the address. */
export interface Choices {
  team?: string;
  status?: RunStatus;
  /** The `before` of each page of runs after the first, up to the one on show. */
  pages: string[];
  /** The month whose costs are on show, if not this one. */
  month?: string;
  task?: string;
  /** The word for the state that the chosen stage's items are narrowed to, and their page from 0. */
  itemState?: string;
  itemPage: number;
  /** The run or the task whose diff is on show. */
  diff?: string;
  /** How many times more of the activity was asked for. */
  moreActivity: number;
  /** The part of the graph that is on show. */
  graphTop: number;
  graphWidth: number;
}

export interface App {
  feed: Feed;
  choices: Readonly<Choices>;
  /** Draws the page again, at once. */
  choose: (changes: Partial<Choices>) => void;
}
