// Slack's edits. They need the channel's id, and the host names a direct chat only by its person.
import { runAction } from "../chat/actions.ts";
import { buttonBlocks, type Dialect } from "./dialect.ts";

export const SLACK: Partial<Dialect> = {
  payload: ({ text, buttons }) => ({
    text,
    ...(buttons.length > 0 && { presentation: { blocks: buttonBlocks(buttons) } }),
  }),
  edit(cfg, to, message, { text, buttons }) {
    const [messageId, channelId = to.conversation.replace(/^slack:(channel:)?/, "")] = message.split("@");
    // A message with blocks shows only those.
    const presentation = buttons.length > 0 && {
      blocks: [{ type: "text", text: escaped(text) }, ...buttonBlocks(buttons)],
    };
    const params = { channelId, messageId, message: text, ...(presentation && { presentation }) };
    return runAction(cfg, to, "edit", params);
  },
  idOf: (message, chat) => (chat?.startsWith("D") ? `${message}@${chat}` : message),
};

export function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
