// One run.
import type { JSX } from "preact";
import type { RunView, TaskView } from "../../native/generated.ts";
import { ActivityCard } from "./activity.tsx";
import { BranchCard } from "./branch.tsx";
import { useTab, useView } from "./context.ts";
import { count, date, sum, tokenCount } from "./format.ts";
import { Needs } from "./needs.tsx";
import { offersForRun } from "./offers.ts";
import { Badge, Duration, Link, loaded, Markdown, Notice, Prose } from "./parts.tsx";
import { DELAY_LOOKS, runLook } from "./states.ts";
import { Offers } from "./steering.tsx";
import { TaskLinks, TaskPanel } from "./task.tsx";
import { TasksCard } from "./tasks.tsx";
import { TimelineCard } from "./timeline.tsx";

const TASK_CHARS = 200;

export function RunPage({ id }: { id: string }): JSX.Element {
  return loaded(useView({ of: "run", run: id }), (run) => <Run run={run} />);
}

function Run({ run }: { run: RunView }): JSX.Element {
  const { place, view, open } = useTab();
  const final = run.ended_at !== null && run.running === 0;
  const tasks = useView({ of: "tasks", run: run.id, max_chars: TASK_CHARS }, { final });
  /** An action on a run that has ended makes a new one. */
  async function goToSuccessor(): Promise<void> {
    const { resumed_as } = (await view({ of: "run", run: run.id })) as Partial<RunView>;
    if (resumed_as) open({ run: resumed_as });
  }
  return (
    <div class={place.task ? "columns" : undefined}>
      <div class="stack">
        <Summary run={run} />
        <Offers offers={offersForRun(run)} done={goToSuccessor} />
        <Needs run={run} />
        <Outcome run={run} tasks={tasks.view?.tasks ?? []} />
        <TasksCard run={run} answer={tasks} />
        <BranchCard run={run} />
        <TimelineCard run={run} final={final} />
        <ActivityCard run={run} />
      </div>
      {place.task && (
        <TaskPanel
          key={place.task}
          id={place.task}
          run={run}
          tasks={tasks.view?.tasks ?? []}
          acted={goToSuccessor}
        />
      )}
    </div>
  );
}

function Summary({ run }: { run: RunView }): JSX.Element {
  return (
    <div class="summary">
      <h1>{run.goal}</h1>
      <p class="facts">
        <Badge look={runLook(run)} />
        <span>
          <strong>{run.team}</strong>{" "}
          <Link to={{ run: run.id }} class="id">
            {run.id}
          </Link>
        </span>
        <span>Started {date(run.started_at)}</span>
        <Duration from={run.started_at} to={run.ended_at} />
        <span>{count(sum(run.usage.map(({ turns }) => turns)), "turn")}</span>
        <span>{tokenCount(run.cost.tokens, run.cost.cached_tokens)}</span>
        {run.cost.turns > 0 && <span>Cost: {run.cost.text}</span>}
        {run.schedule && <Link to={{ page: "schedules" }}>Schedule {run.schedule}</Link>}
        {run.rounds > 0 && <span>{count(run.rounds, "round")} of rework</span>}
      </p>
      {run.inputs && (
        <section class="inputs" aria-label="Inputs">
          {Object.entries(run.inputs).map(([name, value]) => (
            <>
              <span class="muted">{name}</span>
              {value ? <Prose text={value} /> : <em class="muted">empty</em>}
            </>
          ))}
        </section>
      )}
    </div>
  );
}

function Outcome({ run, tasks }: { run: RunView; tasks: TaskView[] }): JSX.Element {
  const { delay, delay_kind, reason, result, status, resumed_as, missing = [] } = run;
  const look = delay_kind && DELAY_LOOKS[delay_kind];
  const [isComplete, hasFailed] = [status === "COMPLETED", status === "FAILED"];
  return (
    <>
      {resumed_as && (
        <Notice tone="busy" title="A newer run took this up">
          <Link to={{ run: resumed_as }}>Go to {resumed_as}</Link>
        </Notice>
      )}
      {look && delay && (
        <Notice tone={look.tone} title={look.word}>
          {delay}
        </Notice>
      )}
      {reason && (
        <Notice tone={hasFailed ? "danger" : "idle"} title={hasFailed ? "Why it failed" : "Why it ended"}>
          {reason}
        </Notice>
      )}
      {missing.length > 0 && (
        <Notice tone="attention" title="Skipped, and so missing">
          <TaskLinks tasks={tasks.filter(({ id }) => missing.includes(id))} />
        </Notice>
      )}
      {result && (
        <Notice tone={isComplete ? "ok" : "idle"} title={isComplete ? "Result" : "Work so far"}>
          <Markdown text={result} />
        </Notice>
      )}
    </>
  );
}
