// Whom a message is for, as far as its channel tells.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";

import type { Message } from "../../native/generated.ts";
import { botId } from "./accounts.ts";
import { channelOf, type Inbound } from "./inbound.ts";
import { ircAddressing } from "./irc-nicks.ts";

type Addressing = Pick<Message, "handles" | "mentioned" | "mentions" | "reply_to">;

/** `@name`, or the `<@id>` of Discord and Slack. An e-mail address is neither. */
const MENTION = /(?<![\p{L}\p{N}_])@!?([\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*)/gu;
const FEISHU_MENTION = /<at user_id="([^"]+)">/g;
const MAX_MENTIONS = 50;

export function addressing(context: Inbound, config: OpenClawConfig): Addressing {
  const channel = channelOf(context);
  const text = context.RawBody ?? "";
  if (channel === "irc") return ircAddressing(context, config);

  const written = [...text.matchAll(MENTION), ...text.matchAll(FEISHU_MENTION)].flatMap(
    ([, name]) => name ?? [],
  );
  return {
    handles: [context.BotUsername, botId(config, channel, context.AccountId)].flatMap(
      (handle) => handle ?? [],
    ),
    mentioned: isMentioned(context, config),
    mentions: [...new Set([...(context.MentionedUserIds ?? []), ...written])].slice(0, MAX_MENTIONS),
    reply_to: repliedTo(context, channel),
  };
}

/** The host also sets `WasMentioned` for a command, and in a thread that the bot has taken part in. */
function isMentioned(context: Inbound, config: OpenClawConfig): boolean {
  const { WasMentioned, ExplicitlyMentionedBot, ImplicitMentionKinds = [], MentionSource } = context;
  if (ExplicitlyMentionedBot === undefined) return WasMentioned === true;
  if (ExplicitlyMentionedBot) return true;
  if (ImplicitMentionKinds.some((kind) => kind === "reply_to_bot" || kind === "quoted_bot")) return true;
  // A pattern that every bot answers to singles none of them out.
  return MentionSource === "mention_pattern" && !config.messages?.groupChat?.mentionPatterns?.length;
}

function repliedTo(context: Inbound, channel: string): string | undefined {
  const { ReplyToId, ReplyToSender, ReplyChain, MessageThreadId } = context;
  // Telegram marks every message in a topic as a reply to the topic's first.
  if (ReplyToId !== undefined && ReplyToId === MessageThreadId?.toString()) return undefined;
  const parent = ReplyChain?.find(({ messageId }) => messageId === ReplyToId);
  if (parent) return parent.senderUsername ?? parent.senderId;
  return channel === "discord" ? ReplyToSender?.replace(/#\d+$/, "") : ReplyToSender;
}
