// The session in which an agent hears a chat, for a chat that Troupe knows only by its address.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { buildAgentSessionKey, resolveAgentRoute } from "openclaw/plugin-sdk/routing";
import type { Origin } from "../../native/generated.ts";
import { loadedChannels } from "./channels.ts";
import { chatId } from "./origin.ts";

type Chat = Origin & { channel: string; conversation: string };

export async function sessionOfChat(cfg: OpenClawConfig, chat: Chat): Promise<string> {
  const { agent: agentId, channel, account: accountId, conversation: target, thread: threadId } = chat;
  const { messaging } = (await loadedChannels()).find(({ id }) => id === channel) ?? {};
  const route = await messaging?.resolveOutboundSessionRoute?.({ cfg, agentId, accountId, target, threadId });
  // A key that names the chat is at worst one that nobody uses.
  if (!route) return keyOfPeer(chat, { kind: chat.group === false ? "direct" : "group", id: chatId(chat) });
  // The channel goes by the gateway's scopes, and a binding may keep apart what they would merge.
  const bound = resolveAgentRoute({ cfg, channel, accountId, peer: route.peer, defaultAgentId: agentId });
  if (bound.agentId !== agentId) return keyOfPeer(chat, route.peer);
  return route.sessionKey.replace(route.baseSessionKey, () => bound.sessionKey);
}

function keyOfPeer(
  { agent: agentId, channel }: Chat,
  peer: { kind: "direct" | "group" | "channel"; id: string },
): string {
  return buildAgentSessionKey({ agentId, channel, peer, dmScope: "per-channel-peer" });
}
