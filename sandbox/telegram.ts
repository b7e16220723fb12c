// A fake Telegram Bot API, so that the host's real Telegram channel runs on loopback.
import { EventEmitter, once } from "node:events";
import { extname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Journal, type WaitOptions } from "./journal.ts";
import { lostUpdatesReader } from "./lost-updates.ts";
import { sendJson, serve } from "./serve.ts";
import { asRead, buttonsOf, faultIn, type InlineButton } from "./telegram-content.ts";
import { readParams, type Params, type Upload } from "./telegram-params.ts";

/** The person who talks by default. A direct chat has the id of its user. */
export const USER = 42;
/** Any other negative id is a further group. */
export const GROUP = -1001;
/** A group with topics. */
export const FORUM = -1002;

/** The photo that people send: a red PNG of 8 by 8 pixels. */
export const PHOTO = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR42mP4z8CAFTEMLQkAKP8/wc53yE8AAAAASUVORK5CYII=",
  "base64",
);

export interface Bot {
  /** The account id in the gateway's config. */
  account: string;
  id: number;
  username: string;
  token: string;
}

/** Something a bot sent, or an edit of it (the same `id` again), which is how a preview grows. */
export interface Post {
  account: string;
  method: string;
  id: number;
  chat: number;
  topic?: number;
  /** As on the wire, so usually HTML. For an upload, its caption. */
  text: string;
  isHtml?: boolean;
  buttons?: InlineButton[];
  upload?: Upload;
  at: number;
  /** Set when the bot takes it back, as it may a preview. */
  deleted?: boolean;
}

export interface Origin {
  chat?: number;
  from?: number;
  topic?: number;
  /** The bots that hear it. By default all in a group, and the first in a direct chat. */
  accounts?: string[];
  /** Has the bots hear it this far apart, in the order of `accounts`. */
  gapMs?: number;
  /** Sends PHOTO, with the text as its caption. */
  photo?: boolean;
  /** Sends this file, with the text as its caption. */
  document?: Upload;
  /** Also gives the chat and the topic their defaults. */
  replyTo?: Post;
}

export interface Telegram {
  url: string;
  bots: Bot[];
  log: Post[];
  say(text: string, origin?: Origin): void;
  /** A message that each bot hears only when the returned function is called with its account. */
  prepare(text: string, origin?: Omit<Origin, "accounts" | "gapMs">): (account: string) => void;
  /** Takes each line of the gateway's log. A person says again what the host itself has lost. */
  hearLog: (line: string) => void;
  /** Presses a button, though an edit may have removed it. Only the post's bot hears that. */
  press(post: Post, data: string, from?: number): void;
  /** The ids of the presses that no bot has answered. A person sees a spinner for each. */
  unanswered: Set<string>;
  /** Turns the group into a forum, and gives the id of a new topic. */
  addTopic(chat: number): number;
  /** Calls `listener` for each send, edit and deletion. */
  watch(listener: (post: Post) => void): void;
  waitFor(matches: (post: Post) => unknown, options?: WaitOptions): Promise<Post>;
  /** Resolves when a bot next shows that it is typing in the chat. */
  waitForTyping(chat: number): Promise<void>;
  /** Resolves when every bot is listening, which can be well after the gateway is ready. */
  waitForBots(): Promise<void>;
  /**
   * Answers the next `count` sends, of those that match, with an error, as Telegram does when it is down.
   * Gives a function that says how many are left.
   */
  refuse(count: number, status: number, description: string, matching?: RegExp): () => number;
  /** From now on the bot may not post in that chat. */
  kick(account: string, chat: number): void;
  close(): Promise<void>;
}

export interface TelegramOptions {
  /** Asked once for each send or edit, with its text or its file's name. */
  isRateLimited?: (text: string) => boolean;
  nameOf?: (user: number) => string | undefined;
}

type Update = { update_id: number } & ({ message: object } | { callback_query: object });

const NOT_MODIFIED =
  "message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message";
const UPLOAD_BYTES = 50 * 2 ** 20;
const DOWNLOAD_BYTES = 20 * 2 ** 20;

