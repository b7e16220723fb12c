// The list of runs.
import type { RunPage, RunStatus, RunView, TeamView } from "../../native/generated.ts";
import type { App } from "./app.ts";
import { h, type Child } from "./dom.ts";
import { date, duration, number, sum } from "./format.ts";
import { card, empty, loaded, notice, table } from "./parts.ts";
import { badge, runLook, tally, TASK_LOOKS } from "./states.ts";

const PAGE = 25;
const STATUSES: RunStatus[] = ["WORKING", "COMPLETED", "FAILED", "CANCELED"];
const HEADINGS = ["Run", "Status", "Team", "Goal", "Tasks", "Tokens", "Cost", "Started", "Time"];

export function runsPage(app: App): Child {
  const { team, status, pages } = app.choices;
  const runs = app.feed.read({ of: "runs", team, status, before: pages.at(-1), limit: PAGE });
  return loaded(app.feed.read({ of: "teams" }), ({ teams }) => [
    teams.map(
      ({ name, obstacle }) => obstacle && notice("attention", `${name} cannot start a run`, obstacle),
    ),
    card(
      "Runs",
      filters(app, teams),
      loaded(runs, (page) => [
        page.runs.length > 0
          ? table(
              HEADINGS,
              page.runs.map((run) => row(run, app.feed.now())),
            )
          : noRuns(app, teams),
        pager(app, page),
      ]),
    ),
  ]);
}

function filters({ choices, choose }: App, teams: TeamView[]): Child {
  // A team that leaves the config stays in the menu while it is chosen.
  const names = new Set([...teams.map(({ name }) => name), ...(choices.team ? [choices.team] : [])]);
  const statuses = STATUSES.map((status): Option<RunStatus> => [status, TASK_LOOKS[status].word]);
  return [
    menu(
      "Team",
      [...names].map((name) => [name, name]),
      choices.team,
      (team) => choose({ team, pages: [] }),
    ),
    menu("Status", statuses, choices.status, (status) => choose({ status, pages: [] })),
  ];
}

type Option<Value> = [value: Value, words: string];

function menu<Value extends string>(
  label: string,
  options: Option<Value>[],
  chosen: Value | undefined,
  pick: (value?: Value) => void,
): Child {
  const onchange = ({ target }: Event): void =>
    pick(((target as HTMLSelectElement).value as Value) || undefined);
  return h(
    "select",
    { "aria-label": label, onchange },
    h("option", { value: "" }, `Any ${label.toLowerCase()}`),
    options.map(([value, words]) =>
      h("option", { value, selected: value === chosen, "data-key": value }, words),
    ),
  );
}

function row(run: RunView, now: number): Child {
  const href = `#runs/${run.id}`;
  return h(
    "tr",
    { "data-key": run.id, class: "opens", onclick: () => (location.hash = href) },
    h("td", {}, h("a", { href, class: "id" }, run.id)),
    h("td", {}, badge(runLook(run))),
    h("td", {}, run.team),
    h("td", { class: "fill", title: run.goal }, run.goal),
    h("td", {}, progress(run)),
    h("td", {}, number(sum(run.usage.map(({ tokens }) => tokens)))),
    h("td", {}, run.cost.turns > 0 && run.cost.text),
    h("td", { class: "muted" }, date(run.started_at)),
    h(
      "td",
      { class: "muted", "data-ticking": run.ended_at === null },
      duration((run.ended_at ?? now) - run.started_at),
    ),
  );
}

function progress(run: RunView): Child {
  const counts = tally(run);
  const title = counts.map(([status, count]) => `${TASK_LOOKS[status].word}: ${count}`).join(", ");
  const parts = counts.map(([status, count]) =>
    h("i", { class: TASK_LOOKS[status].tone, style: `flex: ${count}` }),
  );
  const total = sum(counts.map(([, count]) => count));
  return [
    h("span", { class: "meter", title }, parts),
    `${number(run.tasks.COMPLETED ?? 0)} of ${number(total)}`,
  ];
}

function noRuns({ choices }: App, teams: TeamView[]): Child {
  if (choices.team ?? choices.status ?? choices.pages[0]) return empty("No run matches");
  const ready = teams.find(({ obstacle }) => !obstacle) ?? teams[0];
  if (!ready) return empty("No teams yet", "Run “openclaw troupe init” to start from a ready-made one.");
  return empty("No runs yet", `Ask your agent in a chat, or run: openclaw troupe run ${ready.name} "<goal>"`);
}

function pager({ choices: { pages }, choose }: App, { next }: RunPage): Child {
  if (pages.length === 0 && !next) return null;
  const newer = (): void => choose({ pages: pages.slice(0, -1) });
  const older = (): void => choose({ pages: [...pages, next ?? ""] });
  return h(
    "div",
    { class: "foot", "data-key": "pager" },
    h("button", { disabled: pages.length === 0, onclick: newer }, "Newer"),
    // The last page's answer stands until the next has come.
    h("button", { disabled: !next || next === pages.at(-1), onclick: older }, "Older"),
  );
}
