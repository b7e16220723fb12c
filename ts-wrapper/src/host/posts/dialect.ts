// How a post with buttons, an edit and a file are put to a channel. A platform's own file overrides what it must.
import type { MessagePresentation } from "openclaw/plugin-sdk/interactive-runtime";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import type { ReplyPayload } from "openclaw/plugin-sdk/reply-runtime";
import type { Button, Origin } from "../../native/generated.ts";
import { runAction } from "../chat/actions.ts";
import { PRESS_NAMESPACE } from "../chat/platforms.ts";

export type Chat = Origin & { channel: string; conversation: string };

export interface Content {
  /** Already spelled for the channel, and short enough for one post. */
  text: string;
  buttons: Button[];
}

export interface Dialect {
  /** For a post that has buttons, or is going to be edited. Also for a command's reply with buttons. */
  payload(content: Content, to: Chat): ReplyPayload | Promise<ReplyPayload>;
  /** Such a payload as a reply that the host would split. */
  asLongReply(payload: ReplyPayload): ReplyPayload;
  /** Leaves no buttons. */
  edit(cfg: OpenClawConfig, to: Chat, message: string, text: string): Promise<unknown>;
  /** Puts right what the host has made of such a payload, once it is posted. */
  mend?(cfg: OpenClawConfig, to: Chat, message: string, content: Content): Promise<unknown>;
  filePayload(path: string): ReplyPayload;
  /** The id by which the engine is to know a message. `chat` is the platform's id of where it is. */
  idOf(message: string, chat?: string): string;
}

/** Telegram cuts labels short to fit a row. */
const SHORT_LABEL = 14;

export const NEUTRAL: Dialect = {
  payload: ({ text, buttons }) => ({ text, ...presentationOf(buttons) }),
  asLongReply: (payload) => payload,
  edit: (cfg, to, messageId, message) =>
    runAction(cfg, to, "edit", { to: to.conversation, messageId, message }),
  filePayload: (path) => ({ mediaUrls: [path] }),
  idOf: (message) => message,
};

export function pressData({ value }: Button): string {
  return `${PRESS_NAMESPACE}:${value}`;
}

export function buttonBlocks(buttons: Button[], areStacked = false): MessagePresentation["blocks"] {
  const controls = buttons.map((button) => ({
    label: button.label,
    style: button.style,
    action: { type: "callback" as const, value: pressData(button) },
  }));
  const rows = areStacked ? controls.map((control) => [control]) : [controls];
  return rows.map((row) => ({ type: "buttons", buttons: row }));
}

function presentationOf(buttons: Button[]): { presentation?: MessagePresentation } {
  const areStacked = buttons.some(({ label }) => label.length > SHORT_LABEL);
  return buttons.length > 0 ? { presentation: { blocks: buttonBlocks(buttons, areStacked) } } : {};
}
