// Which IRC nicks are the gateway's bots. When a nick is taken, the host connects as `rex_` or `rex_2` and
// tells no plugin, so that is worked out from what each bot hears.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import type { Message } from "../../native/generated.ts";
import { processWide } from "../../base/shared.ts";
import { ircNick, ircNicks } from "./accounts.ts";
import type { Inbound } from "./inbound.ts";

const WORD = /[\w\-[\]\\`^{}|~]+/g;

/** For each configured nick that was found taken, the one that its bot has instead. */
const spares = processWide("irc-spare-nicks", () => new Map<string, string>());

/** IRC has no mentions but nicks, and its `WasMentioned` also stands for patterns that all bots share. */
export function ircAddressing(
  context: Inbound,
  config: OpenClawConfig,
): Pick<Message, "handles" | "mentioned" | "mentions"> {
  const words: string[] = context.RawBody?.toLowerCase().match(WORD) ?? [];
  const own = ircNick(config, context.AccountId);
  if (own) learnNick(own, words, context, config);
  const inUse = (nick: string): string => spares.get(nick) ?? nick;
  const isCalled = (nick: string): boolean =>
    words.some((word) => word === inUse(nick).toLowerCase() || isSpare(word, nick));
  return {
    handles: own ? [inUse(own)] : [],
    mentioned: own !== undefined && isCalled(own),
    mentions: ircNicks(config).filter(isCalled).map(inUse),
  };
}

/** The host's flag is set for the nick that the bot is connected as, and the host drops that nick's messages. */
function learnNick(nick: string, words: string[], context: Inbound, config: OpenClawConfig): void {
  const { WasMentioned, SenderName } = context;
  const [hasPlain, spare] = [words.includes(nick.toLowerCase()), words.find((word) => isSpare(word, nick))];
  const isFlagSure = WasMentioned === true && !config.messages?.groupChat?.mentionPatterns?.length;
  const isTaken = SenderName?.toLowerCase() === nick.toLowerCase() || (hasPlain && WasMentioned === false);
  if (isFlagSure && spare && !hasPlain) spares.set(nick, spare);
  else if (isFlagSure && hasPlain && !spare) spares.delete(nick);
  else if (isTaken && !spares.has(nick)) spares.set(nick, `${nick}_`);
}

function isSpare(word: string, nick: string): boolean {
  return word.replace(/\d+$/, "") === `${nick.toLowerCase()}_`;
}
