// Posts on a channel through the host's queue, so that each part arrives once.
import { dirname } from "node:path";
import { buildOutboundSessionContext, sendDurableMessageBatch } from "openclaw/plugin-sdk/channel-outbound";
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { ReplyPayload } from "openclaw/plugin-sdk/reply-runtime";
import { asChatText } from "../../native/addon.ts";
import type { EffectOf } from "../../service/ports.ts";
import { isAboutButtons, isWorthRetrying, outcomeOf, Undelivered } from "../../service/refusals.ts";
import { platformOf, shownButtons } from "../chat/platforms.ts";
import { liveConfig } from "../gateway/config.ts";
import { asWritten } from "./as-written.ts";
import type { Chat, Content } from "./dialect.ts";
import { dialectOf } from "./dialects.ts";
import { editPost } from "./edit.ts";
import { fitsIn, roomIn, type Room, type Use } from "./room.ts";
import { split } from "./split.ts";

type Notice = EffectOf<"notify">;

/** A file that may leave the machine, whose path ends in its name, or the words that take its place. */
export type Upload = { name: string; path: string } | { name: string; instead: string };

export type Line = Pick<Notice, "id" | "to" | "text" | "buttons" | "edits" | "failures" | "parts_sent"> & {
  kind?: Notice["kind"];
  uploads?: Upload[];
};

export const KEY_PREFIX = "troupe:";
const RECEIPTS = { idPrefix: KEY_PREFIX, maxAgeMs: 7 * 24 * 3_600_000, maxEntries: 2_000 };
const CAUSE_CHARS = 200;

/** Gives the ids of its messages. Rejects with `Undelivered`: trying again is Troupe's job, never the host's. */
export async function postOnChannel(
  api: OpenClawPluginApi,
  line: Line & { to: Chat },
  sessionKey: string,
): Promise<string[]> {
  const { to, text, edits, uploads = [] } = line;
  const cfg = liveConfig(api);
  if (edits) return editPost(cfg, to, edits, text, line.failures).then(() => []);

  const room = await roomOf(api, to, "post");
  const texts = partsOf(text, to.channel, room);
  const sender = new Sender(api, cfg, line, sessionKey, room);
  const messages: string[] = [];
  for (const [index, part] of [...texts, ...uploads].entries()) {
    if (index < (line.parts_sent ?? 0)) continue;
    const key = KEY_PREFIX + line.id + (index > 0 ? `/${index}` : "");
    try {
      if (typeof part !== "string") await sender.upload(key, part);
      else if (index < texts.length - 1) messages.push(...(await sender.text(key, part)));
      else messages.push(...(await sender.lastText(key, part)));
    } catch (error) {
      const { message, outcome } = error instanceof Undelivered ? error : undelivered(error, false);
      throw new Undelivered(message, outcome, index, messages);
    }
  }
  return messages;
}

export async function roomOf(api: OpenClawPluginApi, to: Chat, use: Use): Promise<Room> {
  const adapter = await api.runtime.channel.outbound.loadAdapter(to.channel);
  return roomIn(liveConfig(api), to, use, adapter?.textChunkLimit);
}

/** The host would split a long text too, but in mid-line, and when one part fails it does not say what is left. */
export function partsOf(text: string, channel: string, room: Room): string[] {
  return platformOf(channel).splits && room.chars < Infinity ? split(text, fitsIn(room, channel)) : [text];
}

/** Sends the parts of one try. */
class Sender {
  readonly #api: OpenClawPluginApi;
  readonly #cfg: OpenClawConfig;
  readonly #line: Line & { to: Chat };
  readonly #sessionKey: string;
  readonly #room: Room;

