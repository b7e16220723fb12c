// A turn may spawn subagents and yield. The host goes on with it once they are done, as a run of its own making.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { processWide } from "../../base/shared.ts";

/** The turns that are under way, by session. */
const turns = processWide("turn-prompts", () => new Map<string, { runId: string; system: string }>());

export async function keepingSystem<T>(
  session: string,
  turn: { runId: string; system: string },
  work: () => Promise<T>,
): Promise<T> {
  turns.set(session, turn);
  try {
    return await work();
  } finally {
    if (turns.get(session) === turn) turns.delete(session);
  }
}

/** The role and the goal, for a run that continues a turn. The host would leave them out. */
export function systemForSequel(session: string, runId?: string): string | undefined {
  const turn = turns.get(session);
  return runId && turn?.runId !== runId ? turn?.system : undefined;
}

/** The sessions of the subagents that a session has spawned since then, and of theirs. */
export async function helpersOf(
  api: OpenClawPluginApi,
  sessionKey: string,
  since: number,
): Promise<string[]> {
  const spawned = await api.runtime.tasks.async.runs
    .bindSession({ sessionKey })
    .list()
    .catch(() => []);
  const own = new Set(
    spawned.flatMap((task) => (task.createdAt < since ? [] : (task.childSessionKey ?? []))),
  );
  own.delete(sessionKey);
  return [...own, ...(await Promise.all([...own].map((helper) => helpersOf(api, helper, since)))).flat()];
}
