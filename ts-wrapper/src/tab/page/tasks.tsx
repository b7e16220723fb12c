// A run's tasks: as a graph, or as a list that can be searched and narrowed.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { RunView, TasksView, TaskView } from "../../native/generated.ts";
import { useTab } from "./context.ts";
import type { Answer } from "./feed.ts";
import { number } from "./format.ts";
import { Graph } from "./graph.tsx";
import { Badge, Card, Empty, Link, loaded, Search, Sign, TaskLink } from "./parts.tsx";
import { foldItems, gistOf, type Stages } from "./stages.ts";
import { byLook, lookOf } from "./states.ts";
import type { Place } from "./surroundings.ts";

/** A larger graph is too wide to read, and slow to lay out. */
const MOST_IN_GRAPH = 100;
const PAGE = 25;
const UNFILTERED: Place = { find: undefined, state: undefined, items: undefined, sheet: undefined };

export function TasksCard({ run, answer }: { run: RunView; answer: Answer<TasksView> }): JSX.Element {
  const { place, open } = useTab();
  const all = answer.view?.tasks;
  const stages = useMemo(() => foldItems(all ?? []), [all]);
  const fitsGraph = stages.nodes.length <= MOST_IN_GRAPH;
  const wanted = place.as ?? (matchMedia("(width < 640px)").matches ? "list" : "graph");
  const isGraph = fitsGraph && wanted === "graph" && !place.find && !place.state && !place.items;
  const among = (place.items ? stages.items.get(place.items) : all) ?? [];
  const tools = (
    <>
      <Search
        label="Search tasks"
        value={place.find}
        toPlace={(find) => ({ ...place, find, sheet: undefined })}
      />
      {fitsGraph && (
        <button onClick={() => open({ ...place, ...UNFILTERED, as: isGraph ? "list" : "graph" })}>
          {isGraph ? "Show as a list" : "Show as a graph"}
        </button>
      )}
    </>
  );
  return (
    <Card title="Tasks" tools={tools}>
      {loaded(answer, ({ tasks }) =>
        tasks.length === 0 ? (
          <Empty title={run.ended_at === null ? "No tasks yet" : "It had no tasks"} />
        ) : (
          <>
            <Filters tasks={among} stages={stages} />
            {isGraph ? <Graph stages={stages} /> : <List tasks={among} />}
          </>
        ),
      )}
    </Card>
  );
}

function Filters({ tasks, stages }: { tasks: TaskView[]; stages: Stages }): JSX.Element {
  const { place, open } = useTab();
  const whole = stages.nodes.find(({ id }) => id === place.items);
  return (
    <div class="filters">
      {whole && <strong>Items of {whole.name}</strong>}
      {byLook(tasks).map(([look, { length }]) => {
        const isOn = look.word === place.state;
        const toggle = (): void => open({ ...place, state: isOn ? undefined : look.word, sheet: undefined });
        return (
          <button key={look.word} class={`badge ${look.tone}`} aria-pressed={isOn} onClick={toggle}>
            <Sign look={look} />
            {look.word} {number(length)}
          </button>
        );
      })}
      {(place.find ?? place.state ?? place.items) && <Link to={{ ...place, ...UNFILTERED }}>Show all</Link>}
    </div>
  );
}

function matches(task: TaskView, { find = "", state }: Place): boolean {
  if (state && lookOf(task).word !== state) return false;
  const text = [task.id, task.name, task.assignee, task.description, task.result].join(" ").toLowerCase();
  return find
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function List({ tasks }: { tasks: TaskView[] }): JSX.Element {
  const { place, open } = useTab();
  const found = tasks.filter((task) => matches(task, place));
  if (found.length === 0) return <Empty title="No task matches" />;
  const last = Math.ceil(found.length / PAGE) - 1;
  const at = Math.max(0, Math.min(Math.floor(Number(place.sheet)) || 0, last));
  const shown = found.slice(at * PAGE, (at + 1) * PAGE);
  const turn = (words: string, to: number): JSX.Element => (
    <button disabled={to === at} onClick={() => open({ ...place, sheet: String(to) }, { replace: true })}>
      {words}
    </button>
  );
  return (
    <>
      <ol class="rows">
        {shown.map((task) => (
          <li key={task.id}>
            <TaskLink id={task.id} class="row task-row" aria-current={task.id === place.task}>
              <Badge look={lookOf(task)} />
              <span class="title">
                {task.name} <span class="muted">{gistOf(task)}</span>
              </span>
              <span class="facts">
                <span>{task.assignee}</span>
                <span class="id">{task.id}</span>
              </span>
            </TaskLink>
          </li>
        ))}
      </ol>
      {last > 0 && (
        <div class="foot">
          <span class="muted">
            {number(at * PAGE + 1)} to {number(at * PAGE + shown.length)} of {number(found.length)}
          </span>
          {turn("First", 0)}
          {turn("Previous", Math.max(0, at - 1))}
          {turn("Next", Math.min(last, at + 1))}
          {turn("Last", last)}
        </div>
      )}
    </>
  );
}
