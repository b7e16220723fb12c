// The chosen task, in full.
import type { TaskView } from "../../native/generated.ts";
import type { App } from "./app.ts";
import { diffButton } from "./branch.ts";
import { h, type Child } from "./dom.ts";
import { count, number, words } from "./format.ts";
import { stagesOf } from "./graph.ts";
import { scrollToItems } from "./items.ts";
import { card, notice, prose } from "./parts.ts";
import { badge, lookOf } from "./states.ts";

const LINKS_SHOWN = 200;

type Show = (task: string) => void;

export function taskLink(id: string, show: Show): Child {
  return h("button", { class: "link id", onclick: () => show(id) }, id);
}

export function taskCard(app: App, tasks: TaskView[], show: Show): Child {
  const { feed, choices, choose } = app;
  if (!choices.task) return null;
  const { view, error } = feed.read({ of: "task", task: choices.task });
  if (error) return notice("danger", "This task cannot be shown", error);
  // The graph's copy has its texts cut short, but is there at once.
  const task = view ?? tasks.find(({ id }) => id === choices.task);
  if (!task) return null;
  const close = h("button", { onclick: () => choose({ task: undefined }) }, "Close");
  const dependents = tasks.filter(({ depends_on }) => depends_on.includes(task.id)).map(({ id }) => id);
  const items = stagesOf(tasks).items.get(task.id);
  const fields: [string, Child][] = [
    ["To do", prose(task.description)],
    ["Instructions", task.instructions && prose(task.instructions)],
    ["Now", prose(task.explanation)],
    ["Result", task.result && prose(task.result)],
    ["Also said", task.said && prose(task.said)],
    ["Comment", task.comment && prose(task.comment)],
    ["Note", task.message && prose(task.message)],
    ["Feedback", task.feedback && prose(task.feedback)],
    ["Handed in", task.deliverables.length > 0 && prose(deliverables(task))],
    ["Changes", task.files_changed ? diffButton(app, task.id, task.files_changed) : null],
    doer(task),
    ["Stage", task.stage],
    ["If it fails", task.on_failure && `Stage ${task.on_failure} is redone`],
    ["Items", items && h("button", { class: "link", onclick: scrollToItems }, count(items.length, "item"))],
    ["Item of", itemOf(task, show)],
    ["Sent back", task.revisions > 0 && count(task.revisions, "time")],
    ["Needs", links(task.depends_on, show)],
    ["Needed by", links(dependents, show)],
  ];
  const rows = fields.map(
    ([name, value]) => value && h("div", { "data-key": name }, h("dt", {}, name), h("dd", {}, value)),
  );
  return card(`Task ${task.id}`, [badge(lookOf(task)), close], h("dl", {}, rows));
}

function doer({ part, assignee, routing_reason }: TaskView): [string, Child] {
  if (part?.type === "skipped" || part?.type === "fan_out") return ["Member", null];
  if (part && assignee === "Troupe") return ["Done by", "A command, with no model"];
  return ["Member", `${assignee} (${words(routing_reason)})`];
}

function itemOf({ part }: TaskView, show: Show): Child {
  if (part?.type !== "item") return null;
  return [taskLink(part.of, show), part.position === null && ", until a new list left it out"];
}

function deliverables(task: TaskView): string {
  return task.deliverables.map(({ kind, location }) => `${kind}: ${location}`).join("\n");
}

function links(ids: string[], show: Show): Child {
  const rest = ids.length > LINKS_SHOWN && `and ${number(ids.length - LINKS_SHOWN)} more`;
  return (
    ids.length > 0 &&
    h(
      "div",
      { class: "links" },
      ids.slice(0, LINKS_SHOWN).map((id) => taskLink(id, show)),
      rest,
    )
  );
}
