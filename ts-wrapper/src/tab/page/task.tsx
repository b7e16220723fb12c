// The chosen task, in full.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { RunView, TaskView } from "../../native/generated.ts";
import { Attempts } from "./attempts.tsx";
import { Diff } from "./branch.tsx";
import { useTab, useView } from "./context.ts";
import { count, number, words } from "./format.ts";
import { offersForTask } from "./offers.ts";
import { Badge, Field, Link, loaded, Prose, TaskLink } from "./parts.tsx";
import { foldItems } from "./stages.ts";
import { lookOf } from "./states.ts";
import { Offers } from "./steering.tsx";

const LINKS_SHOWN = 50;

interface Props {
  run: RunView;
  /** All of the run's. */
  tasks: TaskView[];
  acted: () => Promise<void>;
}

export function TaskPanel({ id, ...rest }: Props & { id: string }): JSX.Element {
  const { place, open } = useTab();
  const answer = useView({ of: "task", task: id });
  const close = (): void => open({ ...place, task: undefined });
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const root = panel.current?.getRootNode() as ShadowRoot;
    panel.current?.focus();
    // Once it is closed, the keyboard goes on from the task's place in the run.
    return () =>
      void requestAnimationFrame(() => {
        if (!root.activeElement) root.querySelector<HTMLElement>(`[data-task="${CSS.escape(id)}"]`)?.focus();
      });
  }, []);
  return (
    <section
      class="card panel"
      aria-label={`Task ${id}`}
      tabIndex={-1}
      ref={panel}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <div class="head">
        <h2>
          {answer.view?.name} <span class="id muted">{id}</span>
        </h2>
        {answer.view && <Badge look={lookOf(answer.view)} />}
        <button onClick={close}>Close</button>
      </div>
      {loaded(answer, (task) => (
        <Details task={task} {...rest} />
      ))}
    </section>
  );
}

function Details({ task, run, tasks, acted }: Props & { task: TaskView }): JSX.Element {
  const { place } = useTab();
  const { part } = task;
  const items = foldItems(tasks).items.get(task.id);
  const needs = new Set(task.depends_on);
  return (
    <div class="body">
      {run.needs.some((need) => "task" in need && need.task === task.id) ? (
        <Link to={{ run: run.id }}>This task waits for you. Decide on the run’s page.</Link>
      ) : (
        <Prose text={task.explanation} />
      )}
      <p class="facts">
        {doer(task)}
        {task.revisions > 0 && <span>Sent back {count(task.revisions, "time")}</span>}
        {task.on_failure && <span>If it fails, {task.on_failure} is redone</span>}
        {items && <Link to={{ run: place.run, items: task.id }}>List its {count(items.length, "item")}</Link>}
        {part?.type === "item" && (
          <span>
            An item of <TaskLink id={part.of}>{task.stage}</TaskLink>
            {part.position === null && ", until a new list left it out"}
          </span>
        )}
      </p>
      <Offers offers={offersForTask(task, run)} done={acted} />
      <Field title="To do">{task.description}</Field>
      <Field title="Instructions">{task.instructions}</Field>
      <Field title={task.status === "COMPLETED" ? "Result" : "Handed in"}>{task.result}</Field>
      <Deliverables task={task} />
      <Field title="Also said">{task.said}</Field>
      <Field title="Comment">{task.comment}</Field>
      <Field title="Note">{task.message}</Field>
      <Field title="Feedback">{task.feedback}</Field>
      {task.files_changed ? <Diff id={task.id} files={task.files_changed} /> : null}
      <Related title="Needs" tasks={tasks.filter(({ id }) => needs.has(id))} />
      <Related title="Needed by" tasks={tasks.filter(({ depends_on }) => depends_on.includes(task.id))} />
      {part?.type !== "skipped" && part?.type !== "fan_out" && (
        <Field title="Attempts">
          <Attempts id={task.id} run={run.id} />
        </Field>
      )}
    </div>
  );
}

function doer({ part, assignee, routing_reason }: TaskView): JSX.Element | null {
  if (part?.type === "skipped" || part?.type === "fan_out") return null;
  if (part && assignee === "Troupe") return <span>A command, with no model</span>;
  return (
    <span>
      <strong>{assignee}</strong> ({words(routing_reason)})
    </span>
  );
}

export function Deliverables({ task }: { task: TaskView }): JSX.Element {
  const text = task.deliverables.map(({ kind, location }) => `${kind}: ${location}`).join("\n");
  return <Field title="Deliverables">{text && <Prose text={text} />}</Field>;
}

function Related({ title, tasks }: { title: string; tasks: TaskView[] }): JSX.Element {
  return <Field title={title}>{tasks.length > 0 && <TaskLinks tasks={tasks} />}</Field>;
}

export function TaskLinks({ tasks }: { tasks: TaskView[] }): JSX.Element {
  return (
    <p class="facts">
      {tasks.slice(0, LINKS_SHOWN).map(({ id, name }) => (
        <TaskLink key={id} id={id}>
          {name}
        </TaskLink>
      ))}
      {tasks.length > LINKS_SHOWN && <span>and {number(tasks.length - LINKS_SHOWN)} more</span>}
    </p>
  );
}
