// What each member did when, and what that cost.
import type { CostView, RunView, TurnEnd, TurnRecord, TurnsView } from "../../native/generated.ts";
import type { App } from "./app.ts";
import { h, type Child } from "./dom.ts";
import type { Answer } from "./feed.ts";
import { clock, count, duration, number, priceOf, sum, tokenCount, words } from "./format.ts";
import { lanesOf, ticksOf, type Bar } from "./lanes.ts";
import { card, empty, loaded } from "./parts.ts";
import { sign, TASK_LOOKS, type Look } from "./states.ts";

const MOST_BARS_IN_LANE = 150;

/** Worst first: a bar of several turns takes the first look that any of them has. */
const TURN_LOOKS: [TurnEnd | null, Look][] = [
  [null, { ...TASK_LOOKS.WORKING, word: "Under way" }],
  ["error", TASK_LOOKS.FAILED],
  ["aborted", { ...TASK_LOOKS.CANCELED, word: "Stopped" }],
  ["ok", { ...TASK_LOOKS.COMPLETED, word: "Ended" }],
];

interface Scale {
  start: number;
  span: number;
  now: number;
  mostTokens: number;
  chosen?: string;
  show: (task: string) => void;
}

export function timelineCard(app: App, run: RunView, answer: Answer<TurnsView>, show: Scale["show"]): Child {
  const draw = ({ turns }: TurnsView): Child => {
    if (turns.length === 0) return empty("No member has had a turn");
    const now = app.feed.now();
    const end = turns.reduce((last, turn) => Math.max(last, turn.ended_at ?? now), run.ended_at ?? now);
    const mostTokens = run.usage.reduce((most, { tokens }) => Math.max(most, tokens), 1);
    const span = Math.max(1000, end - run.started_at);
    const scale = { start: run.started_at, span, now, mostTokens, chosen: app.choices.task, show };
    const rows = [...Map.groupBy(turns, ({ member }) => member)].map(([member, own]) => {
      const cost = run.usage.find((each) => each.member === member)?.cost;
      return memberRow(member, cost, own, scale);
    });
    return h("div", { class: "timeline", "data-ticking": run.running > 0 }, axis(span), rows);
  };
  return card("Members", null, loaded(answer, draw));
}

function percent(part: number, whole: number): string {
  return `${((100 * part) / whole).toFixed(2)}%`;
}

function axis(span: number): Child {
  const ticks = ticksOf(span).map((at) => h("span", { style: `left: ${percent(at, span)}` }, duration(at)));
  return h(
    "div",
    { class: "axis" },
    h("span"),
    h("div", { class: "lane" }, ticks),
    h("span", { class: "use" }, "Tokens"),
    h("span", { class: "price" }, "Cost"),
  );
}

function memberRow(member: string, cost: CostView | undefined, turns: TurnRecord[], scale: Scale): Child {
  const { tokens = 0, cached_tokens = 0 } = cost ?? {};
  const lanes = lanesOf(turns, scale.now, scale.span / MOST_BARS_IN_LANE);
  const share = h("i", { class: "busy", style: `width: ${percent(tokens, scale.mostTokens)}` });
  return h(
    "div",
    { class: "member", role: "group", "aria-label": member, "data-key": member },
    h(
      "span",
      { class: "who", title: member },
      h("strong", {}, member),
      " ",
      h("span", { class: "muted" }, count(turns.length, "turn")),
    ),
    h(
      "div",
      {},
      lanes.map((lane) =>
        h(
          "div",
          { class: "lane" },
          lane.map((each) => bar(each, scale)),
        ),
      ),
    ),
    h(
      "span",
      { class: "use", title: tokenCount(tokens, cached_tokens) },
      h("span", { class: "meter" }, share),
      number(tokens),
    ),
    h("span", { class: "price" }, cost && cost.turns > 0 && cost.text),
  );
}

function bar({ start, end, turns }: Bar, scale: Scale): Child {
  const [first] = turns;
  const [, look = TASK_LOOKS.WORKING] =
    TURN_LOOKS.find(([how]) => turns.some((turn) => turn.end === how)) ?? [];
  const about = [first.task, first.reason !== "task" && words(first.reason)].filter(Boolean).join(" ");
  const label = turns.length > 1 ? count(turns.length, "turn") : about;
  const tokens = tokenCount(
    sum(turns.map((turn) => turn.tokens)),
    sum(turns.map((turn) => turn.cached_tokens ?? 0)),
  );
  const price = priceOf(turns);
  const title = [
    label,
    look.word,
    `from ${clock(start)}`,
    duration(end - start),
    tokens,
    ...(price ? [`cost ${price}`] : []),
  ].join(", ");
  return h(
    "button",
    {
      class: `turn ${look.tone}`,
      style: `left: ${percent(start - scale.start, scale.span)}; width: ${percent(end - start, scale.span)}`,
      title,
      "aria-label": title,
      "aria-pressed": first.task && String(turns.some(({ task }) => task === scale.chosen)),
      "data-key": first.number,
      onclick: () => first.task && scale.show(first.task),
    },
    h("span", {}, look.tone !== "ok" && sign(look), h("span", {}, label)),
  );
}
