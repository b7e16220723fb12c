// What each member did when, and what that cost.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { CostView, RunView, TurnRecord } from "../../native/generated.ts";
import { Attempts } from "./attempts.tsx";
import { useNow, useTab, useView } from "./context.ts";
import { clock, count, duration, priceOf, sum, tokenCount, words } from "./format.ts";
import { lanesOf, ticksOf, type Bar } from "./lanes.ts";
import { Card, Empty, loaded, Sign, TaskLink } from "./parts.tsx";
import { turnLook } from "./states.ts";

const MOST_BARS_IN_LANE = 150;

interface Scale {
  start: number;
  span: number;
  now: number;
}

export function TimelineCard({ run, final }: { run: RunView; final: boolean }): JSX.Element {
  const answer = useView({ of: "turns", run: run.id }, { final });
  const now = useNow(run.running > 0);
  return (
    <Card title="Members">
      {loaded(answer, ({ turns }) => {
        if (turns.length === 0) return <Empty title="No member has had a turn" />;
        const end = turns.reduce((last, turn) => Math.max(last, turn.ended_at ?? now), 0);
        const scale = { start: run.started_at, span: Math.max(1000, end - run.started_at), now };
        return (
          <div class="timeline">
            <div class="member axis" aria-hidden="true">
              <div class="lane">
                {ticksOf(scale.span).map((at) => (
                  <span style={{ left: percent(at, scale.span) }}>{duration(at)}</span>
                ))}
              </div>
            </div>
            {[...Map.groupBy(turns, ({ member }) => member)].map(([name, own]) => (
              <Member
                key={name}
                name={name}
                turns={own}
                cost={run.usage.find(({ member }) => member === name)?.cost}
                scale={scale}
              />
            ))}
            {turns.some(({ task }) => !task) && <OwnTurns run={run.id} />}
          </div>
        );
      })}
    </Card>
  );
}

/** They are fetched only once they are opened. */
function OwnTurns({ run }: { run: string }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="own-turns" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Planning, and other turns outside tasks</summary>
      {isOpen && <Attempts id={run} run={run} />}
    </details>
  );
}

function percent(part: number, whole: number): string {
  return `${((100 * part) / whole).toFixed(2)}%`;
}

function Member(props: { name: string; turns: TurnRecord[]; cost?: CostView; scale: Scale }): JSX.Element {
  const { name, turns, cost, scale } = props;
  return (
    <div class="member" role="group" aria-label={name}>
      <span class="who" title={name}>
        <strong>{name}</strong> <span class="muted">{count(turns.length, "turn")}</span>
      </span>
      <div class="lanes">
        {lanesOf(turns, scale.now, scale.span / MOST_BARS_IN_LANE).map((lane) => (
          <div class="lane">
            {lane.map((bar) => (
              <TurnBar key={bar.turns[0].number} bar={bar} scale={scale} />
            ))}
          </div>
        ))}
      </div>
      {cost && cost.turns > 0 && (
        <span class="use muted" title={tokenCount(cost.tokens, cost.cached_tokens)}>
          {count(cost.tokens, "token")}, cost {cost.text}
        </span>
      )}
    </div>
  );
}

function TurnBar({ bar: { start, end, turns }, scale }: { bar: Bar; scale: Scale }): JSX.Element {
  const { place } = useTab();
  const [first] = turns;
  const look = turnLook(turns);
  const about = [first.task, first.reason !== "task" && words(first.reason)].filter(Boolean).join(" ");
  const label = turns.length > 1 ? count(turns.length, "turn") : about;
  const tokens = tokenCount(
    sum(turns.map((turn) => turn.tokens)),
    sum(turns.map((turn) => turn.cached_tokens ?? 0)),
  );
  const price = priceOf(turns);
  const facts = [
    label,
    look.word,
    `from ${clock(start)}`,
    duration(end - start),
    tokens,
    price && `cost ${price}`,
  ];
  const title = facts.filter(Boolean).join(", ");
  const props = {
    class: `turn ${look.tone}`,
    style: { left: percent(start - scale.start, scale.span), width: percent(end - start, scale.span) },
    title,
    "aria-label": title,
    children: (
      <span class="line">
        {look.tone !== "ok" && <Sign look={look} />}
        <span class="who">{label}</span>
      </span>
    ),
  };
  if (!first.task) return <span role="img" {...props} />;
  return <TaskLink id={first.task} aria-current={turns.some(({ task }) => task === place.task)} {...props} />;
}
