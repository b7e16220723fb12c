// `@bot /team status`: the bot that is mentioned runs the command, and no other bot answers.
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { refreshBots } from "../chat/bots.ts";
import { channelOf, isGroup, type Inbound } from "../chat/inbound.ts";
import { namesOfAllBots } from "../chat/known-names.ts";
import { isCrowd, splitOpening } from "../chat/mentions.ts";
import { channelsWhere } from "../chat/platforms.ts";
import { isOwnCommand } from "./commands.ts";
import { messaging } from "./on-demand.ts";

const STOP = /^\/stop\s*$/i;

const isRunAfterMention = (text: string): boolean => isOwnCommand(text) || STOP.test(text);

/** Whether the gateway has a channel on which the host itself overlooks a command that follows a mention. */
export function overlooksCommands({ config }: OpenClawPluginApi): boolean {
  return channelsWhere(({ mentions }) => mentions === "by-label").some((id) => config.channels?.[id]);
}

export function registerMentionedCommands(api: OpenClawPluginApi): void {
  api.on(
    "reply_dispatch",
    async ({ ctx, isTailDispatch }, hook) => {
      refreshBots();
      const outcome = isTailDispatch ? "none" : await uncoverCommand(ctx, hook.cfg);
      if (outcome === "uncovered" && STOP.test(ctx.CommandBody ?? ""))
        await (await messaging()).passOnMentionedStop(api, ctx, hook.cfg);
      if (outcome !== "for another") return;
      hook.recordProcessed("completed", { reason: "troupe_skipped" });
      hook.markIdle("message_completed");
      return { handled: true, queuedFinal: false, counts: hook.dispatcher.getQueuedCounts() };
    },
    // Ahead of the hooks that hear replies and ask who answers.
    { eligibleDispatchKinds: ["agent"], priority: 20 },
  );
}

/** Changes the message, so that the host finds the command and checks its sender as it does any other's. */
export async function uncoverCommand(
  ctx: Inbound,
  cfg: OpenClawConfig,
): Promise<"none" | "uncovered" | "for another"> {
  const text = ctx.RawBody ?? "";
  if (ctx.CommandInterpretationSuppressed || !/^\s*[@<]/.test(text)) return "none";
  const { opening, rest } = splitOpening(text, namesOfAllBots(channelOf(ctx)));
  if (!isRunAfterMention(rest)) return "none";
  if (isGroup(ctx) && ctx.WasMentioned !== undefined && !opening.some(isCrowd)) {
    const { isCalledOn } = await messaging();
    // A command that is quoted to a person, in a reply to the bot, is not run either.
    if (!isCalledOn(ctx, cfg)) return "for another";
  }
  // Slack's channel has taken the mention out already.
  if (!isRunAfterMention(ctx.CommandBody ?? ""))
    Object.assign(ctx, { commandText: rest, CommandBody: rest, BodyForCommands: rest });
  return "uncovered";
}
