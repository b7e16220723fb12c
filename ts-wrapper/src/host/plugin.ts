// The plugin's entry point: registers Troupe with OpenClaw.
import type { OpenClawPluginApi, OpenClawPluginDefinition } from "openclaw/plugin-sdk/plugin-entry";
import { ask, Service } from "../service.ts";
import { registerCli } from "./cli.ts";
import { liveConfig, troupeConfig } from "./config.ts";
import { hostDelivery } from "./delivery.ts";
import { inert } from "./inert.ts";
import { commandOrigin } from "./origin.ts";
import { registerTools } from "./tools.ts";
import { hostTurns } from "./turns.ts";

function registerService(api: OpenClawPluginApi): void {
  let service: Service | undefined;
  api.registerService({
    id: "troupe",
    async start({ stateDir, logger }) {
      service = await Service.start({
        stateDir,
        log: logger,
        turns: hostTurns(api),
        config: troupeConfig(api),
        deliver: hostDelivery(api),
        workspaceOf: (agent) => api.runtime.agent.resolveAgentWorkspaceDir(liveConfig(api), agent),
      });
    },
    stop: () => service?.stop(),
  });
  // A gateway that is shutting down refuses and aborts turns long before it stops its services. Reported,
  // those errors would use up the tasks' attempts.
  api.on("gateway_start", (_, { abortSignal: draining }) => {
    if (draining?.aborted) service?.interrupt();
    draining?.addEventListener("abort", () => service?.interrupt(), {
      once: true,
      signal: api.lifecycle.signal,
    });
  });
}

function registerCommand(api: OpenClawPluginApi): void {
  api.registerCommand({
    name: "team",
    description: "See and steer agent teams",
    acceptsArgs: true,
    // Anyone whom the host admits may look. The engine checks who may steer.
    requireAuth: false,
    async handler(context) {
      const { isAuthorizedSender: authorized, args = "" } = context;
      const reply = await ask({
        type: "command",
        name: "team",
        origin: commandOrigin(context),
        authorized,
        args,
      });
      return { text: inert(reply.error ?? reply.text ?? "") };
    },
  });
}

function registerPromptContext(api: OpenClawPluginApi): void {
  api.on("before_prompt_build", async (_, { agentId, sessionKey }) => {
    if (!agentId || !sessionKey) return;
    const { text } = await ask({ type: "context", origin: { agent: agentId, session: sessionKey } });
    return text ? { appendSystemContext: text } : undefined;
  });
}

const plugin: OpenClawPluginDefinition = {
  id: "troupe",
  name: "Troupe",
  register(api) {
    registerCli(api);
    if (api.registrationMode === "cli-metadata") return;
    registerService(api);
    registerTools(api);
    registerCommand(api);
    registerPromptContext(api);
  },
};

export default plugin;
