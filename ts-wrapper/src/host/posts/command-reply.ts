// The reply to a slash command, with its buttons. The host takes one payload, so earlier parts go as posts.
import { randomUUID } from "node:crypto";
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { ReplyPayload } from "openclaw/plugin-sdk/reply-runtime";
import type { Origin } from "../../native/generated.ts";
import { platformOf, shownButtons } from "../chat/platforms.ts";
import { liveConfig } from "../gateway/config.ts";
import { replyAsWritten } from "./as-written.ts";
import { partsOf, roomOf } from "./channel-post.ts";
import { isOnChannel, show } from "./delivery.ts";
import type { Chat, Content } from "./dialect.ts";
import { dialectOf } from "./dialects.ts";

/** `isPrivate` is whether only the sender is to see it, as no post could be. */
export async function commandReply(
  api: OpenClawPluginApi,
  to: Origin,
  { text, buttons }: Content,
  isPrivate: boolean,
): Promise<ReplyPayload> {
  const spelled = (part: string): string => replyAsWritten(part, to.channel ?? "");
  if (!isOnChannel(to) || !platformOf(to.channel).postChars) return { text: spelled(text) };
  const parts = partsOf(text, to.channel, await roomOf(api, to, "reply"));
  const rest = isPrivate ? parts : await postAllButLast(api, to, parts);
  const last = spelled(rest.length === parts.length ? text : rest.join("\n\n"));
  const shown = shownButtons(liveConfig(api), to, buttons);
  if (shown.length === 0) return { text: last };
  try {
    const dialect = dialectOf(to.channel);
    const payload = await dialect.payload({ text: last, buttons: shown }, to);
    return rest.length > 1 ? dialect.asLongReply(payload) : payload;
  } catch (error) {
    api.logger.warn(`A reply goes without its buttons: ${formatErrorMessage(error)}`);
    return { text: last };
  }
}

/** Gives the parts that are left for the host. */
async function postAllButLast(api: OpenClawPluginApi, to: Chat, parts: string[]): Promise<string[]> {
  for (const [index, text] of parts.slice(0, -1).entries()) {
    try {
      await show(api, { id: randomUUID(), to, text });
    } catch (error) {
      api.logger.warn(`Could not post the start of a long reply: ${formatErrorMessage(error)}`);
      return parts.slice(index);
    }
  }
  return parts.slice(-1);
}
