// Slack's edits. They need the channel's id, and the host names a direct chat only by its person.
import { runAction } from "../chat/actions.ts";
import { buttonBlocks, type Dialect } from "./dialect.ts";

export const SLACK: Partial<Dialect> = {
  payload: ({ text, buttons }) => ({
    text,
    ...(buttons.length > 0 && { presentation: { blocks: buttonBlocks(buttons) } }),
  }),
  edit(cfg, to, message, text) {
    const [messageId, channelId = to.conversation.replace(/^slack:(channel:)?/, "")] = message.split("@");
    return runAction(cfg, to, "edit", { channelId, messageId, message: text });
  },
  idOf: (message, chat) => (chat?.startsWith("D") ? `${message}@${chat}` : message),
};
