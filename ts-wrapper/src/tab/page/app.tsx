// The page's frame: its menu, the state of its connection, and the page that the reader's place names.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ChatsPage } from "./chats.tsx";
import { TabContext } from "./context.ts";
import { CostsPage } from "./costs.tsx";
import { Feed, type Connection } from "./feed.ts";
import { LearningsPage } from "./learnings.tsx";
import { Link, Notice } from "./parts.tsx";
import { RunPage } from "./run.tsx";
import { RunsPage } from "./runs.tsx";
import { SchedulesPage } from "./schedules.tsx";
import type { Place, Surroundings } from "./surroundings.ts";

const CONNECTIONS = {
  connecting: { word: "Connecting", tone: "idle" },
  live: { word: "Live", tone: "ok" },
  lost: { word: "Offline", tone: "danger" },
};
const RUNS = { page: undefined, words: "Runs", Page: RunsPage };
const PAGES = [
  RUNS,
  { page: "schedules", words: "Schedules", Page: SchedulesPage },
  { page: "costs", words: "Costs", Page: CostsPage },
  { page: "learnings", words: "Learnings", Page: LearningsPage },
  { page: "chats", words: "Switches and hand-offs", Page: ChatsPage },
];

export function App({ surroundings, place }: { surroundings: Surroundings; place: Place }): JSX.Element {
  const feed = useMemo(() => new Feed(surroundings), []);
  const connection = useConnection(feed);
  const [news, setNews] = useState<{ text: string } | null>(null);
  const current = PAGES.find(({ page }) => page === place.page) ?? RUNS;
  const { word, tone } = CONNECTIONS[connection];
  const announce = (text: string): void => setNews({ text });
  return (
    <TabContext.Provider value={{ ...surroundings, feed, place, announce }}>
      <div class="bar">
        <nav aria-label="Troupe">
          {PAGES.map(({ page, words }) => (
            <Link to={{ page }} aria-current={page === current.page ? "page" : undefined}>
              {words}
            </Link>
          ))}
        </nav>
        <span class={`connection ${tone}`} role="status" aria-label="Connection">
          {word}
        </span>
      </div>
      {connection === "lost" && (
        <Notice tone="danger" title="The gateway cannot be reached">
          What is shown may be out of date. The tab keeps trying.
        </Notice>
      )}
      <Sheet key={place.run ?? current.words}>
        {place.run ? <RunPage id={place.run} /> : <current.Page />}
      </Sheet>
      {news && <Announcement news={news} close={() => setNews(null)} />}
    </TabContext.Provider>
  );
}

/** A new page starts at its top, and takes the focus if the link that had it is gone. */
function Sheet({ children }: { children: JSX.Element }): JSX.Element {
  const sheet = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    sheet.current?.parentElement?.scrollIntoView({ block: "start" });
    if (document.activeElement === document.body) sheet.current?.focus({ preventScroll: true });
  }, []);
  return (
    <div class="stack" tabIndex={-1} ref={sheet}>
      {children}
    </div>
  );
}

const ANNOUNCEMENT_MS = 10_000;

function Announcement({ news, close }: { news: { text: string }; close: () => void }): JSX.Element {
  useEffect(() => {
    const timer = setTimeout(close, ANNOUNCEMENT_MS);
    return () => clearTimeout(timer);
  }, [news]);
  return (
    <div class="announcement">
      <p class="prose" role="alert">
        {news.text}
      </p>
      <button onClick={close}>Dismiss</button>
    </div>
  );
}

/** A page that nobody can see asks for nothing. */
function useConnection(feed: Feed): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");
  useEffect(() => {
    let following = new AbortController();
    const follow = (): void => {
      following.abort();
      if (!document.hidden) void feed.follow((following = new AbortController()).signal, setConnection);
    };
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      following.abort();
      document.removeEventListener("visibilitychange", follow);
    };
  }, [feed]);
  return connection;
}
