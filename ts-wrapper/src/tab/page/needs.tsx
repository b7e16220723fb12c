// What a run waits for a person to do, each with all that they need to read first.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Need, RunView, TaskView } from "../../native/generated.ts";
import { Patch } from "./branch.tsx";
import { useView } from "./context.ts";
import { Decision, subjectOf, type Asking, type NeedProps } from "./decision.tsx";
import { count } from "./format.ts";
import { resuming } from "./offers.ts";
import { Field, loaded, Markdown, Notice, Prose, TaskLink } from "./parts.tsx";
import { ActionForm } from "./steering.tsx";
import { Deliverables } from "./task.tsx";

/** A stage with a thousand items may ask about each. */
const MOST_SHOWN = 5;

export function Needs({ run }: { run: RunView }): JSX.Element {
  const rest = run.needs.length - MOST_SHOWN;
  return (
    <>
      {run.needs.slice(0, MOST_SHOWN).map((need) => (
        <NeedPanel key={subjectOf(need)} run={run} need={need} />
      ))}
      {rest > 0 && <p class="muted">After these, {count(rest, "more decision")} will be shown.</p>}
    </>
  );
}

function NeedPanel({ run, need }: NeedProps<Need>): JSX.Element {
  switch (need.type) {
    case "answer":
    case "approval":
      return <TaskDecision run={run} need={need} />;
    case "plan":
      return <PlanDecision run={run} need={need} />;
    case "result":
      return <ResultDecision run={run} need={need} />;
    case "resume":
      return (
        <Notice tone="attention" title="The run is paused">
          {need.cause !== "person" && <Prose text={run.waiting[0] ?? ""} />}
          <ActionForm actions={[resuming(run)]} prompt={resuming(run).prompt} />
        </Notice>
      );
    case "start":
      return (
        <Notice tone="attention" title={`${need.member} is stopped`}>
          <ActionForm
            actions={[
              { label: "Let it work again", words: ["start", `${run.team}/${need.member}`], tone: "primary" },
            ]}
          />
        </Notice>
      );
    case "config":
      return (
        <Notice tone="attention" title="The config has an error">
          The run goes on once that is fixed. To see the error, run “openclaw troupe doctor”.
        </Notice>
      );
    case "git":
      return (
        <Notice tone="attention" title="The run waits for its repository">
          {need.cause}
        </Notice>
      );
  }
}

function TaskDecision(props: NeedProps<Extract<Asking, { task: string }>>): JSX.Element {
  const { task: id, type, since } = props.need;
  const answer = useView({ of: "task", task: id });
  const hasDiff = type === "approval" && Boolean(answer.view?.files_changed);
  const diff = useView(hasDiff ? { of: "diff", id } : null);
  const isShown = answer.view?.updated_at === since && (!hasDiff || diff.view !== undefined);
  const title = type === "answer" ? `A question about ${id}` : `Approve ${id}?`;
  return (
    <Decision {...props} title={title} id={id} isShown={isShown}>
      {loaded(answer, (task) => (
        <>
          <p class="facts">
            <TaskLink id={id}>{task.name}</TaskLink>
            <span>By {task.assignee}</span>
            {task.revisions > 0 && <span>Sent back {count(task.revisions, "time")}</span>}
          </p>
          <details>
            <summary>What was asked for</summary>
            <Markdown text={task.instructions ?? task.description} />
          </details>
          {type === "answer" ? <Question task={task} /> : <Work task={task} />}
          {hasDiff && (
            <Field title="Changes">
              {loaded(diff, (view) => (
                <Patch diff={view} />
              ))}
            </Field>
          )}
        </>
      ))}
    </Decision>
  );
}

/** Markdown may take a command's stars and underscores for emphasis. */
function Judged({ text }: { text: string }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Markdown text={text} />
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>As it was written</summary>
        {isOpen && <Prose text={text} />}
      </details>
    </>
  );
}

function Question({ task }: { task: TaskView }): JSX.Element {
  return (
    <>
      <Markdown text={task.message ?? ""} />
      <Field title="The orchestrator said">{task.comment}</Field>
    </>
  );
}

function Work({ task }: { task: TaskView }): JSX.Element {
  return (
    <>
      <Judged text={task.result ?? task.message ?? "No result was given."} />
      <Deliverables task={task} />
      <Field title="Said before handing in">{task.said}</Field>
      <Field title="Its note">{task.result && task.message}</Field>
      <Field title="The approver said">{task.comment}</Field>
    </>
  );
}

/** The same words as a chat gets, since the engine asks afresh when those change. */
function PlanDecision(props: NeedProps<Asking>): JSX.Element {
  return (
    <Decision {...props} title="Approve the plan?" id={props.run.id} isShown>
      <Prose text={props.run.proposed ?? ""} />
    </Decision>
  );
}

function ResultDecision(props: NeedProps<Asking>): JSX.Element {
  const { id, proposed, branch } = props.run;
  const hasDiff = Boolean(branch?.files_changed);
  const diff = useView(hasDiff ? { of: "diff", id } : null);
  return (
    <Decision {...props} title="Approve the result?" id={id} isShown={!hasDiff || diff.view !== undefined}>
      <Judged text={proposed ?? "No result was given."} />
      {hasDiff && (
        <Field title="Changes">
          {loaded(diff, (view) => (
            <Patch diff={view} />
          ))}
        </Field>
      )}
    </Decision>
  );
}
