// What the core reads of `channels`: which bots there are, and who may do what in their chats. No login is in it.

const RULES = [
  "enabled",
  "allowFrom",
  "groupAllowFrom",
  "direct",
  "groups",
  "guilds",
  "teams",
  "channels",
  "rooms",
];
/** Only whether one is set counts: it makes the channel's own settings an account. */
const LOGINS = ["botToken", "tokenFile", "token", "nick", "appId"];

export function channelRules(channels: unknown): object {
  return Object.fromEntries(entriesOf(channels).map(([name, settings]) => [name, rulesOf(settings)]));
}

function rulesOf(settings: unknown): object {
  const kept = entriesOf(settings).flatMap(([key, value]): [string, unknown][] => {
    if (key === "accounts") return [[key, channelRules(value)]];
    if (LOGINS.includes(key)) return [[key, true]];
    return RULES.includes(key) ? [[key, value]] : [];
  });
  return Object.fromEntries(kept);
}

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value
    ? Object.entries(value).filter(([, item]) => item !== undefined)
    : [];
}
