// The items of the chosen stage, a page at a time.
import type { TaskView } from "../../native/generated.ts";
import type { App, Choices } from "./app.ts";
import { h, type Child } from "./dom.ts";
import { number } from "./format.ts";
import { card, empty, table } from "./parts.ts";
import type { Stages } from "./stages.ts";
import { badge, byLook, countButton, lookOf } from "./states.ts";

const PAGE = 10;

type Place = Pick<Choices, "itemState" | "itemPage">;

function matching(items: TaskView[], state: string | undefined): TaskView[] {
  return items.filter((item) => !state || lookOf(item).word === state);
}

/** The filter and the page that show a task. The filter is kept only for an item that passes it. */
export function placeOfItem({ items, nodeOf }: Stages, id: string, state: string | undefined): Place {
  for (const itemState of [state, undefined]) {
    const index = matching(items.get(nodeOf(id)) ?? [], itemState).findIndex((item) => item.id === id);
    if (index >= 0) return { itemState, itemPage: Math.floor(index / PAGE) };
  }
  return { itemState: undefined, itemPage: 0 };
}

export function scrollToItems(): void {
  document.getElementById("items")?.scrollIntoView({ block: "nearest" });
}

export function itemsCard(app: App, { items, nodeOf }: Stages): Child {
  const { task, itemState } = app.choices;
  const all = task && items.get(nodeOf(task));
  if (!all) return null;
  const filters = byLook(all).map(([look, { length }]) =>
    countButton(look, length, {
      title: "Show only these",
      "aria-pressed": String(look.word === itemState),
      onclick: () => app.choose({ itemState: look.word === itemState ? undefined : look.word, itemPage: 0 }),
    }),
  );
  const shown = matching(all, itemState);
  const showAll = h("button", { onclick: () => app.choose({ itemState: undefined }) }, "Show all");
  const none = [empty(`No item is "${itemState}" any more`), h("div", { class: "foot" }, showAll)];
  return card(
    `Items of ${all[0]?.stage}`,
    filters,
    h("div", { id: "items" }, shown.length > 0 ? page(app, shown) : none),
  );
}

function page(app: App, items: TaskView[]): Child {
  const last = Math.ceil(items.length / PAGE) - 1;
  const at = Math.min(app.choices.itemPage, last);
  const shown = items.slice(at * PAGE, (at + 1) * PAGE);
  const turn = (word: string, itemPage: number): Child =>
    h("button", { disabled: itemPage === at, onclick: () => app.choose({ itemPage }) }, word);
  const range = `${number(at * PAGE + 1)} to ${number(at * PAGE + shown.length)} of ${number(items.length)}`;
  const jump = h(
    "select",
    {
      "aria-label": "Page",
      onchange: ({ target }) => app.choose({ itemPage: (target as HTMLSelectElement).selectedIndex }),
    },
    Array.from({ length: last + 1 }, (_, index) =>
      // A list that the reader has used follows `selected` only on a new option.
      h("option", { selected: index === at, "data-key": `${index} ${index === at}` }, `Page ${index + 1}`),
    ),
  );
  return [
    table(
      ["Task", "Status", "Item", "By"],
      shown.map((item) => row(app, item)),
    ),
    last > 0 &&
      h(
        "div",
        { class: "foot" },
        h("span", { class: "muted" }, range),
        turn("Previous", Math.max(0, at - 1)),
        jump,
        turn("Next", Math.min(last, at + 1)),
      ),
  ];
}

function row({ choices, choose }: App, item: TaskView): Child {
  const props = { "aria-current": item.id === choices.task && "true", "data-key": item.id };
  return h(
    "tr",
    { ...props, class: "opens", onclick: () => choose({ task: item.id }) },
    h("td", {}, h("button", { class: "link id" }, item.id)),
    h("td", {}, badge(lookOf(item))),
    h("td", { class: "fill", title: item.description }, item.description),
    h("td", {}, item.assignee),
  );
}