  constructor(
    api: OpenClawPluginApi,
    cfg: OpenClawConfig,
    line: Line & { to: Chat },
    key: string,
    room: Room,
  ) {
    [this.#api, this.#cfg, this.#line, this.#sessionKey, this.#room] = [api, cfg, line, key, room];
  }

  text(key: string, text: string): Promise<string[]> {
    return this.#send(key, { text: asWritten(text, this.#line.to.channel) });
  }

  /** It has the buttons, and is the one that may be edited. */
  async lastText(key: string, text: string): Promise<string[]> {
    const { to, kind, buttons = [] } = this.#line;
    const { channel } = to;
    const content = { text: asWritten(text, channel), buttons: shownButtons(this.#cfg, to, buttons) };
    const isEditable = platformOf(channel).edits && (kind === "progress" || kind === "question");
    if (!isEditable && content.buttons.length === 0) return this.text(key, text);
    try {
      const messages = await this.#send(key, await dialectOf(channel).payload(content, to));
      await this.#mend(messages.at(-1), content);
      return messages;
    } catch (error) {
      const cause = formatErrorMessage(error);
      if (error instanceof Undelivered && !isAboutButtons(cause)) throw error;
      // The text gives the commands too.
      this.#api.logger.warn(`${channel} did not take a post's buttons, so it goes without: ${cause}`);
      return this.text(`${key}/plain`, text);
    }
  }

  /** The post has arrived, so a failure here must not have it sent again. */
  async #mend(message: string | undefined, content: Content): Promise<void> {
    const { to } = this.#line;
    try {
      if (message) await dialectOf(to.channel).mend?.(this.#cfg, to, message, content);
    } catch (error) {
      this.#api.logger.warn(
        `A post on ${to.channel} stays as the host spelled it: ${formatErrorMessage(error)}`,
      );
    }
  }

  /** A file that will never go is named, so that it holds up neither the others nor the run's later posts. */
  async upload(key: string, upload: Upload): Promise<unknown> {
    if ("instead" in upload) return this.text(key, upload.instead);
    const { name, path } = upload;
    try {
      return await this.#send(key, dialectOf(this.#line.to.channel).filePayload(path), dirname(path));
    } catch (error) {
      if (!(error instanceof Undelivered)) throw error;
      const couldPass = isWorthRetrying(error.message, this.#line.failures);
      if (couldPass && error.outcome === "failed") throw error;
      const fate = couldPass ? "may not have arrived" : "could not be sent";
      const cause = error.message.replace(/\s+/g, " ").slice(0, CAUSE_CHARS).toWellFormed();
      const note = `${asCode(name)} ${fate}: ${asCode(cause)}\nIt is at ${asCode(path)}.`;
      return this.text(`${key}/note`, asChatText(note));
    }
  }

  /** `folder` is where the payload's file is. */
  async #send(key: string, payload: ReplyPayload, folder?: string): Promise<string[]> {
    const [cfg, { to, failures }, { lines }] = [this.#cfg, this.#line, this.#room];
    const { channel } = to;
    const result = await sendDurableMessageBatch({
      cfg,
      channel,
      to: to.conversation,
      accountId: to.account,
      threadId: to.thread,
      payloads: [payload],
      // An image would otherwise be shrunk, and lose its name.
      ...(folder && { mediaAccess: { localRoots: [folder] }, forceDocument: true }),
      ...(platformOf(channel).splits && {
        formatting: { chunkMode: "length", maxLinesPerMessage: Math.min(lines, Number.MAX_SAFE_INTEGER) },
      }),
      session: buildOutboundSessionContext({ cfg, agentId: to.agent, sessionKey: this.#sessionKey }),
      // The host remembers a failed send by its id, and would not make it again.
      deliveryIntentId: failures ? `${key}:${failures}` : key,
      reusePendingDeliveryIntent: true,
      completionRetention: RECEIPTS,
      // The host would try a few more times, and tell nobody when it gave up.
      deliveryRetryOwner: "caller",
      maxRetries: 1,
    }).catch((error: unknown) => ({ status: "failed" as const, error }));
    if (result.status === "failed" || result.status === "partial_failed")
      throw undelivered(result.error, result.status === "partial_failed");
    const sent = result.results.filter(({ messageId }) => messageId && messageId !== "unknown");
    return sent.map(({ messageId, target }) => dialectOf(channel).idOf(messageId, target?.id));
  }
}

function asCode(text: string): string {
  return `\`${text.replace(/[`\n]/g, "'")}\``;
}

function undelivered(error: unknown, isPartial: boolean): Undelivered {
  const cause = formatErrorMessage(error);
  if (cause.includes("already queued"))
    return new Undelivered("The gateway stopped while it posted this, so it may have arrived.", "abandoned");
  return new Undelivered(cause, outcomeOf(cause, isPartial || hasLeft(error)));
}

/** Whether the send got as far as the platform. The host never repeats one that did. */
export function hasLeft(error: unknown): boolean {
  return (error as { sentBeforeError?: boolean } | undefined)?.sentBeforeError === true;
}
