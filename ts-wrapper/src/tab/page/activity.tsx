// A run's log, newest first.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Activity, RunView } from "../../native/generated.ts";
import { useView } from "./context.ts";
import { clock, date, words } from "./format.ts";
import { Card, Empty, loaded, TaskLink } from "./parts.tsx";

const FIRST_ENTRIES = 10;
const ACTORS: Record<string, string> = {
  __leader__: "requester",
  __command__: "a person",
  __system__: "Troupe",
};

export function ActivityCard({ run }: { run: RunView }): JSX.Element {
  const [limit, setLimit] = useState(FIRST_ENTRIES);
  return (
    <Card title="Activity">
      {loaded(useView({ of: "activity", run: run.id, limit }), ({ entries }) => (
        <>
          {entries.length === 0 && <Empty title="Nothing yet" />}
          <ol class="rows activity">
            {entries.toReversed().map((entry) => (
              <Entry key={entry.id} entry={entry} />
            ))}
          </ol>
          {entries.length >= limit && (
            <div class="foot">
              <button onClick={() => setLimit(limit * 4)}>Show earlier</button>
            </div>
          )}
        </>
      ))}
    </Card>
  );
}

function Entry({ entry }: { entry: Activity }): JSX.Element {
  const target = entry.target_id ?? "";
  return (
    <li>
      <time title={date(entry.timestamp)}>{clock(entry.timestamp)}</time>
      <p>
        <strong>{ACTORS[entry.agent] ?? entry.agent}</strong> <span class="muted">{words(entry.kind)}</span>{" "}
        {/^t\d+$/.test(target) && <TaskLink id={target} class="id" />} <span class="muted">·</span>{" "}
        {entry.description}
      </p>
    </li>
  );
}
