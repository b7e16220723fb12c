// What the host's config says about the bot behind a channel account.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { DEFAULT_ACCOUNT_ID, normalizeAccountId, resolveAccountEntry } from "openclaw/plugin-sdk/routing";

type Settings = Record<string, unknown>;

/** The environment only stands in for the default account. A secret that is not resolved counts as unset. */
function setting(
  config: OpenClawConfig,
  [channel, key, variable]: [channel: string, key: string, variable: string],
  account?: string,
): string | undefined {
  const id = normalizeAccountId(account);
  const shared = config.channels?.[channel] as
    (Settings & { accounts?: Record<string, Settings> }) | undefined;
  const value =
    resolveAccountEntry(shared?.accounts, id)?.[key] ??
    shared?.[key] ??
    (id === DEFAULT_ACCOUNT_ID ? process.env[variable] : undefined);
  return (typeof value === "string" && value.trim()) || undefined;
}

export function discordToken(config: OpenClawConfig, account?: string): string | undefined {
  return setting(config, ["discord", "token", "DISCORD_BOT_TOKEN"], account)?.replace(/^Bot\s+/i, "");
}

export function ircNick(config: OpenClawConfig, account?: string): string | undefined {
  return setting(config, ["irc", "nick", "IRC_NICK"], account);
}

export function ircNicks(config: OpenClawConfig): string[] {
  const { accounts = {} } = (config.channels?.irc ?? {}) as { accounts?: Settings };
  return [
    ...new Set([DEFAULT_ACCOUNT_ID, ...Object.keys(accounts)].flatMap((id) => ircNick(config, id) ?? [])),
  ];
}

/** The bot's public id, which the host does not pass on but which begins its token. */
export function botId(config: OpenClawConfig, channel: string, account?: string): string | undefined {
  if (channel === "telegram") {
    const token = setting(config, ["telegram", "botToken", "TELEGRAM_BOT_TOKEN"], account);
    return /^\d+(?=:)/.exec(token ?? "")?.[0];
  }
  if (channel !== "discord") return undefined;
  const [, encoded = ""] = /^([^.]+)\./.exec(discordToken(config, account) ?? "") ?? [];
  return /^\d{15,22}$/.exec(Buffer.from(encoded, "base64").toString())?.[0];
}
