// What a run is measured against: a plugin that starts turns one after another with Troupe's own host call,
// and stores, checks and counts nothing.
import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import type {
  AnyAgentTool,
  OpenClawPluginApi,
  OpenClawPluginDefinition,
} from "openclaw/plugin-sdk/plugin-entry";

export interface DirectTurn {
  agent: string;
  message: string;
  system: string;
}

const SESSION = ":subagent:direct-";
const WAIT_MS = 180_000;

const report: AnyAgentTool = {
  name: "report",
  label: "report",
  description: "Report the result.",
  parameters: { type: "object", properties: { result: { type: "string" } } },
  catalogMode: "direct-only",
  execute: () =>
    Promise.resolve({
      content: [{ type: "text", text: '{"status":"COMPLETED"}' }],
      details: {},
      terminate: true,
    }),
};

async function runInOrder({ runtime: { subagent } }: OpenClawPluginApi, turns: DirectTurn[]): Promise<void> {
  for (const { agent, message, system } of turns) {
    const { runId } = await subagent.run({
      sessionKey: `agent:${agent}${SESSION}${randomUUID()}`,
      message,
      extraSystemPrompt: system,
      lane: "subagent",
    });
    const { status, error } = await subagent.waitForRun({ runId, timeoutMs: WAIT_MS });
    if (status !== "ok") throw new Error(`A turn ended with ${error ?? status}`);
  }
}

const plugin: OpenClawPluginDefinition = {
  id: "direct",
  register(api) {
    // Troupe starts its turns from its service too, and not with the authority of a client.
    let inService = AsyncLocalStorage.snapshot();
    api.registerService({ id: "direct", start: () => void (inService = AsyncLocalStorage.snapshot()) });
    api.registerTool(({ sessionKey }) => (sessionKey?.includes(SESSION) ? report : null), { name: "report" });
    api.registerGatewayMethod(
      "direct.run",
      async ({ params, respond }) => {
        await inService(runInOrder, api, params.turns as DirectTurn[]);
        respond(true, {});
      },
      { scope: "operator.admin" },
    );
  },
};

export default plugin;
