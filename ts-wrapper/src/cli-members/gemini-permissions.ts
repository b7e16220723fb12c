// Answers Gemini when it asks whether a tool may run. A policy file could say the same, but would replace the
// user's own policies, and its `auto_edit` mode also approves fetching from the web.
import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { RequestPermissionRequest, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import { SERVER_NAME, type CliTurn } from "./driver.ts";

type ToolCall = RequestPermissionRequest["toolCall"];

interface GeminiMeta {
  mcp?: { server_name?: string; tool_name?: string };
}

/** Outside the folder, or a place from which an edit would become a command in a later turn. */
const OFF_LIMITS = /^(\.\.|\.gemini|\.git|\.env)$/i;

export function answerPermission(
  turn: CliTurn,
  { toolCall, options }: RequestPermissionRequest,
): RequestPermissionResponse {
  const isAllowed = isTeamTool(turn, toolCall) || (turn.cli.edit && isEditIn(turn.cwd, toolCall));
  if (!isAllowed) turn.log.write("denied", toolCall.title ?? toolCall.toolCallId);
  // Only ever once: Gemini may save the other answers.
  const option = options.find(({ kind }) => kind === (isAllowed ? "allow_once" : "reject_once"));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

function isTeamTool({ tools }: CliTurn, { _meta }: ToolCall): boolean {
  const { server_name, tool_name = "" } = (_meta?.["gemini-cli"] as GeminiMeta | undefined)?.mcp ?? {};
  return server_name === SERVER_NAME && tools.names.includes(tool_name);
}

function isEditIn(cwd: string, { kind, locations }: ToolCall): boolean {
  if (kind !== "edit" || !locations?.length) return false;
  try {
    const steps = locations.flatMap(({ path }) => relative(cwd, realPath(resolve(cwd, path))).split(sep));
    return !steps.some((step) => OFF_LIMITS.test(step));
  } catch {
    return false;
  }
}

/** Follows links, also on the way to a file that does not exist yet. Throws for a link that leads nowhere. */
function realPath(path: string): string {
  const exists = lstatSync(path, { throwIfNoEntry: false });
  return exists ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
