// A channel's settings in the host's config, where an account's own come before the channel's.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { normalizeAccountId, resolveAccountEntry } from "openclaw/plugin-sdk/routing";

type Settings = Record<string, unknown> & { accounts?: Record<string, unknown> };

/** The value at a path of keys, if any. */
export type Setting = (...path: string[]) => unknown;

export function settingOf(cfg: OpenClawConfig, channel: string, account?: string): Setting {
  const shared = cfg.channels?.[channel] as Settings | undefined;
  const own = resolveAccountEntry(shared?.accounts, normalizeAccountId(account));
  return (...path) => valueAt(own, path) ?? valueAt(shared, path);
}

/** One for each of the channel's accounts. */
export function settingsOf(cfg: OpenClawConfig, channel: string): Setting[] {
  const accounts = Object.keys((cfg.channels?.[channel] as Settings | undefined)?.accounts ?? {});
  return (accounts.length > 0 ? accounts : [undefined]).map((account) => settingOf(cfg, channel, account));
}

function valueAt(settings: unknown, path: string[]): unknown {
  return path.reduce((within, key) => (within as Settings | undefined)?.[key], settings);
}
