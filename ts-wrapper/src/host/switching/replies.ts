// What a channel does for a turn of its own, done for a switched one.
import {
  buildOutboundSessionContext,
  resolveChannelStreamingBlockEnabled,
  sendDurableMessageBatch,
  type createTypingCallbacks,
} from "openclaw/plugin-sdk/channel-outbound";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import type { ReplyPayload } from "openclaw/plugin-sdk/reply-runtime";
import { loadedChannels } from "../chat/channels.ts";
import { channelOf, type DispatchHook, type Inbound } from "../chat/inbound.ts";

type Dispatcher = DispatchHook["dispatcher"];
type Streaming = NonNullable<Parameters<typeof resolveChannelStreamingBlockEnabled>[0]>;

function addressOf(context: Inbound): { to: string; accountId?: string; threadId?: string | number } {
  return {
    to: context.OriginatingTo ?? context.To ?? "",
    accountId: context.AccountId,
    threadId: context.MessageThreadId ?? context.TransportThreadId,
  };
}

/** Sends a reply the way that the host's own agent would have. False if the host no longer takes any. */
export function relay(
  dispatcher: Dispatcher,
  payload: ReplyPayload,
  kind: "tool" | "block" | "final",
): boolean {
  // A copy, because the host ties the object to the session that made it. Webchat would drop a block.
  return kind === "tool"
    ? dispatcher.sendToolResult({ ...payload })
    : dispatcher.sendFinalReply({ ...payload });
}

/** The same after the hook has ended, when the host no longer waits for it or reports a failure. */
export async function relayLate(dispatcher: Dispatcher, payload: ReplyPayload): Promise<boolean> {
  const failures = dispatcher.getFailedCounts().final;
  if (!relay(dispatcher, payload, "final")) return false;
  await dispatcher.waitForIdle();
  return dispatcher.getFailedCounts().final === failures;
}

export async function postReply(cfg: OpenClawConfig, context: Inbound, payload: ReplyPayload): Promise<void> {
  const result = await sendDurableMessageBatch({
    cfg,
    channel: channelOf(context),
    ...addressOf(context),
    replyToId: payload.replyToId,
    payloads: [payload],
    // The agent and the sender decide which files may be attached.
    session: buildOutboundSessionContext({
      cfg,
      agentId: context.AgentId,
      sessionKey: context.SessionKey,
      conversationType: context.ChatType,
      requesterAccountId: context.AccountId,
      requesterSenderId: context.SenderId,
      requesterSenderName: context.SenderName,
      requesterSenderUsername: context.SenderUsername,
      requesterSenderE164: context.SenderE164,
    }),
  });
  if (result.status === "failed") throw result.error;
  // A new error, so that the whole is not taken for unsent.
  if (result.status === "partial_failed") throw new Error("Only a part of it reached the chat");
}

/** Undefined where the channel leaves it to the agents' default. */
export function streamsBlocks(cfg: OpenClawConfig, context: Inbound): boolean | undefined {
  const channel = cfg.channels?.[channelOf(context)] as
    (Streaming & { accounts?: Record<string, Streaming> }) | undefined;
  const account = channel?.accounts?.[context.AccountId ?? ""];
  return resolveChannelStreamingBlockEnabled(account) ?? resolveChannelStreamingBlockEnabled(channel);
}

/** The hook's own indicator ends with the hook. This is the one that a channel offers for heartbeats. */
export async function typingIndicator(
  cfg: OpenClawConfig,
  context: Inbound,
): Promise<Parameters<typeof createTypingCallbacks>[0] | undefined> {
  const typing = (await loadedChannels()).find(({ id }) => id === channelOf(context))?.heartbeat;
  if (!typing?.sendTyping) return undefined;
  const target = { cfg, ...addressOf(context) };
  return {
    start: async () => typing.sendTyping?.(target),
    stop: async () => typing.clearTyping?.(target),
    maxDurationMs: 0,
    onStartError: () => {},
  };
}
