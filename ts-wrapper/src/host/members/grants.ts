// Holds spawned members to their grants. Each runs as a session of its orchestrator's agent, so the host's own
// policy is the ceiling, and these hooks take away what was not granted.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { SPAWNED_SESSION_SUFFIX, type Grant } from "../../native/generated.ts";
import { processWide } from "../../base/shared.ts";

/** The grants of the turns that are under way, by session. */
const grants = processWide("grants", () => new Map<string, Grant>());

/** Tool Search and code mode reach other tools through these, and each such call is checked by itself. */
const GO_BETWEENS = ["tool_search", "tool_search_code", "tool_describe", "tool_call", "wait"];

/** Undefined for any session but a spawned member's. Outside its turns, that has no tools. */
export function grantedTools(session = ""): string[] | undefined {
  if (!session.includes(":subagent:troupe-") || !session.endsWith(SPAWNED_SESSION_SUFFIX)) return undefined;
  return grants.get(session)?.tools ?? [];
}

export async function underGrant<T>(session: string, grant: Grant, turn: () => Promise<T>): Promise<T> {
  grants.set(session, grant);
  try {
    return await turn();
  } finally {
    if (grants.get(session) === grant) grants.delete(session);
  }
}

/** Whether this copy of the plugin guards tool calls. A team's folder may make it dynamic at any time. */
export function guardsGrants(api: OpenClawPluginApi): boolean {
  const teams = Object.values(api.pluginConfig?.teams ?? {}) as ({ dynamic?: unknown } | null)[];
  return Boolean(api.pluginConfig?.teamDirs) || teams.some((team) => team?.dynamic);
}

/** The host skips a prompt hook that fails or is not permitted, but blocks a call if this one fails. */
export function registerGrantGuard(api: OpenClawPluginApi): void {
  if (!guardsGrants(api)) return;
  api.on("before_tool_call", ({ toolName, toolKind }, { sessionKey }) => {
    const tools = grantedTools(sessionKey);
    const isGoBetween = toolKind === "code_mode_exec" || GO_BETWEENS.includes(toolName);
    if (!tools || isGoBetween || tools.includes(toolName.toLowerCase())) return;
    return { block: true, blockReason: `Your orchestrator did not grant you ${toolName}.` };
  });
}
