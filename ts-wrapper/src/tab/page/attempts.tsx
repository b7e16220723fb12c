// What members were told and did, turn by turn, and what the gates said of it.
import type { JSX } from "preact";
import type { AttemptView, GateKind, GateVerdict, TurnDetail } from "../../native/generated.ts";
import { useView } from "./context.ts";
import { clock, count, date, priceOf, tokenCount, words } from "./format.ts";
import { Badge, Duration, Field, Link, loaded, Markdown } from "./parts.tsx";
import { TASK_LOOKS, turnLook } from "./states.ts";

const GATES: Record<GateKind, string> = {
  approver: "The approver",
  verify: "The verify command",
  merge: "The merge",
  fail_if: "The stage's fail_if",
  command: "The command",
};

/** `id` is a task's. A run's gives the turns that belong to no task, such as its planning. */
export function Attempts({ id, run }: { id: string; run: string }): JSX.Element {
  return loaded(useView({ of: "attempts", id }), ({ attempts, verdicts }) => (
    <div class="stack">
      {attempts.length + verdicts.length === 0 && <p class="muted">None so far.</p>}
      {attempts.map((attempt, index) => (
        <AttemptBox
          key={index}
          attempt={attempt}
          number={index + 1}
          isLatest={index === attempts.length - 1}
          run={run}
        />
      ))}
      {verdicts.map(verdictLine)}
    </div>
  ));
}

function AttemptBox(props: {
  attempt: AttemptView;
  number: number;
  isLatest: boolean;
  run: string;
}): JSX.Element {
  const { member, run, turns } = props.attempt;
  const price = priceOf(turns.map(({ turn }) => turn));
  return (
    <details class="attempt" open={props.isLatest} aria-label={`Attempt ${props.number}`}>
      <summary>
        <strong>Attempt {props.number}</strong> {member}, {count(turns.length, "turn")}
        {price && `, cost ${price}`}
      </summary>
      <ol class="stack">
        {run !== props.run && (
          <li>
            It was made in <Link to={{ run }}>{run}</Link>.
          </li>
        )}
        {turns.map((detail) => (
          <Turn key={detail.turn.number} detail={detail} />
        ))}
      </ol>
    </details>
  );
}

function Turn({ detail }: { detail: TurnDetail }): JSX.Element {
  const { turn, briefing, calls, calls_left_out, last_words, verdicts } = detail;
  const [look, price] = [turnLook([turn]), priceOf([turn])];
  return (
    <li class={`stack marked ${look.tone}`}>
      <p class="facts">
        <strong>
          Turn {turn.number}: {words(turn.reason)}
        </strong>
        {look.tone !== "ok" && <Badge look={look} />}
        <time title={date(turn.started_at)}>{clock(turn.started_at)}</time>
        <Duration from={turn.started_at} to={turn.ended_at} />
        {turn.end && <span>{tokenCount(turn.tokens, turn.cached_tokens ?? 0)}</span>}
        {price && <span>Cost: {price}</span>}
      </p>
      {briefing && (
        <details>
          <summary>Briefing</summary>
          <div class="stack">
            <Field title="Message">{verbatim(briefing.message)}</Field>
            <Field title="System prompt">{verbatim(briefing.system)}</Field>
          </div>
        </details>
      )}
      {calls && calls.length > 0 && (
        <Field title={count(calls.length + calls_left_out, "tool call")}>
          <ol class="calls">
            {calls.map(({ tool, detail, failed }) => (
              <li>
                <code>{tool}</code> {failed && <Badge look={TASK_LOOKS.FAILED} />}{" "}
                <span class="muted">{detail}</span>
              </li>
            ))}
          </ol>
          {calls_left_out > 0 && (
            <p class="muted">{count(calls_left_out, "call")} from the middle were not kept.</p>
          )}
        </Field>
      )}
      <Field title={turn.end === "error" ? "Error" : "Last words"}>{last_words}</Field>
      {verdicts.map(verdictLine)}
    </li>
  );
}

function verdictLine({ gate, by, passed, words, at }: GateVerdict): JSX.Element {
  const look = passed
    ? { ...TASK_LOOKS.COMPLETED, word: "Passed" }
    : { ...TASK_LOOKS.REVISION_REQUESTED, word: "Not passed" };
  return (
    <div>
      <p class="facts">
        <Badge look={look} />
        <span>{by ? `${GATES[gate]}: ${by}` : GATES[gate]}</span>
        <time title={date(at)}>{clock(at)}</time>
      </p>
      {words && (gate === "approver" ? <Markdown text={words} /> : verbatim(words))}
    </div>
  );
}

function verbatim(text: string): JSX.Element {
  return (
    <pre class="prose" tabIndex={0}>
      {text}
    </pre>
  );
}
