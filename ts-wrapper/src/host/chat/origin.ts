// Who is calling and from where, taken from the host's own context.
import type { OpenClawPluginToolContext, PluginCommandContext } from "openclaw/plugin-sdk/plugin-entry";
import { resolveAgentIdFromSessionKey } from "openclaw/plugin-sdk/routing";
import type { Origin } from "../../native/generated.ts";
import { channelOf, isInteraction, type Inbound } from "./inbound.ts";
import { platformOf } from "./platforms.ts";

export function toolOrigin(context: OpenClawPluginToolContext): Origin {
  const { channel, accountId, to, threadId } = context.deliveryContext ?? {};
  return {
    agent: agentOf(context),
    session: context.sessionKey,
    channel: channel ?? context.messageChannel,
    account: accountId ?? context.agentAccountId,
    conversation: to,
    thread: threadId?.toString(),
    sender: context.requesterSenderId,
    owner: context.senderIsOwner,
    workspace: context.workspaceDir,
  };
}

export function commandOrigin(context: PluginCommandContext): Origin {
  return {
    agent: agentOf(context),
    session: context.sessionKey,
    channel: context.channel,
    account: context.accountId,
    conversation: isInteraction(context.to) ? context.from : context.to,
    thread: context.messageThreadId?.toString(),
    parent: parentOn(context.channel, context.threadParentId),
    sender: context.senderId,
  };
}

/** `sender` is as the host tells it to a command. */
export function messageOrigin(context: Inbound, sender: string | undefined): Origin {
  const sessionKey = context.CommandTargetSessionKey ?? context.SessionKey;
  const thread = context.MessageThreadId?.toString();
  return {
    agent: agentOf({ agentId: context.AgentId, sessionKey }),
    session: sessionKey,
    channel: channelOf(context),
    account: context.AccountId,
    conversation: isInteraction(context.To) ? context.From : (context.OriginatingTo ?? context.To),
    // Slack names the thread that a reply is going to open.
    thread: context.Provider === "slack" && thread === context.MessageSid ? undefined : thread,
    parent: parentOn(channelOf(context), context.ThreadParentId),
    sender: sender ?? context.SenderId,
  };
}

function parentOn(channel: string, parent?: string): string | undefined {
  return platformOf(channel).threadsAreChats ? parent : undefined;
}

/** The same for a chat's messages and its commands, which put different prefixes before its id. */
export function chatKey(place: Omit<Origin, "agent">): string {
  return JSON.stringify([place.channel, place.account, chatId(place), place.thread]);
}

export function chatId({ channel, conversation = "" }: Omit<Origin, "agent">): string {
  return conversation.replace(`${channel}:`, "").replace(/^(channel|group|user):/, "");
}

function agentOf({ agentId, sessionKey }: { agentId?: string; sessionKey?: string }): string {
  return agentId ?? (sessionKey?.startsWith("agent:") ? resolveAgentIdFromSessionKey(sessionKey) : "");
}
