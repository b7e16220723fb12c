// The hooks through which Troupe hears chat messages.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { runningService } from "../../service/service.ts";
import { refreshBots } from "../chat/bots.ts";
import { noteMessage } from "../chat/known-chats.ts";
import { messaging } from "./on-demand.ts";

export function registerChat(api: OpenClawPluginApi): void {
  api.on("message_received", async (event, context) => (await messaging()).passOnStop(api, event, context));
  // If this throws, the host logs it and its own agent answers.
  api.on(
    "reply_dispatch",
    async (event, hook) => {
      noteMessage(event.ctx, hook.cfg);
      refreshBots();
      // A chat that switching keeps from the host's agent must not reach it while the engine is down.
      if (!(runningService()?.watchesChats() ?? api.pluginConfig?.switching)) return;
      const outcome = await (await messaging()).dispatch(api, event, hook);
      if (outcome === "host") return;
      hook.recordProcessed("completed", { reason: `troupe_${outcome}` });
      hook.markIdle("message_completed");
      return {
        handled: true,
        queuedFinal: outcome === "switched",
        counts: hook.dispatcher.getQueuedCounts(),
      };
    },
    { eligibleDispatchKinds: ["agent"] },
  );
}
