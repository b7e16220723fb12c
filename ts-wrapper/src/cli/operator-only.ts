// Keeps agents from acting as the operator by mistake.

/** Through its shell, an agent would pass over `requesters`, and a member could approve its own work. */
export function refuseAgents(): void {
  if (process.env.OPENCLAW_SHELL !== "exec") return;
  throw new Error(
    "This command acts as the operator, so it is not for an agent's shell. " +
      "Use the team_run and team_task tools, or ask the user to run it.",
  );
}
