// Folds the items of each list into their stage, so that the graph is the one that the config describes.
import type { TaskView } from "../../native/generated.ts";

export interface Stages {
  /** Every task but the items. */
  nodes: TaskView[];
  /** By their stage's task, in the order of its list. Those that a new list has left out are not here. */
  items: Map<string, TaskView[]>;
  /** The id of the node that stands for a task. */
  nodeOf: (id: string) => string;
}

export function foldItems(tasks: TaskView[]): Stages {
  const parts = tasks.flatMap((task) => (task.part?.type === "item" ? [{ task, ...task.part }] : []));
  const wholes = new Map(parts.map(({ task, of }) => [task.id, of]));
  const nodeOf = (id: string): string => wholes.get(id) ?? id;
  const listed = parts
    .filter(({ position }) => position)
    .sort((one, other) => one.position! - other.position!);
  const lists = [...Map.groupBy(listed, ({ of }) => of)];
  return {
    nodes: tasks
      .filter(({ id }) => !wholes.has(id))
      .map((task) => ({ ...task, depends_on: task.depends_on.map(nodeOf) })),
    items: new Map(lists.map(([of, list]) => [of, list.map(({ task }) => task)])),
    nodeOf,
  };
}

/** A task's description, unless it adds nothing to the name. A stage's is the run's goal. */
export function gistOf({ name, description, stage, part }: TaskView): string | null {
  return (stage && part?.type !== "item") || description === name ? null : description;
}
