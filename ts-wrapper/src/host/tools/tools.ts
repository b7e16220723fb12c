// Offers each agent the team tools that it can use.
import type { AnyAgentTool, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { TOOL_NAMES, type JsonValue, type ToolDefinition } from "../../native/generated.ts";
import { ask, runningService } from "../../service/service.ts";
import { withLentFiles } from "../../service/loans.ts";
import {
  filesOfTurn,
  missingFile,
  noteTurnStart,
  passingOn,
  registerAttachments,
} from "../chat/attachments.ts";
import { withHostPaths } from "./deliverables.ts";
import { noteTurn, withGroup, withStanding } from "../chat/known-chats.ts";
import { toolOrigin } from "../chat/origin.ts";
import { withUpstreamHistory, type Caller } from "./upstream.ts";

export function registerTools(api: OpenClawPluginApi): void {
  registerAttachments(api);
  api.registerTool(
    (context) => {
      const origin = withGroup(toolOrigin(context), context.config);
      noteTurn(origin);
      noteTurnStart(origin, context.config);
      const caller = { origin, sandboxed: context.sandboxed === true };
      return runningService()
        ?.toolsFor(origin)
        .map((definition) => hostTool(api, definition, caller));
    },
    { names: TOOL_NAMES },
  );
}

function hostTool(
  api: OpenClawPluginApi,
  { name, description, parameters }: ToolDefinition,
  caller: Caller,
): AnyAgentTool {
  return {
    name,
    label: name,
    description,
    parameters: parameters as AnyAgentTool["parameters"],
    // Tool Search would otherwise hide the schema behind a generic call.
    catalogMode: "direct-only",
    // The host checks arguments against the schema before `execute` could forgive them.
    prepareArguments: (args) => runningService()?.normalize(name, args) ?? args,
    async execute(_, args) {
      const origin = withStanding(caller.origin);
      const given = args as JsonValue;
      const placed =
        caller.sandboxed && name === "team_task"
          ? await withHostPaths(api, origin, given)
          : { origin, args: given };
      const refusal = beginsWork(name, args) ? missingFile(origin) : undefined;
      const answer =
        refusal ??
        (await passingOn(filesOfTurn(origin), (attachments) =>
          ask({ type: "tool", ...placed, tool: name, attachments }),
        ));
      const reply =
        name === "team_handoff"
          ? await withUpstreamHistory(api, answer, caller)
          : await withLentFiles(origin, answer);
      // The host reads `details.status` as the call's own, and a task's FAILED is not the call's.
      const details = reply.error ? { status: "error", error: reply.error } : { reply };
      return {
        content: [{ type: "text", text: JSON.stringify(reply) }],
        details,
        terminate: reply.ends_turn === true,
      };
    },
  };
}

function beginsWork(tool: string, args: unknown): boolean {
  const { action } = (args ?? {}) as { action?: unknown };
  return (tool === "team_run" && action === "start") || (tool === "team_handoff" && action === "send");
}
