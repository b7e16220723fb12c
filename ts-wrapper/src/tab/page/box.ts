// One task's box in the graph.
import type { TaskView } from "../../native/generated.ts";
import { h, type Child, type Props } from "./dom.ts";
import { count, number } from "./format.ts";
import { byLook, lookOf, sign } from "./states.ts";

/** Who does it, or what it is if no one member does. */
function roleOf({ part, assignee }: TaskView, items: TaskView[]): string {
  if (part?.type === "fan_out") return items.length > 0 ? count(items.length, "item") : "for each";
  return part?.type === "command" || part?.type === "skipped" ? part.type : assignee;
}

export function box(task: TaskView, items: TaskView[], props: Props): Child {
  const [look, role, tally] = [lookOf(task), roleOf(task, items), byLook(items)];
  const counts = tally.map(([{ word }, { length }]) => `, ${word} ${number(length)}`).join("");
  return h(
    "button",
    {
      ...props,
      class: `task ${look.tone}`,
      title: `${look.word}: ${task.description}${counts}`,
      "aria-label": `${task.id}, ${look.word}, ${role}: ${task.description}${counts}`,
      "data-key": task.id,
      "data-status": task.status,
      "data-part": task.part?.type,
    },
    h(
      "span",
      { class: "line" },
      sign(look),
      h("span", { class: "id" }, task.id),
      h("span", { class: "who" }, role),
    ),
    // Every stage's description is the run's goal.
    h("span", { class: "what" }, task.stage ?? task.description, task.on_failure && ` ↺ ${task.on_failure}`),
    tally.length > 0 &&
      h(
        "span",
        { class: "counts" },
        tally.map(([each, { length }]) => h("span", { class: each.tone }, sign(each), number(length))),
      ),
  );
}
