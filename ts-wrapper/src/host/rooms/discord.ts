// Reads a Discord channel's recent messages, the only way to see companions on another gateway.
// Every warning is a fixed text: errors and response bodies can quote the token, so none is ever logged.
import project from "../../../../package.json" with { type: "json" };
import type { HistoryPost } from "../../native/generated.ts";
import { remember } from "../../base/util.ts";

export interface HistoryRequest {
  /** Requests with the same key share one fetch, even after it has ended. */
  key: string;
  channel: string;
  token: string;
  limit: number;
}

export interface HistoryOptions {
  /** The value of DISCORD_API_URL. */
  baseUrl?: string;
  warn: (line: string) => void;
  now?: () => number;
  timeoutMs?: number;
}

type Json = Record<string, unknown>;
/** Discord counts limits for each bot, and most of them for each channel too. */
type Scope = { token: string; channel?: string };

const PUBLIC_API = "https://discord.com/api/v10";
const USER_AGENT = `DiscordBot (https://openclaw.ai, ${project.version}) ${project.name}`;
const TIMEOUT_MS = 1500;
const MAX_BODY_BYTES = 2 * 1024 * 1024;
const MAX_FETCHES = 64;
const MAX_NOTES = 1000;
const DEFAULT_RETRY_SECONDS = 60;
const MAX_PAUSE_SECONDS = 24 * 3600;
const BAD_TOKEN_PAUSE_SECONDS = 3600;
const NO_ACCESS_PAUSE_SECONDS = 300;
/** Plain messages, replies and answers to commands. The rest are Discord's own notices, such as of a pin. */
const SPOKEN_TYPES: unknown[] = [0, 19, 20, 23];
const OTHER_CONTENT = ["attachments", "embeds", "components", "sticker_items", "message_snapshots", "poll"];
const CHECK_TOKEN = "Check turns.discordBotToken, or else the token of the host's Discord channel.";

/** A failure whose message is safe to log. */
class Problem extends Error {}

export class DiscordHistory {
  readonly #options: Required<Omit<HistoryOptions, "baseUrl">>;
  readonly #base: string | undefined;
  readonly #fetches = new Map<string, Promise<HistoryPost[]>>();
  readonly #pausedUntil = new Map<string, number>();
  readonly #warned = new Map<string, true>();

  constructor({ baseUrl, warn, now = () => performance.now(), timeoutMs = TIMEOUT_MS }: HistoryOptions) {
    this.#base = usableBase(baseUrl?.trim() || PUBLIC_API);
    this.#options = { warn, now, timeoutMs };
  }

  /** Oldest first. Never rejects: a failure gives no messages. */
  async read(request: HistoryRequest): Promise<HistoryPost[]> {
    const key = `${request.channel} ${request.key}`;
    const fetching = this.#fetches.get(key) ?? this.#fetch(request).catch((error) => this.#giveUp(error));
    remember(this.#fetches, key, fetching, MAX_FETCHES);
    return structuredClone(await fetching);
  }

  async #fetch({ channel, token: configured, limit }: HistoryRequest): Promise<HistoryPost[]> {
    // The host, too, accepts a token that is pasted with its prefix.
    const token = configured.trim().replace(/^Bot\s+/i, "");
    if (!this.#base)
      throw new Problem(
        "DISCORD_API_URL must be HTTPS, or HTTP on loopback, with no login, query or fragment.",
      );
    if (!/^[!-~]+$/.test(token)) throw new Problem(`the bot token is malformed. ${CHECK_TOKEN}`);
    if (!/^\d{1,20}$/.test(channel)) throw new Problem("a conversation's id is not a Discord channel id.");
    if (this.#isPaused({ token }) || this.#isPaused({ token, channel })) return [];

    const count = Math.min(Math.max(Math.trunc(limit) || 1, 1), 100);
    const response = await fetch(`${this.#base}/channels/${channel}/messages?limit=${count}`, {
      headers: { Authorization: `Bot ${token}`, "User-Agent": USER_AGENT },
      redirect: "manual",
      signal: AbortSignal.timeout(this.#options.timeoutMs),
    });
    if (response.headers.get("x-ratelimit-remaining") === "0")
      this.#pause({ token, channel }, waitOf(response.headers.get("x-ratelimit-reset-after")));
    if (response.status === 429) throw await this.#rateLimited(response, token, channel);
    if (!response.ok) {
      void response.body?.cancel().catch(() => {});
      throw this.#refused(response.status, token, channel);
    }

    const body = await readJson(response);
    if (!Array.isArray(body))
      throw new Problem("the answer was not a list of messages. Check DISCORD_API_URL.");
    // Discord reports neither of these as an error.
    if (body.length === 0)
      throw new Problem(
        `channel ${channel} looks empty. If it is not, give the bot Read Message History there.`,
      );
    const spoken = body
      .slice(0, count)
      .filter(isJson)
      .filter(({ type = 0 }) => SPOKEN_TYPES.includes(type));
    if (spoken.some(isWithheld))
      this.#warnOnce(
        "messages came without their text. Turn on the bot's Message Content Intent in the Developer Portal.",
      );
    return spoken
      .flatMap((message) => postOf(message, token) ?? [])
      .reverse()
      .sort((a, b) => a.at - b.at);
  }

  async #rateLimited(response: Response, token: string, channel: string): Promise<Problem> {
    const { headers } = response;
    const body = await readJson(response).catch(() => undefined);
    const { global, retry_after } = isJson(body) ? body : ({} as Json);
    const isGlobal =
      global === true ||
      headers.get("x-ratelimit-global") === "true" ||
      headers.get("x-ratelimit-scope") === "global";
    this.#pause(isGlobal ? { token } : { token, channel }, waitOf(headers.get("retry-after"), retry_after));
    return new Problem("the bot is rate limited (429). Reading goes on when Discord allows it.");
  }

  // Discord bans an address that keeps making requests which it refuses.
  #refused(status: number, token: string, channel: string): Problem {
    if (status === 401) {
      this.#pause({ token }, BAD_TOKEN_PAUSE_SECONDS);
      return new Problem(`the bot token was refused (401). ${CHECK_TOKEN}`);
    }
    if (status === 403 || status === 404) {
      this.#pause({ token, channel }, NO_ACCESS_PAUSE_SECONDS);
      return new Problem(
        status === 403
          ? `the bot may not read channel ${channel} (403). Give it View Channel and Read Message History there, and Connect in a voice channel.`
          : `channel ${channel} was not found (404). Check that it still exists, and DISCORD_API_URL if that is set.`,
      );
    }
    if (status < 400)
      return new Problem("a redirect was not followed. Set DISCORD_API_URL to the final address.");
    return new Problem(`the server answered ${status}. The next message tries again.`);
  }

