// What the platforms have said that the gateway's bots are called.
import { normalizeAccountId } from "openclaw/plugin-sdk/routing";
import { processWide } from "../../base/shared.ts";

const byChannel = processWide("known-names", () => new Map<string, Map<string, string[]>>());

export function noteNames(channel: string, account: string, names: string[]): void {
  const accounts = byChannel.get(channel) ?? new Map<string, string[]>();
  byChannel.set(channel, accounts.set(normalizeAccountId(account), names));
}

export function namesOfBot(channel: string, account?: string): string[] {
  return byChannel.get(channel)?.get(normalizeAccountId(account)) ?? [];
}

export function namesOfAllBots(channel: string): string[] {
  return [...(byChannel.get(channel)?.values() ?? [])].flat();
}
