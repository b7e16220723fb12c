// Finds each bot's names, once for each version of its channel's config.
import { isDeepStrictEqual } from "node:util";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import type { Request } from "../../native/generated.ts";
import { ircNick } from "./accounts.ts";
import { usableAccount, type Channel } from "./channels.ts";
import { platformOf } from "./platforms.ts";

type Bot = Omit<Extract<Request, { type: "bot" }>, "type">;

interface Listener {
  /** False if the engine did not take it. */
  tell(bot: Bot): Promise<boolean>;
  warn(line: string): void;
}

/** What the channels' probes say of the account itself. */
interface Probe {
  ok?: boolean;
  bot?: { id?: string | number | null; username?: string | null };
  /** A Slack account that acts as a person. */
  user?: { id?: string };
  botOpenId?: string;
  botName?: string;
}

const PROBE_TIMEOUT_MS = 15_000;
const RETRY_MS = 60_000;

export class BotNames {
  readonly #listener: Listener;
  /** By channel and account: the settings that were last looked at, and when to look again. */
  readonly #looked = new Map<string, { settings: unknown; retryAt: number }>();

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  async refresh(channels: Channel[], cfg: OpenClawConfig): Promise<void> {
    const named = channels.filter(({ id }) => platformOf(id).botNames);
    await Promise.all(
      named.flatMap((channel) =>
        channel.config.listAccountIds(cfg).map((id) => this.#look(channel, cfg, id)),
      ),
    );
  }

  async #look(channel: Channel, cfg: OpenClawConfig, account: string): Promise<void> {
    const key = `${channel.id}:${account}`;
    const settings: unknown = cfg.channels?.[channel.id];
    const last = this.#looked.get(key);
    if (last && isDeepStrictEqual(last.settings, settings) && Date.now() < last.retryAt) return;
    const look = { settings, retryAt: Infinity };
    this.#looked.set(key, look);

    // The error is not logged, because it may quote a URL with the token in it.
    const handles = await handlesOf(channel, cfg, account).catch(() => undefined);
    if (this.#looked.get(key) !== look || handles?.length === 0) return;
    if (handles && (await this.#listener.tell({ channel: channel.id, account, handles }))) return;
    look.retryAt = Date.now() + RETRY_MS;
    if (!handles && (last?.retryAt ?? Infinity) === Infinity) {
      this.#listener.warn(
        `${channel.id} did not say what the bot of account ${account} is called. Troupe will ask again; ` +
          "handoff.identities can name it too.",
      );
    }
  }
}

/** Empty for an account that is not in use, and undefined if the platform did not answer. */
async function handlesOf(channel: Channel, cfg: OpenClawConfig, id: string): Promise<string[] | undefined> {
  const account = await usableAccount(channel, cfg, id);
  if (!account) return [];
  if (platformOf(channel.id).botNames === "nick") return present(ircNick(cfg, id));
  const probe = (await channel.status?.probeAccount?.({ account, cfg, timeoutMs: PROBE_TIMEOUT_MS })) as
    Probe | undefined;
  if (probe?.ok)
    return present(probe.bot?.username, probe.bot?.id, probe.user?.id, probe.botOpenId, probe.botName);
  return undefined;
}

function present(...handles: (string | number | null | undefined)[]): string[] {
  return handles.flatMap((handle) => (handle ? String(handle) : []));
}
