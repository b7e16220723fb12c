// The chosen task, in full.
import type { TaskView } from "../../native/generated.ts";
import type { App } from "./app.ts";
import { diffButton } from "./branch.ts";
import { h, type Child } from "./dom.ts";
import { count, number, words } from "./format.ts";
import { card, notice, prose } from "./parts.ts";
import { badge, TASK_LOOKS } from "./states.ts";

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
  const fields: [string, Child][] = [
    ["To do", prose(task.description)],
    ["Now", prose(task.explanation)],
    ["Result", task.result && prose(task.result)],
    ["Also said", task.said && prose(task.said)],
    ["Comment", task.comment && prose(task.comment)],
    ["Note", task.message && prose(task.message)],
    ["Feedback", task.feedback && prose(task.feedback)],
    ["Handed in", task.deliverables.length > 0 && prose(deliverables(task))],
    ["Changes", task.files_changed ? diffButton(app, task.id, task.files_changed) : null],
    ["Member", `${task.assignee} (${words(task.routing_reason)})`],
    ["Stage", task.stage],
    ["Sent back", task.revisions > 0 && count(task.revisions, "time")],
    ["Needs", links(task.depends_on, show)],
    ["Needed by", links(dependents, show)],
  ];
  const rows = fields.map(
    ([name, value]) => value && h("div", { "data-key": name }, h("dt", {}, name), h("dd", {}, value)),
  );
  return card(`Task ${task.id}`, [badge(TASK_LOOKS[task.status]), close], h("dl", {}, rows));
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
