// Tells the engine what each bot is called. Under mention gating a bot may never get a message that shows it.
import { AsyncLocalStorage } from "node:async_hooks";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { ask } from "../../service/service.ts";
import { processWide } from "../../base/shared.ts";
import { BotNames } from "./bot-names.ts";
import { loadedChannels } from "./channels.ts";
import { noteNames } from "./known-names.ts";
import { liveConfig } from "../gateway/config.ts";

const current = processWide<{ refresh?: () => void }>("bots", () => ({}));

/** Call this from the service's start. It returns at once, and the names follow. */
export function introduceBots(api: OpenClawPluginApi): void {
  const names = new BotNames({
    async tell(bot) {
      noteNames(bot.channel, bot.account, bot.handles);
      return !(await ask({ type: "bot", ...bot })).error;
    },
    warn: (line) => api.logger.warn(line),
  });
  // A hook's own scope ends with its message.
  const inScope = AsyncLocalStorage.snapshot();
  const refresh = async (): Promise<void> => names.refresh(await loadedChannels(), liveConfig(api));
  const start = (): void =>
    void inScope(refresh).catch(() => api.logger.warn("Could not list the bots' accounts"));
  current.refresh = start;
  api.lifecycle.signal?.addEventListener("abort", () => {
    if (current.refresh === start) current.refresh = undefined;
  });
  start();
}

/** The host does not restart a plugin when a channel's config changes, so each message looks. */
export function refreshBots(): void {
  current.refresh?.();
}
