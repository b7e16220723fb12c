// The plugin's entry point: registers Troupe with OpenClaw.
import type { OpenClawPluginApi, OpenClawPluginDefinition } from "openclaw/plugin-sdk/plugin-entry";
import { workingFolder } from "../cli-members/folders.ts";
import { Service } from "../service/service.ts";
import { introduceBots } from "./chat/bots.ts";
import { abilities } from "./chat/platforms.ts";
import { registerChat } from "./hooks/chat.ts";
import { checkSandboxed } from "./members/checks.ts";
import { registerCli } from "./cli/index.ts";
import { registerCommands } from "./hooks/commands.ts";
import { liveConfig, troupeConfig } from "./gateway/config.ts";
import { registerHandoffs } from "./hooks/handoffs.ts";
import { registerHealth } from "./cli/health.ts";
import { memberTurns } from "./members/members.ts";
import { registerMethods } from "./cli/methods.ts";
import { overlooksCommands, registerMentionedCommands } from "./hooks/mentioned-commands.ts";
import { messaging, messagingFault } from "./hooks/on-demand.ts";
import { hasRepliableChannel, registerPresses, registerReplies } from "./hooks/presses.ts";
import { registerPromptContext } from "./hooks/prompts.ts";
import { announceLoad } from "./gateway/reload.ts";
import { registerRooms } from "./rooms/rooms.ts";
import { registerTab } from "./tab.ts";
import { registerTools } from "./tools/tools.ts";
import { watchTurnStarts } from "./gateway/transcript-writes.ts";

const DEAF_SECTIONS = ["teams", "teamDirs", "schedules", "budget", "retention"];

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
        config: troupeConfig(api, abilities),
        deliver: async (post) => (await messaging()).deliver(api, post),
        workspaceOf: (agent, cli) =>
          cli
            ? workingFolder(stateDir, cli)
            : api.runtime.agent.resolveAgentWorkspaceDir(liveConfig(api), agent),
        checkSandboxed: (check, signal) => checkSandboxed(api, check, signal),
      });
      const { handoff, switching, turns } = api.pluginConfig ?? {};
      if (handoff || switching || turns || overlooksCommands(api)) introduceBots(api);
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
    const hearsChats = sections.some(([key, section]) => section && !DEAF_SECTIONS.includes(key));
    registerCommands(api, hearsChats);
    registerPresses(api);
    if (hearsChats || hasRepliableChannel(api)) {
      registerMentionedCommands(api);
      registerReplies(api);
    }
    if (!hearsChats) return;
    registerChat(api);
    registerRooms(api);
    if (api.pluginConfig?.handoff) registerHandoffs(api, api.pluginConfig.handoff);
  },
};

export default plugin;
