// Whom a message is for, as far as its channel tells.
import { buildMentionRegexes } from "openclaw/plugin-sdk/channel-inbound";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";

import type { Message } from "../../native/generated.ts";
import { botId } from "./accounts.ts";
import { channelOf, type Inbound } from "./inbound.ts";
import { ircAddressing } from "./irc-nicks.ts";
import { namesOfAllBots, namesOfBot } from "./known-names.ts";
import { isCrowd, mentionsIn, type Mention } from "./mentions.ts";
import { nicknamesIn, sharesPatterns } from "./nicknames.ts";
import { platformOf } from "./platforms.ts";

type Addressing = Pick<
  Message,
  "handles" | "mentioned" | "mentions" | "reply_to" | "nicknames" | "thread_author"
>;

const MAX_MENTIONS = 50;
/** Slack's channel ends what it gives the model with this, and tells the thread's author nowhere else. */
const SLACK_FOOTER = /\[slack message id: (\S+) channel: \S+ thread_ts: \S+ parent_user_id: (\w+)\]\s*$/;

export function addressing(context: Inbound, config: OpenClawConfig): Addressing {
  const channel = channelOf(context);
  const text = context.RawBody ?? "";
  if (platformOf(channel).mentions === "by-nick") return ircAddressing(context, config);

  const written = mentionsIn(text, namesOfAllBots(channel));
  const told = [context.BotUsername, botId(config, channel, context.AccountId)].flatMap((name) => name ?? []);
  const handles = [...new Set([...told, ...namesOfBot(channel, context.AccountId)])];
  const mentions = [...(context.MentionedUserIds ?? []), ...written.flatMap(({ names }) => names)];
  return {
    handles,
    mentioned:
      platformOf(channel).mentions === "by-label"
        ? isMentionedByLabel(context, config, written, handles)
        : isMentioned(context),
    mentions: [...new Set(mentions)].slice(0, MAX_MENTIONS),
    reply_to: repliedTo(context, channel),
    nicknames: nicknamesIn(text, config),
    thread_author: threadAuthor(context, channel),
  };
}

/** The host also sets `WasMentioned` for a name, for a command, and in a thread that the bot has taken part in. */
function isMentioned(context: Inbound): boolean {
  const { WasMentioned, ExplicitlyMentionedBot, ImplicitMentionKinds = [] } = context;
  if (ExplicitlyMentionedBot === undefined) return WasMentioned === true;
  const isReply = ImplicitMentionKinds.some((kind) => kind === "reply_to_bot" || kind === "quoted_bot");
  return ExplicitlyMentionedBot || (isReply && !platformOf(channelOf(context)).repliesToRoot);
}

/** The flag gives no reason. So it counts if the text shows a mention, or nothing else that would have set it. */
function isMentionedByLabel(
  context: Inbound,
  config: OpenClawConfig,
  written: Mention[],
  handles: string[],
): boolean {
  if (context.WasMentioned !== true) return false;
  const { AgentId, RawBody = "" } = context;
  const channel = channelOf(context);
  const patterns = buildMentionRegexes(config, AgentId);
  const hasName = (text: string): boolean => patterns.some((pattern) => pattern.test(text));
  const isAmong = (names: string[], name: string): boolean =>
    names.some((known) => known.toLowerCase() === name.toLowerCase());
  // A display name can differ from the name that the platform reports.
  const mayBeOwn = (name: string): boolean =>
    hasName(name) && !sharesPatterns(config, AgentId) && !isAmong(namesOfAllBots(channel), name);
  const called = [...written.flatMap(({ names }) => names), repliedTo(context, channel) ?? ""];
  if (called.some((name) => isAmong(handles, name) || mayBeOwn(name))) return true;
  return !hasName(RawBody) && !written.some(isCrowd);
}

function repliedTo(context: Inbound, channel: string): string | undefined {
  const { ReplyToId, ReplyToSender, ReplyChain, MessageThreadId } = context;
  // Telegram marks every message in a topic as a reply to the topic's first.
  if (ReplyToId !== undefined && ReplyToId === MessageThreadId?.toString()) return undefined;
  const parent = ReplyChain?.find(({ messageId }) => messageId === ReplyToId);
  if (parent) return parent.senderUsername ?? parent.senderId;
  return platformOf(channel).mentions === "by-label" ? ReplyToSender?.replace(/#\d+$/, "") : ReplyToSender;
}

function threadAuthor({ Body = "", MessageSid }: Inbound, channel: string): string | undefined {
  const [, message, author] = (platformOf(channel).repliesToRoot && SLACK_FOOTER.exec(Body)) || [];
  return message === MessageSid ? author : undefined;
}
