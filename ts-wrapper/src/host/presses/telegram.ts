// A press on Telegram. The host has answered the callback query already, so there is no private way to reply.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { buildAgentSessionKey, resolveAgentRoute, sanitizeAgentId } from "openclaw/plugin-sdk/routing";
import type { Origin } from "../../native/generated.ts";
import { settingOf } from "../chat/channel-settings.ts";
import type { Press, Presser } from "./presser.ts";

type Respond = (message: { text: string }) => Promise<void>;

interface TelegramPress extends Press {
  threadId?: number;
  isGroup: boolean;
  callback: { payload: string; chatId: string };
  /** These send plain text. */
  respond: { reply: Respond; editMessage: Respond };
}

const channel = "telegram";

export function telegramPresser(cfg: OpenClawConfig, event: Press): Presser {
  const press = event as TelegramPress;
  const { senderUsername: name, isGroup, respond } = press;
  return {
    value: press.callback.payload,
    origin: () => Promise.resolve().then(() => originOf(cfg, press)),
    name: () => Promise.resolve(name),
    tell: (text) => respond.reply({ text: isGroup && name ? `@${name} ${text}` : text }),
    replace: (text) => respond.editMessage({ text }),
  };
}

function originOf(cfg: OpenClawConfig, press: TelegramPress): Origin {
  const { accountId, conversationId, senderId, isGroup, callback } = press;
  const [{ chatId }, thread] = [callback, press.threadId?.toString()];
  const peer = isGroup
    ? ({ kind: "group", id: conversationId } as const)
    : ({ kind: "direct", id: chatId } as const);
  const parentPeer = isGroup && thread ? { ...peer, id: chatId } : undefined;
  const route = resolveAgentRoute({ cfg, channel, accountId, peer, parentPeer });
  const own = thread && topicAgent(cfg, press, thread);
  const { dmScope, groupScope } = route;
  const { mainKey, identityLinks } = cfg.session ?? {};
  const scope = { channel, accountId, peer, dmScope, groupScope, mainKey, identityLinks };
  return {
    agent: own || route.agentId,
    session: own ? buildAgentSessionKey({ ...scope, agentId: own }) : route.sessionKey,
    channel,
    account: accountId,
    conversation: `${channel}:${chatId}`,
    thread,
    sender: senderId,
    group: isGroup,
  };
}

function topicAgent(cfg: OpenClawConfig, press: TelegramPress, topic: string): string | undefined {
  const [setting, chats] = [settingOf(cfg, channel, press.accountId), press.isGroup ? "groups" : "direct"];
  const chat = setting(chats, press.callback.chatId) ? press.callback.chatId : "*";
  const agent = [topic, "*"].map((id) => setting(chats, chat, "topics", id, "agentId")).find(Boolean);
  return typeof agent === "string" ? sanitizeAgentId(agent) : undefined;
}
