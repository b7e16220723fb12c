// What a Telegram message may hold, by the Bot API's documented limits, and how a person reads it.
import type { Keyboard, Params } from "./telegram-params.ts";

export interface InlineButton {
  label: string;
  data: string;
}

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"' };

export function buttonsOf(markup?: Keyboard): InlineButton[] {
  const rows = markup?.inline_keyboard ?? [];
  return rows.flat().map(({ text, callback_data = "" }) => ({ label: text, data: callback_data }));
}

/** Telegram's words for what is wrong with a message, if anything is. */
export function faultIn({ text, caption, reply_markup, upload }: Params): string | undefined {
  const buttons = reply_markup?.inline_keyboard?.flat() ?? [];
  if (visibleLength(text) > 4096) return "message is too long";
  if (visibleLength(caption) > 1024) return "message caption is too long";
  if (upload?.bytes.length === 0) return "file must be non-empty";
  if (buttons.length > 100) return "reply markup is too long";
  const sizes = buttons.flatMap(({ callback_data: data }) =>
    data === undefined ? [] : Buffer.byteLength(data),
  );
  return sizes.some((size) => size < 1 || size > 64) ? "BUTTON_DATA_INVALID" : undefined;
}

/** With a code block between ``` lines. */
export function asRead(html: string): string {
  return html
    .replace(/<pre>(?:<code[^>]*>)?(.*?)\n?(?:<\/code>)?<\/pre>/gs, "```\n$1\n```")
    .replace(/<[^>]*>/g, "")
    .replace(/&(lt|gt|amp|quot);/g, (_, name: string) => ENTITIES[name] ?? "");
}

/** Telegram's limit applies after the markup is parsed. */
function visibleLength(html = ""): number {
  return html.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, "&").length;
}
