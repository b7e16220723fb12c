// Passes `/stop` on to the agents that a chat was switched to. The host carries it out on its own agent's
// session before any hook could redirect it.
import type { OpenClawPluginApi, PluginHookMessageReceivedEvent } from "openclaw/plugin-sdk/plugin-entry";
import {
  dispatchInboundMessageWithDispatcher,
  finalizeInboundContext,
  isAbortRequestText,
} from "openclaw/plugin-sdk/reply-runtime";
import { resolveAgentIdFromSessionKey } from "openclaw/plugin-sdk/routing";
import { runDetachedWebhookWork } from "openclaw/plugin-sdk/webhook-request-guards";
import { processWide } from "../shared.ts";
import { liveConfig } from "./config.ts";
import { isInteraction, type Inbound } from "./inbound.ts";
import { chatKey } from "./origin.ts";
import { switchedContext } from "./switched-context.ts";
import type { Switch } from "./switched-turn.ts";

interface Target extends Pick<Switch, "origin" | "agent" | "session"> {
  chatType: Inbound["ChatType"];
}

/** An agent can go on working after its turn, in helpers that it spawned, so targets stay until crowded out. */
const TARGET_LIMIT = 2_000;
const targets = processWide("switch-targets", () => new Map<string, Target>());

export function rememberTarget({ origin, agent, session, event }: Switch): void {
  const key = `${chatKey(origin)} ${session}`;
  targets.delete(key);
  targets.set(key, { origin, agent, session, chatType: event.ctx.ChatType });
  const [oldest] = targets.keys();
  if (oldest && targets.size > TARGET_LIMIT) targets.delete(oldest);
}

export function registerStop(api: OpenClawPluginApi): void {
  api.on("message_received", async (event, { channelId: channel, accountId: account, conversationId }) => {
    const to = event.metadata?.to as string | undefined;
    const conversation = isInteraction(to) ? event.from : conversationId;
    const chat = chatKey({ channel, account, conversation, thread: event.threadId?.toString() });
    const stopped = [...targets.values()].filter(({ origin }) => chatKey(origin) === chat);
    if (stopped.length === 0) return;
    // A platform's own command reaches the host only if the channel has authorised it.
    if (!(isInteraction(to) ? isAbortRequestText(event.content) : hostStoppedFor(api, event))) return;
    await Promise.all(stopped.map((target) => stop(api, target, event)));
  });
}

/** The hook is not told whether the sender may stop an agent, but the host notes each message that did. */
function hostStoppedFor(
  api: OpenClawPluginApi,
  { sessionKey, messageId }: PluginHookMessageReceivedEvent,
): boolean {
  if (!sessionKey || !messageId) return false;
  const agentId = resolveAgentIdFromSessionKey(sessionKey);
  return (
    api.runtime.agent.session.getSessionEntry({ agentId, sessionKey })?.abortCutoffMessageSid === messageId
  );
}

/** The host has answered the person already, so this one is silent. */
async function stop(
  api: OpenClawPluginApi,
  target: Target,
  event: PluginHookMessageReceivedEvent,
): Promise<void> {
  const { channel, account, conversation, thread } = target.origin;
  const command = finalizeInboundContext({
    Body: "/stop",
    CommandBody: "/stop",
    CommandAuthorized: true,
    Provider: channel,
    OriginatingChannel: channel,
    OriginatingTo: conversation,
    AccountId: account,
    MessageThreadId: thread,
    ChatType: target.chatType,
    From: event.from,
    SenderId: event.senderId,
    SenderE164: event.metadata?.senderE164 as string | undefined,
    MessageSid: event.messageId,
    Timestamp: event.timestamp,
  });
  await runDetachedWebhookWork(() =>
    dispatchInboundMessageWithDispatcher({
      ctx: switchedContext(command, target.agent, target.session),
      cfg: liveConfig(api),
      dispatcherOptions: { deliver: () => Promise.resolve() },
      replyResolver: () => Promise.resolve(undefined),
    }),
  );
}
