// A run's tasks as a table, with each stage's items under it.
import type { TaskStatus, TaskView } from "../native/generated.ts";
import { shownTask } from "../native/given-up.ts";
import { table } from "./table.ts";
import { oneLine } from "./text.ts";
import { count } from "./wording.ts";

/** Of a longer list, only the items that are under way or in trouble are shown, and no more than this. */
const ITEMS_SHOWN = 20;
const UNREMARKABLE: TaskStatus[] = ["BLOCKED", "PENDING", "COMPLETED", "CANCELED"];

type Row = Partial<TaskView>;

export function taskTable(tasks: TaskView[]): string {
  const byStage = Map.groupBy(tasks.map(shownTask), ({ part }) => (part?.type === "item" ? part.of : null));
  const rows = (byStage.get(null) ?? []).flatMap((task) => withItems(task, byStage.get(task.id) ?? []));
  return table(rows, {
    TASK: ({ id, part }) => (part?.type === "item" ? `· ${id}` : (id ?? "·")),
    STATUS: ({ status, part, skipped }) =>
      skipped || part?.type === "skipped" ? "skipped" : (status ?? null),
    MEMBER: ({ assignee }) => assignee ?? null,
    AFTER: ({ depends_on = [] }) => depends_on.join(","),
    DESCRIPTION: titleOf,
  });
}

/** A stage's description begins with its name, and so does that of a task with no other. */
function titleOf({ name = "", description = "", stage }: Row): string {
  return stage || oneLine(description).startsWith(name.replace(/…$/, ""))
    ? description
    : `[${name}] ${description}`;
}

function withItems(stage: TaskView, all: TaskView[]): Row[] {
  const placeOf = ({ part }: TaskView): number => (part?.type === "item" && part.position) || 0;
  const items = all.filter(placeOf).sort((one, other) => placeOf(one) - placeOf(other));
  if (items.length === 0) return [stage];
  const tally = [...Map.groupBy(items, ({ status }) => status)].map(
    ([status, { length }]) => `${length.toLocaleString("en")} ${status}`,
  );
  const description = `[${stage.stage}] ${count(items.length, "item")}: ${tally.join(", ")}`;
  const shown =
    items.length <= ITEMS_SHOWN
      ? items
      : items.filter(({ status }) => !UNREMARKABLE.includes(status)).slice(0, ITEMS_SHOWN);
  const rest = `${count(items.length - shown.length, "item")} not shown. --json has them all.`;
  return [
    { ...stage, description },
    ...shown,
    ...(shown.length < items.length ? [{ description: rest }] : []),
  ];
}
