// Replaces the text of a message that Troupe posted, and takes its buttons away.
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { isWorthRetrying, Undelivered } from "../../service/refusals.ts";
import { mayEdit } from "../chat/platforms.ts";
import { asWritten } from "./as-written.ts";
import type { Chat } from "./dialect.ts";
import { dialectOf } from "./dialects.ts";
import { fitsIn, roomIn } from "./room.ts";
import { shortened } from "./split.ts";

/** Rejects with `Undelivered`. An edit can be made twice, so one that may have arrived is tried again. */
export async function editPost(
  cfg: OpenClawConfig,
  to: Chat,
  message: string,
  text: string,
  failures?: number,
): Promise<void> {
  const { channel } = to;
  if (!mayEdit(cfg, channel)) throw new Undelivered("The channel's settings allow no edits.", "refused");
  const written = asWritten(shortened(text, fitsIn(roomIn(cfg, to, "edit"), channel)), channel);
  try {
    await dialectOf(channel).edit(cfg, to, message, written);
  } catch (error) {
    if (error instanceof Undelivered) throw error;
    const cause = formatErrorMessage(error);
    throw new Undelivered(cause, isWorthRetrying(cause, failures) ? "failed" : "refused");
  }
}
