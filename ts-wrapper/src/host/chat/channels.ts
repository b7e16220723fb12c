// The host's channel plugins, for what its runtime does not offer.
import type { ChannelPlugin } from "openclaw/plugin-sdk/core";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { requestScope } from "../gateway/request-scope.ts";

export type Channel = ChannelPlugin<unknown>;

/** Those of the load that the caller runs in. Empty if the host no longer shows them. */
export async function loadedChannels(): Promise<Channel[]> {
  const channels = (await requestScope())?.pluginRegistry?.channels ?? [];
  return channels.map(({ plugin }) => plugin);
}

/** The channel's own settings for an account, if the config has it complete and turned on. */
export async function usableAccount({ config }: Channel, cfg: OpenClawConfig, id: string): Promise<unknown> {
  // A channel would fill an unknown account in from its default one, and so speak as the wrong bot.
  if (!config.listAccountIds(cfg).some((listed) => listed.toLowerCase() === id.toLowerCase()))
    return undefined;
  const account = config.resolveAccount(cfg, id);
  const isEnabled = config.isEnabled?.(account, cfg) ?? (account as { enabled?: boolean }).enabled !== false;
  return isEnabled && (await config.isConfigured?.(account, cfg)) !== false ? account : undefined;
}
