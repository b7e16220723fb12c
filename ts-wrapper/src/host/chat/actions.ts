// The host's message actions, such as editing, which its runtime offers only to models.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { Undelivered } from "../../service/refusals.ts";
import { loadedChannels } from "./channels.ts";

/** Gives the action's details. The channel's `actions` settings apply. */
export async function runAction(
  cfg: OpenClawConfig,
  { channel, account }: { channel: string; account?: string },
  action: "edit" | "member-info",
  params: Record<string, unknown>,
): Promise<unknown> {
  const plugin = (await loadedChannels()).find(({ id }) => id === channel);
  if (!plugin) throw new Undelivered(`The channel ${channel} is not loaded.`, "failed");
  if (!plugin.actions?.handleAction) throw new Error(`The channel ${channel} has no action "${action}".`);
  // Any other origin stands for a model, which is held to the chat of its turn. No model chose this target.
  const conversationReadOrigin = "direct-operator";
  const request = { channel, action, cfg, params, accountId: account, conversationReadOrigin } as const;
  return (await plugin.actions.handleAction(request)).details;
}
