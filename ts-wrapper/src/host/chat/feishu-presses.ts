// Feishu's channel has no handlers for buttons. It turns a press into a message from whoever pressed, with a
// text that the button holds. The message names neither the card nor its thread.
import { channelOf, type Inbound } from "./inbound.ts";

export interface CardPress {
  value: string;
  thread?: string;
}

const COMMAND = /^\/team press ([\w.-]+)(?: (\w+))?$/;

/** A command, so that the channel works out the sender's rights, and no model gets it if Troupe's hook fails. */
export function pressCommand(value: string, thread?: string): string {
  return `/team press ${value}${thread ? ` ${thread}` : ""}`;
}

/** The same words, when typed, are no press. */
export function cardPressIn(context: Inbound): CardPress | undefined {
  if (channelOf(context) !== "feishu" || !context.MessageSid?.startsWith("card-action-")) return undefined;
  const [, value, thread] = COMMAND.exec(context.RawBody ?? "") ?? [];
  return value ? { value, thread } : undefined;
}
