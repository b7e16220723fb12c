// Posts on a channel through the host's queue, so that each part arrives once.
import { buildOutboundSessionContext, sendDurableMessageBatch } from "openclaw/plugin-sdk/channel-outbound";
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { chunkMarkdownText } from "openclaw/plugin-sdk/reply-runtime";
import type { Origin } from "../../native/generated.ts";
import type { EffectOf } from "../../service/ports.ts";
import { outcomeOf, Undelivered } from "../../service/refusals.ts";
import { platformOf } from "../chat/platforms.ts";
import { asWritten } from "./as-written.ts";
import { liveConfig } from "../gateway/config.ts";

/** A file that may leave the machine, and what it is called in the chat. */
export interface Upload {
  path: string;
  name: string;
}

export type Line = Pick<
  EffectOf<"notify">,
  "id" | "to" | "text" | "buttons" | "edits" | "failures" | "parts_sent"
> & { uploads?: Upload[] };

export const KEY_PREFIX = "troupe:";
const RECEIPTS = { idPrefix: KEY_PREFIX, maxAgeMs: 7 * 24 * 3_600_000, maxEntries: 2_000 };
/** Leaves room for the channel's markup. */
const PART_SHARE = 0.9;

/** Gives the ids of its messages. Rejects with `Undelivered`. Trying again is then Troupe's job, and never also the host's. */
export async function postOnChannel(
  api: OpenClawPluginApi,
  line: Line & { to: Origin & { channel: string; conversation: string } },
  sessionKey: string,
): Promise<string[]> {
  const messages: string[] = [];
  const { agent: agentId, channel, conversation, account, thread } = line.to;
  const cfg = liveConfig(api);
  for (const [index, part] of (await partsOf(api, line.text, channel)).entries()) {
    if (index < (line.parts_sent ?? 0)) continue;
    const key = KEY_PREFIX + line.id + (index > 0 ? `/${index}` : "");
    const result = await sendDurableMessageBatch({
      cfg,
      channel,
      to: conversation,
      accountId: account,
      threadId: thread,
      payloads: [{ text: asWritten(part, channel) }],
      session: buildOutboundSessionContext({ cfg, agentId, sessionKey }),
      // The host remembers a failed send by its id, and would not make it again.
      deliveryIntentId: line.failures ? `${key}:${line.failures}` : key,
      reusePendingDeliveryIntent: true,
      completionRetention: RECEIPTS,
      // The host would try a few more times, and tell nobody when it gave up.
      deliveryRetryOwner: "caller",
      maxRetries: 1,
    }).catch((error: unknown) => ({ status: "failed" as const, error }));
    if (result.status === "failed" || result.status === "partial_failed")
      throw undelivered(result.error, result.status === "partial_failed", index);
    if (result.status === "sent") messages.push(...result.results.map(({ messageId }) => messageId));
  }
  return messages;
}

/** The host would split a long text too, but when one part fails it does not say what is left. */
async function partsOf(api: OpenClawPluginApi, text: string, channel: string): Promise<string[]> {
  const limit =
    platformOf(channel).splits && (await api.runtime.channel.outbound.loadAdapter(channel))?.textChunkLimit;
  return limit ? chunkMarkdownText(text, Math.floor(limit * PART_SHARE)) : [text];
}

function undelivered(error: unknown, isPartial: boolean, partsSent: number): Undelivered {
  const cause = formatErrorMessage(error);
  if (cause.includes("already queued"))
    return new Undelivered(
      "The gateway stopped while it posted this, so it may have arrived.",
      "abandoned",
      partsSent,
    );
  return new Undelivered(cause, outcomeOf(cause, isPartial || hasLeft(error)), partsSent);
}

/** Whether the send got as far as the platform. The host never repeats one that did. */
export function hasLeft(error: unknown): boolean {
  return (error as { sentBeforeError?: boolean } | undefined)?.sentBeforeError === true;
}
