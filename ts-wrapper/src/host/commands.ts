// Troupe's slash commands.
import type { OpenClawPluginApi, OpenClawPluginCommandDefinition } from "openclaw/plugin-sdk/plugin-entry";
import type { Request } from "../generated.ts";
import { ask } from "../service.ts";
import { inert } from "./inert.ts";
import { commandOrigin } from "./origin.ts";

type Name = Extract<Request, { type: "command" }>["name"];

const OWN_COMMAND = /^\/(team|agents?)(?=$|[\s@:])/i;
/**
 * The host has an `/agents` of its own. A plugin's wins where commands are plain text, and is a conflict on a
 * platform with a command menu. The host takes a list of channels, not of exceptions.
 */
const WITHOUT_MENU = ["webchat", "irc", "signal", "whatsapp", "imessage", "matrix", "googlechat", "msteams"];

export function isOwnCommand(text: string): boolean {
  return OWN_COMMAND.test(text);
}

export function registerCommands(api: OpenClawPluginApi): void {
  api.registerCommand(command("team", "See and steer agent teams"));
  api.registerCommand(command("agent", "See or switch which agent answers here"));
  if (api.pluginConfig?.switching) {
    api.registerCommand({ ...command("agents", "List the agents"), channels: WITHOUT_MENU });
  }
}

function command(name: Name, description: string): OpenClawPluginCommandDefinition {
  return {
    name,
    description,
    acceptsArgs: true,
    // Anyone whom the host admits may look. The engine checks who may change anything.
    requireAuth: false,
    async handler(context) {
      const { isAuthorizedSender: authorized, args = "" } = context;
      const reply = await ask({ type: "command", name, origin: commandOrigin(context), authorized, args });
      return { text: inert(reply.error ?? reply.text ?? "") };
    },
  };
}
