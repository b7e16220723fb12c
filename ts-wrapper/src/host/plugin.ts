// The plugin's entry point: registers Troupe with OpenClaw.
import type { OpenClawPluginApi, OpenClawPluginDefinition } from "openclaw/plugin-sdk/plugin-entry";
import { Service } from "../service.ts";
import { introduceBots } from "./bots.ts";
import { registerChat } from "./chat.ts";
import { checkSandboxed } from "./checks.ts";
import { registerCli } from "./cli/index.ts";
import { registerCommands } from "./commands.ts";
import { liveConfig, troupeConfig } from "./config.ts";
import { registerHandoffs } from "./handoffs.ts";
import { registerHealth } from "./health.ts";
import { memberTurns } from "./members.ts";
import { registerMethods } from "./methods.ts";
import { messaging, messagingFault } from "./on-demand.ts";
import { registerPromptContext } from "./prompts.ts";
import { announceLoad } from "./reload.ts";
import { registerRooms } from "./rooms.ts";
import { registerTab } from "./tab.ts";
import { registerTools } from "./tools.ts";
import { watchTurnStarts } from "./transcript-writes.ts";

function registerService(api: OpenClawPluginApi): void {
  let service: Service | undefined;
  api.registerService({
    id: "troupe",
    async start({ stateDir, logger }) {
      announceLoad(api);
      void messagingFault().then((fault) => fault && logger.error(fault));
      service = await Service.start({
        stateDir,
        log: logger,
        turns: memberTurns(api, stateDir),
        config: troupeConfig(api),
        deliver: async (notice) => (await messaging()).deliverNotice(api, notice),
        post: async (post) => (await messaging()).sendPost(api, post),
        workspaceOf: (agent) => api.runtime.agent.resolveAgentWorkspaceDir(liveConfig(api), agent),
        checkSandboxed: (check, signal) => checkSandboxed(api, check, signal),
      });
      if (api.pluginConfig?.handoff) introduceBots(api);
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

const plugin: OpenClawPluginDefinition = {
  id: "troupe",
  name: "Troupe",
  register(api) {
    registerCli(api);
    if (api.registrationMode === "cli-metadata") return;
    registerService(api);
    registerTools(api);
    registerPromptContext(api);
    watchTurnStarts(api);
    registerMethods(api);
    registerHealth(api);
    registerTab(api);
    // The mere presence of a dispatch hook makes the host stop saving webchat messages for a restart.
    // An unknown key may be a mistyped "switching".
    const sections = Object.entries(api.pluginConfig ?? {});
    const hearsChats = sections.some(([key, section]) => section && !["teams", "teamDirs"].includes(key));
    registerCommands(api, hearsChats);
    if (!hearsChats) return;
    registerChat(api);
    registerRooms(api);
    if (api.pluginConfig?.handoff) registerHandoffs(api, api.pluginConfig.handoff);
  },
};

export default plugin;
