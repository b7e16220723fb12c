// Passes `/stop` on to the agents that a chat was switched to, and to the chat's hand-offs. The host carries it
// out on its own agent's session before any hook could redirect it.
import { resolveCommandAuthorization } from "openclaw/plugin-sdk/command-auth-native";
import type {
  OpenClawConfig,
  OpenClawPluginApi,
  PluginHookMessageReceivedEvent as Received,
} from "openclaw/plugin-sdk/plugin-entry";
import {
  dispatchInboundMessageWithDispatcher,
  finalizeInboundContext,
  isAbortRequestText,
} from "openclaw/plugin-sdk/reply-runtime";
import { parseAgentSessionKey } from "openclaw/plugin-sdk/routing";
import { runDetachedWebhookWork } from "openclaw/plugin-sdk/webhook-request-guards";
import type { Origin } from "../../native/generated.ts";
import { ask } from "../../service/service.ts";
import { processWide } from "../../base/shared.ts";
import { remember } from "../../base/util.ts";
import { liveConfig } from "../gateway/config.ts";
import { isInteraction, type Inbound } from "../chat/inbound.ts";
import { mayCommand, withGroup } from "../chat/known-chats.ts";
import { chatKey, messageOrigin } from "../chat/origin.ts";
import { channelAuthorizes } from "../chat/platforms.ts";
import { switchedContext, type Switch } from "../chat/switched-context.ts";
import { tellChat } from "../posts/delivery.ts";

interface Chat {
  channelId: string;
  accountId?: string;
  conversationId?: string;
}

interface Target extends Pick<Switch, "origin" | "agent" | "session"> {
  chat: string;
  chatType: Inbound["ChatType"];
  /** Shared by all the messages that went to this target. */
  stops: { count: number };
}

/** An agent can go on working after its turn, in helpers that it spawned, so targets stay until crowded out. */
const TARGET_LIMIT = 2_000;
const targets = processWide("switch-targets", () => new Map<string, Target>());

/** The function that it returns tells whether the target has been stopped since. */
export function rememberTarget({ origin, agent, session, event: { ctx } }: Switch): () => boolean {
  const chat = chatKey(origin);
  const stops = targets.get(chat + session)?.stops ?? { count: 0 };
  const before = stops.count;
  const target = { origin, agent, session, chat, chatType: ctx.ChatType, stops };
  remember(targets, chat + session, target, TARGET_LIMIT);
  return () => stops.count > before;
}

/** Does nothing for any other message. */
export async function passOnStop(
  api: OpenClawPluginApi,
  event: Received,
  { channelId: channel, accountId: account, conversationId }: Chat,
): Promise<void> {
  const isNative = isInteraction(event.metadata?.to as string | undefined);
  const conversation = isNative ? event.from : conversationId;
  const place = { channel, account, conversation, thread: event.threadId?.toString() };
  if (targetsIn(place).length === 0 && !api.pluginConfig?.handoff) return;
  const hostStopped = hostStoppedFor(api, event);
  if (!hostStopped && !isAbortRequestText(event.content)) return;
  // The hook is not told whether the channel authorises the sender. Each of these shows that it does.
  const authorized = hostStopped || isNative || mayCommand({ ...place, sender: event.senderId });
  await stopAll(api, place, event, authorized);
}

/** For `@bot /stop`, in which the host saw no command when the message came. */
export async function passOnMentionedStop(
  api: OpenClawPluginApi,
  ctx: Inbound,
  cfg: OpenClawConfig,
): Promise<void> {
  const commandAuthorized = channelAuthorizes(cfg, ctx);
  if (!resolveCommandAuthorization({ ctx, cfg, commandAuthorized }).isAuthorizedSender) return;
  const origin = messageOrigin(ctx, ctx.SenderId);
  const { channel, account, conversation, thread, session } = origin;
  const event = {
    content: "/stop",
    from: ctx.From ?? "",
    sessionKey: session,
    senderId: ctx.SenderId,
    messageId: ctx.MessageSid,
    timestamp: ctx.Timestamp,
    metadata: { senderE164: ctx.SenderE164 },
  };
  await stopAll(api, { channel, account, conversation, thread }, event, commandAuthorized);
  // The host stops its own agent next, and with it the turn that would have said so.
  await tellChat(api, origin, "Stopped.");
}

function targetsIn(place: Omit<Origin, "agent">): Target[] {
  const chat = chatKey(place);
  return [...targets.values()].filter((target) => target.chat === chat);
}

async function stopAll(
  api: OpenClawPluginApi,
  place: Omit<Origin, "agent">,
  event: Received,
  authorized: boolean,
): Promise<void> {
  await Promise.all([
    Boolean(api.pluginConfig?.handoff) && stopHandoffs(api, place, event, authorized),
    ...targetsIn(place).map((target) => stop(api, target, stopCommand(target, event, authorized))),
  ]);
}

async function stopHandoffs(
  api: OpenClawPluginApi,
  place: Omit<Origin, "agent">,
  event: Received,
  channelAuthorized: boolean,
): Promise<void> {
  const session = event.sessionKey;
  const origin = withGroup({ ...place, agent: parseAgentSessionKey(session)?.agentId ?? "", session });
  const ctx = stopCommand({ origin, chatType: origin.group ? "group" : "direct" }, event, channelAuthorized);
  const { isAuthorizedSender: authorized, senderId: sender } = resolveCommandAuthorization({
    ctx,
    cfg: liveConfig(api),
    commandAuthorized: channelAuthorized,
  });
  if (authorized)
    await ask({ type: "command", name: "stop", origin: { ...origin, sender }, authorized, args: "" });
}

/** The host notes the message that stopped a session, unless its agent was just finishing a reply. */
function hostStoppedFor(api: OpenClawPluginApi, { sessionKey, messageId }: Received): boolean {
  const agentId = parseAgentSessionKey(sessionKey)?.agentId;
  if (!sessionKey || !agentId || !messageId) return false;
  const scope = { agentId, sessionKey };
  return api.runtime.agent.session.getSessionEntry(scope)?.abortCutoffMessageSid === messageId;
}

function stopCommand(
  { origin, chatType }: Pick<Target, "origin" | "chatType">,
  event: Received,
  authorized: boolean,
): Inbound {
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
