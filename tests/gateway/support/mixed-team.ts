/** The lead of a mixed team: it gives `coder` one task, and passes its result on. */
export function boss({ step, prompt }) {
  if (step > 0) return;
  const made = /Made \w+\./.exec(prompt)?.[0];
  if (made) return { call: "team_run", args: { action: "complete", result: `The coder says: ${made}` } };
  const tasks = [{ description: "Write the parser", assign_to: "coder" }];
  return { call: "team_task", args: { action: "create", tasks } };
}

/** The arguments with which a worker that was given `prompt` completes its task. */
export function handIn(prompt) {
  const [, task_id] = /Your task: (t\d+)/.exec(prompt);
  return { action: "update", task_id, status: "COMPLETED", result: "Made it." };
}
