// A fake Telegram Bot API, so that the host's real Telegram channel runs on loopback.
import { EventEmitter, once } from "node:events";
import { text as readText } from "node:stream/consumers";
import { Journal, type WaitOptions } from "./journal.ts";
import { sendJson, serve } from "./serve.ts";

/** The person who talks by default. A direct chat has the id of its user. */
export const USER = 42;
export const GROUP = -1001;
/** A group with topics. */
export const FORUM = -1002;

export interface Bot {
  /** The account id in the gateway's config. */
  account: string;
  id: number;
  username: string;
  token: string;
}

/** Something a bot sent, or an edit of it (the same `id` again). */
export interface Post {
  account: string;
  method: string;
  id: number;
  chat: number;
  topic?: number;
  /** As on the wire, so usually HTML. Empty for an upload. */
  text: string;
  at: number;
}

export interface Origin {
  chat?: number;
  from?: number;
  topic?: number;
  /** The bots that hear it. By default all in a group, and the first in a direct chat. */
  accounts?: string[];
}

export interface Telegram {
  url: string;
  bots: Bot[];
  log: Post[];
  say(text: string, origin?: Origin): void;
  waitFor(matches: (post: Post) => unknown, options?: WaitOptions): Promise<Post>;
  /** Answers the next `count` sends with an error, as Telegram does when it is down or the bot is blocked. */
  refuse(count: number, status: number, description: string): void;
  close(): Promise<void>;
}

interface Params {
  chat_id?: number | string;
  message_id?: number;
  message_thread_id?: number;
  text?: string;
  offset?: number;
  timeout?: number;
}

interface Update {
  update_id: number;
  message: object;
}

export async function startTelegram(accounts = ["default"]): Promise<Telegram> {
  const bots = accounts.map((account, index) => {
    const id = 1001 + index;
    return { account, id, username: `${account}_bot`, token: `${id}:fake`, updates: [] as Update[] };
  });
  type Polled = (typeof bots)[number];
  const journal = new Journal<Post>("the Telegram log", (post) => JSON.stringify(post).slice(0, 300));
  const arrivals = new EventEmitter().setMaxListeners(0);
  let refusal = { count: 0, status: 500, description: "" };
  let lastId = 0;

  async function poll(
    bot: Polled,
    { offset = 0, timeout = 0 }: Params,
    gone: AbortSignal,
  ): Promise<Update[]> {
    bot.updates = bot.updates.filter((update) => update.update_id >= offset);
    if (bot.updates.length === 0 && timeout > 0) {
      const expiry = setTimeout(() => arrivals.emit(bot.account), timeout * 1000);
      await once(arrivals, bot.account, { signal: gone }).finally(() => clearTimeout(expiry));
    }
    return bot.updates;
  }

  function record(bot: Bot, method: string, params: Params): object {
    const { message_id: id = ++lastId, message_thread_id: topic, text = "" } = params;
    const chat = Number(params.chat_id);
    journal.add({ account: bot.account, method, id, chat, topic, text, at: Date.now() });
    return { ...envelope(id, chat, topic), from: profile(bot), text };
  }

  const server = await serve(async (request, response, gone) => {
    const [, token, method = ""] = /^\/bot([^/]+)\/(\w+)/.exec(request.url ?? "") ?? [];
    const body = await readText(request);
    const isJson = body && request.headers["content-type"]?.includes("json");
    const params = (isJson ? JSON.parse(body) : {}) as Params;
    const ok = (result: unknown): void => sendJson(response, 200, { ok: true, result });
    const fail = (status: number, description: string): void =>
      sendJson(response, status, { ok: false, error_code: status, description });

    const bot = bots.find((candidate) => candidate.token === token);
    if (!bot) return fail(401, "Unauthorized");
    if (method === "getUpdates") return ok(await poll(bot, params, gone));
    if (method === "getMe") return ok(profile(bot));
    if (method === "getChat") return ok(chatOf(Number(params.chat_id)));
    if (method === "getWebhookInfo") return ok({ url: "", pending_update_count: 0 });
    if (!/^(send(?!ChatAction)|editMessage)/.test(method)) return ok(true);
    if (refusal.count-- > 0) return fail(refusal.status, refusal.description);
    if (visibleLength(params.text) > 4096) return fail(400, "Bad Request: message is too long");
    ok(record(bot, method, params));
  });

  function say(text: string, origin: Origin = {}): void {
    const { from = USER, topic, chat = topic === undefined ? from : FORUM } = origin;
    const hearers = origin.accounts ?? (chat < 0 ? accounts : accounts.slice(0, 1));
    const command = /^\/\S+/.exec(text)?.[0];
    const id = ++lastId;
    const message = {
      ...envelope(id, chat, topic),
      from: { id: from, is_bot: false, first_name: `User${from}`, username: `user${from}` },
      text,
      ...(command && { entities: [{ type: "bot_command", offset: 0, length: command.length }] }),
    };
    for (const bot of bots.filter(({ account }) => hearers.includes(account))) {
      bot.updates.push({ update_id: id, message });
      arrivals.emit(bot.account);
    }
  }

  return {
    url: server.url,
    bots,
    log: journal.entries,
    say,
    waitFor: (matches, options) => journal.waitFor(matches, options),
    refuse(count, status, description) {
      refusal = { count, status, description };
    },
    close: server.close,
  };
}

function profile({ id, username }: Bot): object {
  const groups = { can_join_groups: true, can_read_all_group_messages: true };
  return { id, is_bot: true, first_name: username, username, ...groups };
}

function chatOf(id: number): object {
  if (id > 0) return { id, type: "private", first_name: `User${id}` };
  return { id, type: "supergroup", title: "Room", ...(id === FORUM && { is_forum: true }) };
}

function envelope(id: number, chat: number, topic?: number): object {
  return {
    message_id: id,
    date: Math.floor(Date.now() / 1000),
    chat: chatOf(chat),
    ...(topic !== undefined && { message_thread_id: topic, is_topic_message: true }),
  };
}

/** Telegram's limit applies after the markup is parsed. */
function visibleLength(html = ""): number {
  return html.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, "&").length;
}
