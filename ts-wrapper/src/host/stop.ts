// Passes `/stop` on to the agents that a chat was switched to. The host carries it out on its own agent's
// session before any hook could redirect it.
import { resolveCommandAuthorization } from "openclaw/plugin-sdk/command-auth-native";
import type {
  OpenClawPluginApi,
  PluginHookMessageReceivedEvent as Received,
} from "openclaw/plugin-sdk/plugin-entry";
import {
  dispatchInboundMessageWithDispatcher,
  finalizeInboundContext,
  isAbortRequestText,
} from "openclaw/plugin-sdk/reply-runtime";
import { resolveAgentIdFromSessionKey } from "openclaw/plugin-sdk/routing";
import { runDetachedWebhookWork } from "openclaw/plugin-sdk/webhook-request-guards";
import { processWide } from "../shared.ts";
import { remember } from "../util.ts";
import { liveConfig } from "./config.ts";
import { isInteraction, type Inbound } from "./inbound.ts";
import { chatKey } from "./origin.ts";
import { switchedContext, type Switch } from "./switched-context.ts";

interface Target extends Pick<Switch, "origin" | "agent" | "session"> {
  chat: string;
  chatType: Inbound["ChatType"];
  /** The last message's sender, if the channel authorised them. */
  commander?: string;
  /** Shared by all the messages that went to this target. */
  stops: { count: number };
}

/** An agent can go on working after its turn, in helpers that it spawned, so targets stay until crowded out. */
const TARGET_LIMIT = 2_000;
const targets = processWide("switch-targets", () => new Map<string, Target>());

/** The function that it returns tells whether the target has been stopped since. */
export function rememberTarget({ origin, agent, session, event: { ctx } }: Switch): () => boolean {
  const chat = chatKey(origin);
  const commander = ctx.CommandAuthorized ? ctx.SenderId : undefined;
  const stops = targets.get(chat + session)?.stops ?? { count: 0 };
  const before = stops.count;
  const target = { origin, agent, session, chat, chatType: ctx.ChatType, commander, stops };
  remember(targets, chat + session, target, TARGET_LIMIT);
  return () => stops.count > before;
}

export function registerStop(api: OpenClawPluginApi): void {
  api.on("message_received", async (event, { channelId: channel, accountId: account, conversationId }) => {
    const isNative = isInteraction(event.metadata?.to as string | undefined);
    const conversation = isNative ? event.from : conversationId;
    const chat = chatKey({ channel, account, conversation, thread: event.threadId?.toString() });
    const here = [...targets.values()].filter((target) => target.chat === chat);
    if (here.length === 0) return;
    const hostStopped = hostStoppedFor(api, event);
    if (!hostStopped && !isAbortRequestText(event.content)) return;
    // The hook is not told whether the channel authorises the sender. Each of these shows that it does.
    const isAuthorized = ({ commander }: Target): boolean =>
      hostStopped || isNative || (commander !== undefined && commander === event.senderId);
    await Promise.all(
      here.map((target) => stop(api, target, stopCommand(target, event, isAuthorized(target)))),
    );
  });
}

/** The host notes the message that stopped a session, unless its agent was just finishing a reply. */
function hostStoppedFor(api: OpenClawPluginApi, { sessionKey, messageId }: Received): boolean {
  if (!sessionKey || !messageId) return false;
  const scope = { agentId: resolveAgentIdFromSessionKey(sessionKey), sessionKey };
  return api.runtime.agent.session.getSessionEntry(scope)?.abortCutoffMessageSid === messageId;
}

function stopCommand({ origin, chatType }: Target, event: Received, authorized: boolean): Inbound {
  return finalizeInboundContext({
    Body: "/stop",
    CommandBody: "/stop",
    CommandAuthorized: authorized,
    Provider: origin.channel,
    OriginatingChannel: origin.channel,
    OriginatingTo: origin.conversation,
    AccountId: origin.account,
    MessageThreadId: origin.thread,
    ChatType: chatType,
    From: event.from,
    SenderId: event.senderId,
    SenderE164: event.metadata?.senderE164 as string | undefined,
    MessageSid: event.messageId,
    Timestamp: event.timestamp,
  });
}

async function stop(
  api: OpenClawPluginApi,
  { agent, session, stops }: Target,
  command: Inbound,
): Promise<void> {
  const cfg = liveConfig(api);
  const ctx = switchedContext(command, agent, session);
  // Refused as a command, it would go to the agent as a message.
  if (!resolveCommandAuthorization({ ctx, cfg, commandAuthorized: ctx.CommandAuthorized }).isAuthorizedSender)
    return;
  stops.count += 1;
  // The host has answered the person already.
  const dispatcherOptions = { deliver: () => Promise.resolve() };
  await runDetachedWebhookWork(() => dispatchInboundMessageWithDispatcher({ ctx, cfg, dispatcherOptions }));
}
