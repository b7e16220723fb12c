// One run.
import type { Activity, RunView } from "../../native/generated.ts";
import type { App } from "./app.ts";
import { branchCard, diffCard } from "./branch.ts";
import { h, type Child } from "./dom.ts";
import { clock, count, date, duration, sum, tokenCount, words } from "./format.ts";
import { graphCard, showTask, stagesOf } from "./graph.ts";
import { itemsCard } from "./items.ts";
import { card, empty, loaded, notice, prose } from "./parts.ts";
import { badge, DELAY_LOOKS, runLook } from "./states.ts";
import { taskCard, taskLink } from "./task.ts";
import { timelineCard } from "./timeline.ts";

const TASK_CHARS = 120;
const ACTIVITY_STEP = 100;
const ACTORS: Record<string, string> = {
  __leader__: "requester",
  __command__: "a person",
  __system__: "Troupe",
};

export function runPage(app: App, id: string): Child {
  return loaded(app.feed.read({ of: "run", run: id }), (run) => {
    const final = run.ended_at !== null && run.running === 0;
    const tasks = app.feed.read({ of: "tasks", run: id, max_chars: TASK_CHARS }, { final });
    const turns = app.feed.read({ of: "turns", run: id }, { final });
    const all = tasks.view?.tasks ?? [];
    const show = (task: string): void => showTask(app, all, task);
    return [
      summary(run, app.feed.now()),
      outcome(run),
      branchCard(app, run),
      diffCard(app, run),
      h(
        "div",
        { class: "columns", "data-key": "columns" },
        h(
          "div",
          {},
          graphCard(app, run, tasks),
          itemsCard(app, stagesOf(all)),
          timelineCard(app, run, turns, show),
        ),
        h("aside", {}, taskCard(app, all, show), activityCard(app, run, show)),
      ),
    ];
  });
}

function summary(run: RunView, now: number): Child {
  const facts = [
    `Started ${date(run.started_at)}`,
    duration((run.ended_at ?? now) - run.started_at),
    count(sum(run.usage.map(({ turns }) => turns)), "turn"),
    tokenCount(run.cost.tokens, run.cost.cached_tokens),
    run.cost.turns > 0 && `Cost: ${run.cost.text}`,
    run.schedule && h("a", { href: "#schedules" }, `Schedule ${run.schedule}`),
    run.rounds > 0 && `${count(run.rounds, "round")} of rework`,
    run.resumed_as && h("a", { href: `#runs/${run.resumed_as}` }, `Resumed as ${run.resumed_as}`),
  ];
  return h(
    "div",
    { class: "summary", "data-ticking": run.ended_at === null },
    h("h1", {}, run.goal),
    h(
      "p",
      { class: "facts" },
      badge(runLook(run)),
      h("span", {}, h("strong", {}, run.team), " ", h("span", { class: "id" }, run.id)),
      facts.map((fact) => fact && h("span", {}, fact)),
    ),
    run.inputs && inputs(run.inputs),
  );
}

function inputs(values: Record<string, string>): Child {
  const pairs = Object.entries(values).map(([name, value]) => [
    h("span", { class: "muted who", title: name }, name),
    value ? prose(value) : h("em", { class: "muted" }, "empty"),
  ]);
  return h("section", { class: "inputs", "aria-label": "Inputs" }, pairs);
}

function outcome({ waiting, delay, delay_kind, reason, result, status }: RunView): Child {
  const look = delay_kind && DELAY_LOOKS[delay_kind];
  return [
    waiting.length > 0 && notice("attention", "Waiting for you", ...waiting),
    look && delay && notice(look.tone, look.word, delay),
    reason &&
      (status === "FAILED"
        ? notice("danger", "Why it failed", reason)
        : notice("idle", "Why it ended", reason)),
    result && notice("ok", "Result", result),
  ];
}

function activityCard({ feed, choices, choose }: App, run: RunView, show: (task: string) => void): Child {
  const limit = ACTIVITY_STEP * 2 ** choices.moreActivity;
  const more = (): void => choose({ moreActivity: choices.moreActivity + 1 });
  const list = (entries: Activity[]): Child =>
    h(
      "ol",
      { class: "activity" },
      entries.toReversed().map((entry) => activityLine(entry, show)),
      entries.length >= limit && h("li", { class: "foot" }, h("button", { onclick: more }, "Show earlier")),
    );
  const answer = feed.read({ of: "activity", run: run.id, limit });
  return card(
    "Activity",
    null,
    loaded(answer, ({ entries }) => (entries.length > 0 ? list(entries) : empty("Nothing yet"))),
  );
}

function activityLine(entry: Activity, show: (task: string) => void): Child {
  const target = entry.target_id ?? "";
  return h(
    "li",
    { "data-key": entry.id },
    h(
      "div",
      { class: "line" },
      h("strong", {}, ACTORS[entry.agent] ?? entry.agent),
      h("span", { class: "muted" }, words(entry.kind)),
      /^t\d+$/.test(target) && taskLink(target, show),
      h("time", { title: date(entry.timestamp) }, clock(entry.timestamp)),
    ),
    h("p", {}, entry.description),
  );
}
