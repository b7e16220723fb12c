// A person's verdict or answer, which is taken only on the version that they have read.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Need, RunView } from "../../native/generated.ts";
import type { Action } from "./commands.ts";
import { useTab } from "./context.ts";
import { ActionForm } from "./steering.tsx";

export type Asking = Extract<Need, { type: "answer" | "approval" | "plan" | "result" }>;

const CHANGED = "This changed while you were reading. Nothing was sent.";
const SETTLING_MS = 700;

/** For each decision, the `since` of the version that the person has been reading. It outlasts the panel. */
const read = new Map<string, number>();

export function subjectOf(need: Need): string {
  return `${need.type} ${"task" in need ? need.task : "member" in need ? need.member : ""}`;
}

export interface NeedProps<Kind extends Need> {
  run: RunView;
  need: Kind;
}

interface DecisionProps extends NeedProps<Asking> {
  title: string;
  /** The task or the run that the words name. */
  id: string;
  /** Whether all of this version is on the page. */
  isShown: boolean;
  children: ComponentChildren;
}

export function Decision({ run, need, title, id, isShown, children }: DecisionProps): JSX.Element {
  const { view } = useTab();
  const [, redraw] = useState(0);
  const panel = useRef<HTMLElement>(null);
  const subject = `${run.id} ${subjectOf(need)}`;
  if (!read.has(subject)) read.set(subject, need.since);
  const hasChanged = read.get(subject) !== need.since;
  const isSettled = useSettled(JSON.stringify(run.needs));
  const decided = useRef<number | null>(null);
  if (decided.current === need.since) read.delete(subject);

  /** The page may lag behind, or have lost its connection. */
  async function check(): Promise<void> {
    const { needs = [] } = (await view({ of: "run", run: run.id })) as Partial<RunView>;
    const isSame = (each: Need): boolean =>
      subjectOf(each) === subjectOf(need) && "since" in each && each.since === need.since;
    if (!needs.some(isSame)) throw new Error(CHANGED);
  }
  /** The reader expects what follows from their own decision. */
  function done(): void {
    decided.current = need.since;
    read.delete(subject);
    // What follows will appear at the top, and long work has left the reader far below that.
    panel.current?.closest("#troupe")?.scrollIntoView({ block: "start" });
  }
  function readAgain(): void {
    read.set(subject, need.since);
    redraw(need.since);
    panel.current?.focus({ preventScroll: true });
    panel.current?.scrollIntoView({ block: "start" });
  }

  const isQuestion = need.type === "answer";
  return (
    <section class="card decision attention" aria-label={title} ref={panel} tabIndex={-1}>
      <div class="head">
        <h2>{title}</h2>
      </div>
      <div class="body">{children}</div>
      <div class="verdict">
        {hasChanged && (
          <p class="buttons" role="alert">
            <strong>This changed while you were reading.</strong>
            <button onClick={readAgain}>Read the new version</button>
          </p>
        )}
        <ActionForm
          actions={isQuestion ? answering(id) : judging(id)}
          prompt={isQuestion ? "Your answer" : "Feedback to send it back with, or a note on your approval"}
          isDisabled={hasChanged || !isShown || !isSettled}
          check={check}
          done={done}
        />
      </div>
    </section>
  );
}

/** False for a moment after each change, when one decision's button may have slid under a click meant for another's. */
function useSettled(state: string): boolean {
  const [settled, setSettled] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSettled(state), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [state]);
  return settled === state;
}

function answering(id: string): Action[] {
  return [
    { label: "Answer", words: ["answer", id], text: { name: "answer", isRequired: true }, tone: "primary" },
  ];
}

/** Sending back comes first, so that Tab and Enter after typing feedback approve nothing. */
function judging(id: string): Action[] {
  return [
    { label: "Send back", words: ["reject", id], text: { name: "feedback", isRequired: true } },
    { label: "Approve", words: ["approve", id], text: { name: "note", isRequired: false }, tone: "primary" },
  ];
}
