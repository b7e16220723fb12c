// Feishu's buttons, edits and files. A text may be edited only 20 times, so whatever can change is a card.
// A card may be edited for 14 days.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { findCodeRegions } from "openclaw/plugin-sdk/text-chunking";
import type { Button } from "../../native/generated.ts";
import { messageOf } from "../../base/util.ts";
import { Undelivered } from "../../service/refusals.ts";
import { runAction } from "../chat/actions.ts";
import { pressCommand } from "../chat/feishu-presses.ts";
import type { Chat, Content, Dialect } from "./dialect.ts";

const replaceCard = (cfg: OpenClawConfig, to: Chat, messageId: string, content: Content): Promise<unknown> =>
  runAction(cfg, to, "edit", { messageId, card: cardOf(content, to) }).catch((error: unknown) => {
    throw explained(error);
  });

export const FEISHU = {
  payload: (content, to) => ({
    text: content.text,
    channelData: { feishu: { card: cardOf(content, to) } },
    // In a command's reply, the host looks for the card only if there is one of these too.
    presentation: { blocks: [{ type: "divider" }] },
  }),
  edit: (cfg, to, message, text) => replaceCard(cfg, to, message, { text, buttons: [] }),
  // The host escapes a new card's text, which spoils code and quotations. It leaves an edit's alone.
  mend: async (cfg, to, message, content) =>
    isSpoiled(content.text) && replaceCard(cfg, to, message, content),
  // Otherwise the host posts a line in the place of a file that it could not upload, and reports success.
  filePayload: (path) => ({
    mediaUrls: [path],
    channelData: { feishu: { __openclawPropagateMediaUploadFailure: true } },
  }),
} satisfies Partial<Dialect>;

function cardOf({ text, buttons }: Content, to: Chat): object {
  const elements = [{ tag: "markdown", content: text }, ...buttons.map((button) => buttonOf(button, to))];
  return { schema: "2.0", config: { width_mode: "fill", update_multi: true }, body: { elements } };
}

function buttonOf({ label, style, value }: Button, to: Chat): object {
  // The host's envelope for a button whose press it turns into the message `q`.
  const envelope = { oc: "ocf1", k: "quick", a: "troupe", q: pressCommand(value, to.thread), c: placeOf(to) };
  return {
    tag: "button",
    text: { tag: "plain_text", content: label },
    type: style ?? "default",
    behaviors: [{ type: "callback", value: envelope }],
  };
}

/** The host refuses a press in any chat but `h`. Without `t` it asks Feishu, and takes a failure for "p2p". */
function placeOf({ conversation, group }: Chat): { h?: string; t?: "p2p" | "group" } {
  const chat = /\boc_\w+$/.exec(conversation)?.[0];
  return chat ? { h: chat, t: group ? "group" : undefined } : { t: "p2p" };
}

function isSpoiled(text: string): boolean {
  const code = findCodeRegions(text).map(({ start, end }) => text.slice(start, end));
  return /^\s*>/m.test(text) || code.some((part) => /[&<>]/.test(part));
}

function explained(error: unknown): unknown {
  // The host reads a message before it edits it, and says this whatever went wrong with that.
  if (messageOf(error).includes("message not found")) return new Undelivered(messageOf(error), "abandoned");
  // A refused edit says only "status code 400", even for a rate limit.
  const { code, msg } =
    (error as { response?: { data?: { code?: number; msg?: string } } }).response?.data ?? {};
  return code ? new Error(`Feishu refused the edit with ${code}: ${msg}`, { cause: error }) : error;
}