  #pause(scope: Scope, seconds: number): void {
    const key = JSON.stringify(scope);
    const until = Math.max(this.#options.now() + seconds * 1000, this.#pausedUntil.get(key) ?? 0);
    remember(this.#pausedUntil, key, until, MAX_NOTES);
  }

  #isPaused(scope: Scope): boolean {
    return this.#options.now() < (this.#pausedUntil.get(JSON.stringify(scope)) ?? 0);
  }

  #giveUp(error: unknown): HistoryPost[] {
    if (error instanceof Problem) this.#warnOnce(error.message);
    else if (error instanceof Error && error.name === "TimeoutError")
      this.#warnOnce(`no answer came within ${this.#options.timeoutMs} ms. The next message tries again.`);
    else this.#warnOnce("the request failed. Check the network, and DISCORD_API_URL if that is set.");
    return [];
  }

  #warnOnce(cause: string): void {
    if (this.#warned.has(cause)) return;
    remember(this.#warned, cause, true, MAX_NOTES);
    try {
      this.#options.warn(`Discord history: ${cause}`);
    } catch {
      // A broken log must not cost a bot its turn.
    }
  }
}

/** By the rules of the host's Discord channel, so that the token never travels in the clear. */
function usableBase(address: string): string | undefined {
  const url = URL.parse(address);
  if (!url || url.username || url.password || url.search || url.hash) return undefined;
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  const isSafe = url.protocol === "https:" || (url.protocol === "http:" && isLoopback);
  return isSafe ? url.origin + url.pathname.replace(/\/+$/, "") : undefined;
}

/** The longest of the waits that Discord named, in seconds. */
function waitOf(...named: unknown[]): number {
  const waits = named.map((value) => Number(value ?? NaN)).filter((seconds) => seconds >= 0);
  return waits.length > 0 ? Math.min(Math.max(...waits), MAX_PAUSE_SECONDS) : DEFAULT_RETRY_SECONDS;
}

/** Undefined if the body is not JSON. */
async function readJson({ body }: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Problem("the answer was too large. Lower turns.lookbackMessages.");
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

function postOf({ author, content, timestamp }: Json, token: string): HistoryPost | undefined {
  const at = typeof timestamp === "string" ? Date.parse(timestamp) : NaN;
  if (!isJson(author) || typeof author.id !== "string" || Number.isNaN(at)) return undefined;
  // The text goes into prompts, and someone may have pasted the token into the channel.
  return {
    author: author.id,
    text: typeof content === "string" ? content.replaceAll(token, "[token]") : "",
    at,
  };
}

/** Nobody can post a message with nothing in it. */
function isWithheld(message: Json): boolean {
  return !message.content && OTHER_CONTENT.every((field) => [message[field] ?? []].flat().length === 0);
}

function isJson(value: unknown): value is Json {
  return typeof value === "object" && value !== null;
}
