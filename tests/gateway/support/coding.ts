// What scripted members do in a worktree, with the host's own tools.
import { update } from "./script.ts";

export const read = (path) => ({ call: "read", args: { path } });
export const write = (path, content) => ({ call: "write", args: { path, content } });
export const exec = (command) => ({ call: "exec", args: { command, yieldMs: 120_000 } });
export const handIn = (turn, result = "Done.") => update(turn, "COMPLETED", { result });

export const folderOf = ({ system }) => /## Your folder\n(.*)/.exec(system)?.[1];
export const isRevision = ({ prompt }) => prompt.includes("needs a revision");
export const branchOf = (run) => `troupe/${run}`;

/** The lead's turns: `first` and then the plan, and at the end the result. */
export function lead(turn, tasks, result, first = []) {
  const plan = { call: "team_task", args: { action: "create", tasks } };
  const end = { call: "team_run", args: { action: "complete", result } };
  return (turn.prompt.includes("Plan the work.") ? [...first, plan] : [end])[turn.step];
}
