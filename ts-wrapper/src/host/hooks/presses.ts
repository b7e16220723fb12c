// The hooks through which a person decides without a command: by a button, or by a reply to a question.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { messageOf } from "../../base/util.ts";
import { cardPressIn } from "../chat/feishu-presses.ts";
import { noteFileNames } from "../chat/attachments.ts";
import { channelOf } from "../chat/inbound.ts";
import { noteMessage } from "../chat/known-chats.ts";
import { channelsWhere, PRESS_NAMESPACE } from "../chat/platforms.ts";
import { noteName } from "../presses/names.ts";
import type { Press } from "../presses/presser.ts";
import { messaging } from "./on-demand.ts";

/** Ahead of switching and turn-taking. */
const PRIORITY = 10;

export function registerPresses(api: OpenClawPluginApi): void {
  for (const channel of channelsWhere(({ reportsPresses }) => reportsPresses)) {
    api.registerInteractiveHandler({
      channel,
      namespace: PRESS_NAMESPACE,
      // The host passes a press that is not handled to a model, and repeats one whose handler throws.
      async handler(press) {
        try {
          await (await messaging()).hearPress(api, channel, press as Press);
        } catch (error) {
          api.logger.warn(`Could not answer a press on ${channel}: ${messageOf(error)}`);
        }
        return { handled: true };
      },
    });
  }
}

/** Whether any channel is set up on which a post can be replied to. */
export function hasRepliableChannel({ config }: OpenClawPluginApi): boolean {
  return channelsWhere(({ replies }) => replies).some((channel) => {
    const settings = config.channels?.[channel] as { enabled?: boolean } | undefined;
    return settings !== undefined && settings.enabled !== false;
  });
}

export function registerReplies(api: OpenClawPluginApi): void {
  api.on(
    "reply_dispatch",
    async (event, hook) => {
      const { ctx } = event;
      noteMessage(ctx, hook.cfg);
      noteFileNames(ctx);
      noteName(channelOf(ctx), ctx.SenderId, ctx.SenderName);
      const press = cardPressIn(ctx);
      if (press) await (await messaging()).hearCardPress(api, ctx, hook.cfg, press);
      // Slack names the thread that a reply is going to open.
      else if (!ctx.ReplyToId || ctx.ReplyToId === ctx.MessageSid) return;
      else if (!(await (await messaging()).hearReply(api, event, hook.cfg))) return;
      hook.recordProcessed("completed", { reason: "troupe_answer" });
      hook.markIdle("message_completed");
      return { handled: true, queuedFinal: false, counts: hook.dispatcher.getQueuedCounts() };
    },
    { priority: PRIORITY, eligibleDispatchKinds: ["agent"] },
  );
}
