// Words the log's entries about a run's tasks. An item of a list gets one line, unless something goes wrong.
import type { Activity, TaskView } from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";

const LEADS: Record<string, string> = { task_created: "new task: ", deliverable_added: "deliverable: " };
const TITLE_CHARS = 60;
/** The assignee of what no member does. */
const ENGINE = "Troupe";

export function isAboutTask({ metadata }: Activity): boolean {
  return typeof metadata.assigned_to === "string";
}

export class TaskLines {
  #tasks = new Map<string | null, TaskView>();
  /** Each item's status, as far as the log has been told. */
  readonly #statuses = new Map<string, unknown>();

  /** Reads the tasks again if these entries may have added one or changed a list. */
  prepare(folder: StateFolder, run: string, entries: Activity[]): void {
    const isNews = ({ target_id }: Activity): boolean =>
      !this.#tasks.has(target_id) || this.#tasks.get(target_id)?.part?.type === "fan_out";
    if (!entries.filter(isAboutTask).some(isNews)) return;
    const { tasks } = folder.view({ of: "tasks", run, max_chars: TITLE_CHARS });
    this.#tasks = new Map(tasks.map((task) => [task.id, task]));
  }

  /** Takes each entry once, in order. Null for one that is not worth a line. */
  tell({ kind, description, target_id, metadata }: Activity): string | null {
    const task = this.#tasks.get(target_id);
    const doer = task?.assignee === ENGINE ? ENGINE : (metadata.assigned_to as string);
    const news = `${LEADS[kind] ?? ""}${description}`;
    const name = task && kind !== "task_created" ? ` (${task.name})` : "";
    if (task?.part?.type !== "item") return `${target_id}${name} ${doer}: ${news}`;

    const before = this.#statuses.get(task.id) ?? "BLOCKED";
    this.#statuses.set(task.id, metadata.status);
    if ((before === "BLOCKED" || before === "PENDING") && kind !== "task_failed") return null;
    const words = kind === "task_completed" ? `done (${this.#tally(task.part.of)})` : news;
    return `${target_id} ${doer}: ${task.description}: ${words}`;
  }

  #tally(stage: string): string {
    const items = [...this.#tasks.values()].filter(
      ({ part }) => part?.type === "item" && part.of === stage && part.position !== null,
    );
    return `${items.filter(({ id }) => this.#statuses.get(id) === "COMPLETED").length}/${items.length}`;
  }
}