export async function startTelegram(
  accounts = ["default"],
  options: TelegramOptions = {},
): Promise<Telegram> {
  const bots = accounts.map((account, index) => {
    const id = 1001 + index;
    return { account, id, username: `${account}_bot`, token: `${id}:fake`, updates: [] as Update[] };
  });
  type Polled = (typeof bots)[number];
  const journal = new Journal<Post>("the Telegram log", (post) =>
    JSON.stringify({ ...post, upload: post.upload?.name }).slice(0, 300),
  );
  const typing = new Journal<number>("the chats with a bot typing", String);
  const arrivals = new EventEmitter().setMaxListeners(0);
  const polls = new Journal<string>("the Telegram polls", (account) => account);
  let refusal = { count: 0, status: 500, description: "", matching: /^/ };
  const kicked = new Set<string>();
  const forums = new Set([FORUM]);
  const documents = new Map<string, Upload>();
  const unanswered = new Set<string>();
  const deletions = new EventEmitter();
  const repeats = new Map<number, () => void>();
  let lastId = 0;

  const chatOf = (id: number): object =>
    id > 0
      ? { id, type: "private", first_name: `User${id}` }
      : { id, type: "supergroup", title: "Room", ...(forums.has(id) && { is_forum: true }) };

  const envelope = (id: number, chat: number, topic?: number): object => ({
    message_id: id,
    date: Math.floor(Date.now() / 1000),
    chat: chatOf(chat),
    ...(topic !== undefined && { message_thread_id: topic, is_topic_message: true }),
  });

  async function poll(
    bot: Polled,
    { offset = 0, timeout = 0 }: Params,
    gone: AbortSignal,
  ): Promise<Update[]> {
    bot.updates = bot.updates.filter((update) => update.update_id >= offset);
    if (bot.updates.length === 0 && timeout > 0) {
      const expiry = setTimeout(() => arrivals.emit(bot.account), timeout * 1000);
      const arrival = once(arrivals, bot.account, { signal: gone });
      polls.add(bot.account);
      await arrival.finally(() => clearTimeout(expiry));
    }
    return bot.updates;
  }

  function botOf(account: string): Polled {
    const bot = bots.find((candidate) => candidate.account === account);
    if (!bot) throw new Error(`No bot has the account ${account}`);
    return bot;
  }

  function draft({ account }: Bot, method: string, params: Params, old?: Post): Post {
    const { chat_id: chat = 0, text = params.caption, upload } = params;
    // An edit that names no buttons removes them.
    const buttons = buttonsOf(params.reply_markup);
    return {
      account,
      method,
      id: old?.id ?? ++lastId,
      chat,
      topic: old ? old.topic : params.message_thread_id,
      text: text ?? old?.text ?? "",
      isHtml: text === undefined ? old?.isHtml : params.parse_mode === "HTML",
      ...(buttons.length > 0 && { buttons }),
      ...(upload && { upload }),
      at: Date.now(),
    };
  }

  /** Gives the message, or else Telegram's words for why it is a bad request. */
  function record(bot: Bot, method: string, params: Params): object | string {
    const isEdit = method.startsWith("edit");
    const versions = journal.entries.filter(
      ({ id, chat }) => id === params.message_id && chat === params.chat_id,
    );
    const old = isEdit ? versions.at(-1) : undefined;
    if (isEdit && (!old || old.deleted)) return "message to edit not found";
    if (old && old.account !== bot.account) return "message can't be edited";
    if (method === "editMessageText" && versions[0]?.upload) return "there is no text in the message to edit";
    const post = draft(bot, method, params, old);
    if (old?.text === post.text && isDeepStrictEqual(old.buttons, post.buttons)) return NOT_MODIFIED;
    journal.add(post);
    return messageOf(post);
  }

  function messageOf({ account, id, chat, topic, text, isHtml, buttons }: Post): object {
    const inline_keyboard = buttons?.map(({ label, data }) => [{ text: label, callback_data: data }]);
    return {
      ...envelope(id, chat, topic),
      from: profile(botOf(account)),
      text: isHtml ? asRead(text) : text,
      ...(inline_keyboard && { reply_markup: { inline_keyboard } }),
    };
  }

  function markDeleted({ message_id }: Params): void {
    const versions = journal.entries.filter(({ id }) => id === message_id);
    for (const post of versions) post.deleted = true;
    journal.changed();
    if (versions[0]) deletions.emit("post", versions[0]);
  }

  function attachmentOf({ photo, document }: Origin): object | undefined {
    if (photo) return { photo: [{ ...fileOf(`photo${++lastId}`, PHOTO), width: 8, height: 8 }] };
    if (!document) return undefined;
    const id = `document${++lastId}`;
    documents.set(id, document);
    return { document: { ...fileOf(id, document.bytes), file_name: document.name } };
  }

  const server = await serve(async (request, response, gone) => {
    const [, download, token, method = ""] = /^(\/file)?\/bot([^/]+)\/(\w+)/.exec(request.url ?? "") ?? [];
    const params = await readParams(request);
    const ok = (result: unknown): void => sendJson(response, 200, { ok: true, result });
    const fail = (status: number, description: string, parameters?: object): void =>
      sendJson(response, status, { ok: false, error_code: status, description, parameters });

    const bot = bots.find((candidate) => candidate.token === token);
    if (!bot) return fail(401, "Unauthorized");
    const document = documents.get(params.file_id ?? /document\d+/.exec(request.url ?? "")?.[0] ?? "");
    const bytes = document?.bytes ?? PHOTO;
    const type = document ? "application/octet-stream" : "image/png";
    if (download) return void response.writeHead(200, { "content-type": type }).end(bytes);
    if (method === "getFile") {
      if (bytes.length > DOWNLOAD_BYTES) return fail(400, "Bad Request: file is too big");
      const ending = document ? extname(document.name).replace(/[^.\w]/g, "") : ".png";
      const file_path = `${document ? "documents" : "photos"}/${params.file_id}${ending}`;
      return ok({ ...fileOf(params.file_id, bytes), file_path });
    }
    if (method === "answerCallbackQuery" && !unanswered.delete(params.callback_query_id ?? ""))
      return fail(400, "Bad Request: query is too old and response timeout expired or query ID is invalid");
    if (method === "deleteMessage") markDeleted(params);
    if (method === "sendChatAction") typing.add(Number(params.chat_id));
    if (method === "getUpdates") return ok(await poll(bot, params, gone));
    if (method === "getMe") return ok(profile(bot));
    if (method === "getChat") return ok(chatOf(params.chat_id ?? 0));
    if (method === "getWebhookInfo") return ok({ url: "", pending_update_count: 0 });
    if (!/^(send(?!ChatAction)|editMessage)/.test(method)) return ok(true);
    if (kicked.has(`${bot.account} ${params.chat_id}`))
      return fail(403, "Forbidden: bot was kicked from the supergroup chat");
    if (refusal.count > 0 && refusal.matching.test(params.text ?? "")) {
      refusal.count -= 1;
      return fail(refusal.status, refusal.description);
    }
    if (options.isRateLimited?.(params.upload?.name ?? params.text ?? ""))
      return fail(429, "Too Many Requests: retry after 1", { retry_after: 1 });
    if ((params.upload?.bytes.length ?? 0) > UPLOAD_BYTES) return fail(413, "Request Entity Too Large");
    const result = faultIn(params) ?? record(bot, method, params);
    return typeof result === "string" ? fail(400, `Bad Request: ${result}`) : ok(result);
  });

  function prepare(text: string, origin: Origin = {}): (account: string) => void {
    const { from, chat, topic } = placeOf(origin);
    const entities = entitiesOf(text);
    const attachment = attachmentOf(origin);
    const message = {
      ...envelope(0, chat, topic),
      from: personOf(from, options.nameOf?.(from)),
      ...(attachment ? { ...attachment, caption: text, caption_entities: entities } : { text, entities }),
      ...(origin.replyTo && { reply_to_message: messageOf(origin.replyTo) }),
    };
    return function deliver(account) {
      // Telegram does not promise that two bots know one message by the same id.
      const id = ++lastId;
      botOf(account).updates.push({ update_id: id, message: { ...message, message_id: id } });
      repeats.set(id, () => deliver(account));
      arrivals.emit(account);
    };
  }

  function say(text: string, origin: Origin = {}): void {
    const deliver = prepare(text, origin);
    const everyone = placeOf(origin).chat < 0 ? accounts : accounts.slice(0, 1);
    const { accounts: hearers = everyone, gapMs = 0 } = origin;
    for (const [index, account] of hearers.entries()) {
      if (index * gapMs === 0) deliver(account);
      else setTimeout(deliver, index * gapMs, account).unref();
    }
  }

  return {
    url: server.url,
    bots,
    log: journal.entries,
    say,
    prepare,
    hearLog: lostUpdatesReader((update) => {
      console.error(`The host lost Telegram's update ${update}, so its message is sent again.`);
      repeats.get(update)?.();
    }),
    press(post, data, from = USER) {
      const id = ++lastId;
      const query = {
        id: `${id}`,
        from: personOf(from, options.nameOf?.(from)),
        chat_instance: `${post.chat}`,
        data,
      };
      unanswered.add(query.id);
      botOf(post.account).updates.push({
        update_id: id,
        callback_query: { ...query, message: messageOf(post) },
      });
      arrivals.emit(post.account);
    },
    unanswered,
    addTopic(chat) {
      forums.add(chat);
      // 1 is the General topic's.
      return (lastId += 2);
    },
    watch(listener) {
      journal.watch(listener);
      deletions.on("post", listener);
    },
    waitFor: (matches, options) => journal.waitFor(matches, options),
    async waitForBots() {
      await polls.waitFor(() => accounts.every((account) => arrivals.listenerCount(account) > 0));
    },
    async waitForTyping(chat) {
      await typing.waitFor((id) => id === chat, { since: typing.entries.length });
    },
    refuse(count, status, description, matching = /^/) {
      const own = (refusal = { count, status, description, matching });
      return () => own.count;
    },
    kick: (account, chat) => void kicked.add(`${account} ${chat}`),
    close: server.close,
  };
}

function placeOf(origin: Origin): { from: number; chat: number; topic?: number } {
  const { from = USER, replyTo, topic = replyTo?.topic } = origin;
  return { from, topic, chat: origin.chat ?? replyTo?.chat ?? (topic === undefined ? from : FORUM) };
}

function entitiesOf(text: string): object[] | undefined {
  const entities = [...text.matchAll(/^\/\S+|(?<!\w)@\w+/g)].map(({ 0: word, index }) => ({
    type: word.startsWith("/") ? "bot_command" : "mention",
    offset: index,
    length: word.length,
  }));
  return entities.length > 0 ? entities : undefined;
}

function fileOf(id: string | undefined, bytes: Buffer): object {
  return { file_id: id, file_unique_id: id, file_size: bytes.length };
}

function profile({ id, username }: Bot): object {
  const groups = { can_join_groups: true, can_read_all_group_messages: true };
  return { id, is_bot: true, first_name: username, username, ...groups };
}

function personOf(id: number, name = `User${id}`): object {
  return { id, is_bot: false, first_name: name, username: `user${id}` };
}
