// Lets the engine hear a person's reply to a bot's message, which may answer a team's question.
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Heard } from "../../native/generated.ts";
import { ask } from "../../service/service.ts";
import { handlesOf, isAmong, isCalledOn } from "../chat/addressing.ts";
import { filesOfMessage, passingOn } from "../chat/attachments.ts";
import { channelOf, isGroup, type DispatchEvent, type Inbound } from "../chat/inbound.ts";
import { namesOfAllBots } from "../chat/known-names.ts";
import { splitOpening } from "../chat/mentions.ts";
import { messageOrigin } from "../chat/origin.ts";
import { channelAuthorizes } from "../chat/platforms.ts";
import { isSwitched } from "../chat/switched-context.ts";
import { tellChat } from "../posts/delivery.ts";
import { dialectOf } from "../posts/dialects.ts";
import { withRights } from "./standing.ts";

/** Whether it was for a team, so that no model is to answer it. */
export async function hearReply(
  api: OpenClawPluginApi,
  { ctx, isTailDispatch }: DispatchEvent,
  cfg: OpenClawConfig,
): Promise<boolean> {
  const isFromPerson =
    !ctx.InternalTurnSource && (ctx.InputProvenance?.kind ?? "external_user") === "external_user";
  if (!isFromPerson || ctx.SenderIsBot || !ctx.SenderId || isTailDispatch || isSwitched(ctx)) return false;
  // Only the agent can hear what a voice message says.
  if (ctx.media?.some(({ kind }) => kind === "audio" || kind === "sticker")) return false;
  const origin = { ...messageOrigin(ctx, ctx.SenderId), group: isGroup(ctx) };
  const person = withRights(cfg, origin, channelAuthorizes(cfg, ctx));
  const said = { ...wordsOf(ctx, cfg), id: ctx.MessageSid, name: ctx.SenderName };
  for (const to of repliedTo(ctx)) {
    const reply = await passingOn(
      filesOfMessage(origin),
      (attachments) => ask({ type: "replied", ...person, ...said, to, attachments }),
      ({ is_taken }) => is_taken === true,
    );
    const heard = reply as Partial<Heard>;
    if (!heard.is_taken) continue;
    if (heard.text) await tellChat(api, origin, heard.text);
    return true;
  }
  return false;
}

/** The engine knows a post by the id that it was told, and a thread by the platform's own. */
function repliedTo(ctx: Inbound): Set<string> {
  const { ReplyToId: id = "", NativeChannelId: chat } = ctx;
  return new Set([dialectOf(channelOf(ctx)).idOf(id, chat), id]);
}

/** Without an opening mention of this bot, and whether they are addressed to it or to someone else. */
function wordsOf(ctx: Inbound, cfg: OpenClawConfig): { text: string; mentioned?: boolean } {
  const text = (ctx.RawBody ?? "").trim();
  const { opening, rest } = splitOpening(text, namesOfAllBots(channelOf(ctx)));
  const handles = handlesOf(ctx, cfg);
  const isOwn = opening.every(({ names }) => names.some((name) => isAmong(handles, name)));
  const words = (opening.length > 0 && isOwn) || rest.startsWith("/") ? rest : text;
  if (!isGroup(ctx)) return { text: words };
  return { text: words, mentioned: isCalledOn(ctx, cfg) || (opening.length > 0 ? false : undefined) };
}
