// What every part of the page can reach: the data, the reader's place, and the time.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Query } from "../../native/generated.ts";
import type { ViewOf } from "../../native/views.ts";
import type { Answer, Feed } from "./feed.ts";
import type { Place, Surroundings } from "./surroundings.ts";

export interface Tab extends Surroundings {
  feed: Feed;
  place: Place;
  /** Tells the reader what came of their action. */
  announce: (text: string) => void;
}

export const TabContext = createContext<Tab | null>(null);

export const useTab = (): Tab => useContext(TabContext)!;

/** While a changed query loads, the old answer stands. So give a component a `key` for each run or task. */
export function useView<Asked extends Query>(
  query: Asked | null,
  { final = false } = {},
): Answer<ViewOf<Asked>> {
  const { feed } = useTab();
  const [answer, setAnswer] = useState<Answer<unknown>>({});
  useEffect(() => {
    if (query) return feed.watch(query, final, setAnswer);
  }, [feed, JSON.stringify(query), final]);
  return (query ? answer : {}) as Answer<ViewOf<Asked>>;
}

/** The gateway's time. While `isTicking`, the component is drawn again each second. */
export function useNow(isTicking: boolean): number {
  const { feed } = useTab();
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (!isTicking) return;
    const timer = setInterval(() => document.hidden || setTicks((ticks) => ticks + 1), 1000);
    return () => clearInterval(timer);
  }, [isTicking]);
  return feed.now();
}
