// A task that was canceled because it failed is shown to people as failed.
import type { RunView, TaskView } from "./generated.ts";

export function shownTask(task: TaskView): TaskView {
  return task.given_up ? { ...task, status: "FAILED" } : task;
}

export function shownCounts({ tasks, given_up = 0 }: RunView): RunView["tasks"] {
  return { ...tasks, FAILED: (tasks.FAILED ?? 0) + given_up, CANCELED: (tasks.CANCELED ?? 0) - given_up };
}
