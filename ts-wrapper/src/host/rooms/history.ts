// Reads what companions on other gateways said, with the token that the config provides.
import type { OpenClawConfig, PluginLogger } from "openclaw/plugin-sdk/plugin-entry";
import { DiscordHistory } from "./discord.ts";
import type { HistoryQuery, HistoryPost } from "../../native/generated.ts";
import { processWide } from "../../base/shared.ts";
import { discordToken } from "../chat/accounts.ts";

/** Never rejects. The first bot to ask about a round reads for all, with its own account's token. */
export function readHistory(
  { round, chat, limit }: HistoryQuery,
  { config, account, log }: { config: OpenClawConfig; account?: string; log: Pick<PluginLogger, "warn"> },
): Promise<HistoryPost[]> {
  // The reader outlives the copy of the plugin that made it, and that copy's log.
  const latest = Object.assign(
    processWide("discord-log", () => ({ log })),
    { log },
  );
  const reader = processWide(
    "discord-history",
    () => new DiscordHistory({ baseUrl: process.env.DISCORD_API_URL, warn: (line) => latest.log.warn(line) }),
  );
  const token = ownToken(config) ?? discordToken(config, account) ?? "";
  return reader.read({ key: round, channel: chat, token, limit });
}

function ownToken(config: OpenClawConfig): string | undefined {
  const turns = config.plugins?.entries?.troupe?.config?.turns as { discordBotToken?: unknown } | undefined;
  const token = turns?.discordBotToken;
  return typeof token === "string" && token.trim() ? token : undefined;
}
