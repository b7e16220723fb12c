// Replaces the text and the buttons of a message that Troupe posted.
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { isWorthRetrying, Undelivered } from "../../service/refusals.ts";
import { shownButtons } from "../chat/platforms.ts";
import { asWritten } from "./as-written.ts";
import type { Chat, Content } from "./dialect.ts";
import { dialectOf } from "./dialects.ts";
import { fitsIn, roomIn } from "./room.ts";
import { shortened } from "./split.ts";

/** Rejects with `Undelivered`. An edit can be made twice, so one that may have arrived is tried again. */
export async function editPost(
  cfg: OpenClawConfig,
  to: Chat,
  message: string,
  content: Content,
  failures?: number,
): Promise<void> {
  const { channel } = to;
  const text = asWritten(shortened(content.text, fitsIn(roomIn(cfg, to, "edit"), channel)), channel);
  try {
    await dialectOf(channel).edit(cfg, to, message, {
      text,
      buttons: shownButtons(cfg, to, content.buttons),
    });
  } catch (error) {
    if (error instanceof Undelivered) throw error;
    const cause = formatErrorMessage(error);
    throw new Undelivered(cause, isWorthRetrying(cause, failures) ? "failed" : "refused");
  }
}
