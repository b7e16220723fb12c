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
  const handles = handlesOf(context, config);
  const mentions = [...(context.MentionedUserIds ?? []), ...written.flatMap(({ names }) => names)];
  return {
    handles,
    mentioned:
      platformOf(channel).mentions === "by-label"
        ? isMentionedByLabel(context, config, written)
        : isMentioned(context),
    mentions: [...new Set(mentions)].slice(0, MAX_MENTIONS),
    reply_to: repliedTo(context, channel),
    nicknames: nicknamesIn(text, config),
    thread_author: threadAuthor(context, channel),
  };
}

/** Whether the text itself mentions this bot. A reply to the bot may be addressed to someone else. */
export function isCalledOn(context: Inbound, config: OpenClawConfig): boolean {
  const { mentioned } = addressing(context, config);
  if (!mentioned || context.ReplyToId === undefined) return mentioned === true;
  if (platformOf(channelOf(context)).mentions !== "by-label") return context.ExplicitlyMentionedBot ?? true;
  const written = mentionsIn(context.RawBody ?? "", namesOfAllBots(channelOf(context)));
  const isOwnName = ownNameTest(context, config);
  // The reply names the bot even when the platform has not yet said what it is called.
  const author = [repliedTo(context, channelOf(context)) ?? ""];
  return written.some(({ names }) => names.some((name) => isOwnName(name) || isAmong(author, name)));
}

export function handlesOf(context: Inbound, config: OpenClawConfig): string[] {
  const channel = channelOf(context);
  const told = [context.BotUsername, botId(config, channel, context.AccountId)].flatMap((name) => name ?? []);
  return [...new Set([...told, ...namesOfBot(channel, context.AccountId)])];
}

/** The host also sets `WasMentioned` for a name, for a command, and in a thread that the bot has taken part in. */
function isMentioned(context: Inbound): boolean {
  const { WasMentioned, ExplicitlyMentionedBot, ImplicitMentionKinds = [] } = context;
  if (ExplicitlyMentionedBot === undefined) return WasMentioned === true;
  const isReply = ImplicitMentionKinds.some((kind) => kind === "reply_to_bot" || kind === "quoted_bot");
  return ExplicitlyMentionedBot || (isReply && !platformOf(channelOf(context)).repliesToRoot);
}

/** The flag gives no reason. So it counts if the text shows a mention, or nothing else that would have set it. */
function isMentionedByLabel(context: Inbound, config: OpenClawConfig, written: Mention[]): boolean {
  if (context.WasMentioned !== true) return false;
  const called = [...written.flatMap(({ names }) => names), repliedTo(context, channelOf(context)) ?? ""];
  if (called.some(ownNameTest(context, config))) return true;
  return !patternTest(context, config)(context.RawBody ?? "") && !written.some(isCrowd);
}

function patternTest({ AgentId }: Inbound, config: OpenClawConfig): (text: string) => boolean {
  const patterns = buildMentionRegexes(config, AgentId);
  return (text) => patterns.some((pattern) => pattern.test(text));
}

/** A display name can differ from the name that the platform reports. */
function ownNameTest(context: Inbound, config: OpenClawConfig): (name: string) => boolean {
  const [handles, all] = [handlesOf(context, config), namesOfAllBots(channelOf(context))];
  const hasName = patternTest(context, config);
  return (name) =>
    isAmong(handles, name) ||
    (hasName(name) && !sharesPatterns(config, context.AgentId) && !isAmong(all, name));
}

export function isAmong(names: string[], name: string): boolean {
  return names.some((known) => known.toLowerCase() === name.toLowerCase());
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
