// How a sender stands with the host: whether it takes them for its owner, and lets them run commands.
import { resolveCommandAuthorization } from "openclaw/plugin-sdk/command-auth-native";
import type { OpenClawConfig, PluginCommandContext } from "openclaw/plugin-sdk/plugin-entry";
import type { Origin } from "../../native/generated.ts";

/** The host tells this only to its own commands, so it is asked again. */
export function isOwnersCommand(context: PluginCommandContext): boolean {
  const ctx = {
    Provider: context.channel,
    AccountId: context.accountId,
    SenderId: context.senderId,
    GatewayClientScopes: context.gatewayClientScopes,
  };
  return resolveCommandAuthorization({ ctx, cfg: context.config, commandAuthorized: false }).senderIsOwner;
}

/** Whether the host's own agent may answer when the engine cannot say who should. */
export function mayGoUnswitched(cfg: OpenClawConfig, { owner, authorized }: Origin): boolean {
  const hasOwner = cfg.commands?.ownerAllowFrom?.some((entry) => !`${entry}`.trim().endsWith("*"));
  return owner === true || (authorized === true && !hasOwner);
}
