// The dependency graph.
import type { RunView, TasksView, TaskView } from "../../native/generated.ts";
import type { App } from "./app.ts";
import { box } from "./box.ts";
import { h, svg, type Child } from "./dom.ts";
import type { Answer } from "./feed.ts";
import { gridFor, heightOf, leftOf, strokes, topOf, type Band, type Grid } from "./grid.ts";
import { placeOfItem } from "./items.ts";
import { layOut, type Cell, type Layout } from "./layout.ts";
import { card, empty, loaded } from "./parts.ts";
import { foldItems, type Stages } from "./stages.ts";
import { byLook, countButton } from "./states.ts";

const MOST_ROOMY = 30;
/** Of a larger graph, only the part near the visible one is drawn. */
const MOST_DRAWN_WHOLE = 400;
const SCROLL_STEP = 400;

type Plan = Layout<TaskView> & { grid: Grid; stages: Stages };

/** Works anew only for other arguments, since the page is drawn every second while a run goes on. */
function remembering<Args extends unknown[], Value>(
  work: (...args: Args) => Value,
): (...args: Args) => Value {
  let latest: { args: Args; value: Value } | undefined;
  return (...args) => {
    if (!latest?.args.every((each, index) => each === args[index])) latest = { args, value: work(...args) };
    return latest.value;
  };
}

export const stagesOf = remembering(foldItems);

const planFor = remembering((tasks: TaskView[], room: number): Plan => {
  const stages = stagesOf(tasks);
  const grid = gridFor(room, stages.nodes.length > MOST_ROOMY);
  return { grid, stages, ...layOut(stages.nodes, grid.columns) };
});

/** The cells and edges between two heights, and apart from them the chosen task's edges. */
const partOf = remembering(({ grid, rows, cells }: Plan, top: number, bottom: number, chosen: string) => {
  const own = cells.get(chosen);
  const ownEdges = own ? [...edgesInto(own), ...own.neededBy.map((next): Edge => [own, next])] : [];
  return {
    cells: rows.filter((_, row) => topOf(grid, row) >= top && topOf(grid, row) <= bottom).flat(),
    edges: outline(grid, rows.flat().flatMap(edgesInto), [top, bottom]),
    chosenEdges: outline(grid, ownEdges, [top, bottom]),
  };
});

export function graphCard(app: App, run: RunView, answer: Answer<TasksView>): Child {
  const none =
    run.ended_at === null
      ? empty("No tasks yet", "They appear as they are planned.")
      : empty("It had no tasks");
  return card(
    "Tasks",
    legend(app, answer.view?.tasks ?? []),
    loaded(answer, ({ tasks }) => (tasks.length > 0 ? graph(app, tasks) : none)),
  );
}

/** Draws the page again if the graph was drawn for another width or scroll position than its pane has. */
export function measureGraph({ choices, choose }: App): void {
  const pane = document.getElementById("graph");
  if (!pane) return;
  const [graphWidth, graphTop] = [pane.clientWidth, Math.floor(pane.scrollTop / SCROLL_STEP) * SCROLL_STEP];
  if (graphWidth !== choices.graphWidth || graphTop !== choices.graphTop) choose({ graphWidth, graphTop });
}

/** Chooses a task, and scrolls the graph to it if it is out of sight. */
export function showTask({ choices, choose }: App, tasks: TaskView[], id: string): void {
  choose({ task: id, ...placeOfItem(stagesOf(tasks), id, choices.itemState) });
  const { grid, cells, stages } = planFor(tasks, choices.graphWidth);
  const [pane, cell] = [document.getElementById("graph"), cells.get(stages.nodeOf(id))];
  if (!pane || !cell) return;
  const top = topOf(grid, cell.row);
  if (top < pane.scrollTop || top + grid.height > pane.scrollTop + pane.clientHeight)
    pane.scrollTop = top - (pane.clientHeight - grid.height) / 2;
}

/** Each entry steps through the tasks that have its look. */
function legend(app: App, tasks: TaskView[]): Child {
  function showNext(alike: TaskView[]): void {
    const next = alike[(alike.findIndex(({ id }) => id === app.choices.task) + 1) % alike.length];
    if (next) showTask(app, tasks, next.id);
  }
  return byLook(tasks).map(([look, alike]) =>
    countButton(look, alike.length, { title: "Go to the next one", onclick: () => showNext(alike) }),
  );
}

function graph(app: App, tasks: TaskView[]): Child {
  const { graphTop, graphWidth, task = "" } = app.choices;
  // The first drawing only measures the pane.
  if (graphWidth === 0) return h("div", { id: "graph" });
  const plan = planFor(tasks, graphWidth);
  const { grid, cells, stages } = plan;
  const chosen = stages.nodeOf(task);
  const height = heightOf(grid, plan.rows.length);
  const part =
    cells.size <= MOST_DRAWN_WHOLE
      ? partOf(plan, 0, height, chosen)
      : partOf(plan, graphTop - SCROLL_STEP, graphTop + innerHeight + SCROLL_STEP, chosen);
  return h(
    "div",
    { id: "graph", onscroll: () => measureGraph(app), class: cells.size > MOST_ROOMY && "dense" },
    h(
      "div",
      { class: "sheet", style: `height: ${height}px; --width: ${grid.width}px; --height: ${grid.height}px` },
      svg(
        "svg",
        { "aria-hidden": "true" },
        svg("path", { class: "edges", d: part.edges }),
        svg("path", { class: "edges chosen", d: part.chosenEdges }),
      ),
      part.cells.map((cell) => placedBox(app, plan, cell)),
    ),
  );
}

type Edge = [from: Cell, to: Cell];

function edgesInto(cell: Cell): Edge[] {
  return cell.needs.map((need) => [need, cell]);
}

function outline(grid: Grid, edges: Edge[], band: Band): string {
  return [...new Set(edges.flatMap(([from, to]) => strokes(grid, from, to, band)))].join("");
}

function placedBox(app: App, { grid, stages }: Plan, { task, row, column }: Cell<TaskView>): Child {
  const { task: chosen = "" } = app.choices;
  return box(task, stages.items.get(task.id) ?? [], {
    style: `left: ${leftOf(grid, column)}px; top: ${topOf(grid, row)}px`,
    "aria-pressed": String(task.id === stages.nodeOf(chosen)),
    onclick: () =>
      app.choose({ task: task.id === chosen ? undefined : task.id, itemState: undefined, itemPage: 0 }),
  });
}
