// Troupe's slash commands.
import type { OpenClawPluginApi, OpenClawPluginCommandDefinition } from "openclaw/plugin-sdk/plugin-entry";
import { asChatText } from "../../native/addon.ts";
import { describeProcess } from "../../cli-members/facts.ts";
import type { CommandReply, Request } from "../../native/generated.ts";
import { ask, runningService } from "../../service/service.ts";
import { inert } from "../posts/inert.ts";
import { filesOfMessage, passingOn } from "../chat/attachments.ts";
import { isInteraction } from "../chat/inbound.ts";
import { withGroup } from "../chat/known-chats.ts";
import { messaging } from "./on-demand.ts";
import { commandOrigin } from "../chat/origin.ts";
import { channelsWhere } from "../chat/platforms.ts";

type Name = Extract<Request, { type: "command" }>["name"];

const OWN_COMMAND = /^\/(team|agents?)(?=$|[\s@:])/i;

export function isOwnCommand(text: string): boolean {
  return OWN_COMMAND.test(text);
}

const NOT_RELOADED =
  "The gateway has not yet reloaded Troupe with its new config. Try again shortly, or restart it.";

/** `hearsChats` is whether this copy of the plugin has the hook without which no switch takes effect. */
export function registerCommands(api: OpenClawPluginApi, hearsChats: boolean): void {
  const agent = command(api, "agent", "See or switch which agent answers here");
  api.registerCommand(command(api, "team", "See and steer agent teams"));
  api.registerCommand({
    ...agent,
    handler: (context) =>
      !hearsChats && runningService()?.watchesChats() ? { text: NOT_RELOADED } : agent.handler(context),
  });
  if (api.pluginConfig?.switching) {
    // The host has an `/agents` of its own. A plugin's wins where commands are plain text, and is a conflict
    // on a platform with a command menu. The host takes a list of channels, not of exceptions.
    const channels = channelsWhere(({ lacksMenu }) => lacksMenu);
    api.registerCommand({ ...command(api, "agents", "List the agents"), channels });
  }
}

function command(api: OpenClawPluginApi, name: Name, description: string): OpenClawPluginCommandDefinition {
  return {
    name,
    description,
    acceptsArgs: true,
    // Anyone whom the host admits may look. The engine checks who may change anything.
    requireAuth: false,
    async handler(context) {
      const { isAuthorizedSender: authorized, args = "" } = context;
      // Without the host's messaging, commands.ownerAllowFrom still tells the engine.
      const owner = await messaging().then(
        ({ isOwnersCommand }) => isOwnersCommand(context),
        () => false,
      );
      const origin = withGroup({ ...commandOrigin(context), owner }, context.config);
      const reply = await passingOn(filesOfMessage(origin), (attachments) =>
        ask({ type: "command", name, origin, authorized, args, attachments }),
      );
      const { processes = [], buttons = [] } = reply as Partial<CommandReply>;
      const facts = processes.map((query) => describeProcess(api.runtime.state.resolveStateDir(), query));
      const text = [reply.error ?? reply.text ?? "", ...(await Promise.all(facts)).map(asChatText)].join(
        "\n\n",
      );
      // A command still has to answer on a host whose messaging code does not load.
      const host = await messaging().catch(() => undefined);
      return (
        host?.commandReply(api, origin, { text, buttons }, isInteraction(context.to)) ?? { text: inert(text) }
      );
    },
  };
}
