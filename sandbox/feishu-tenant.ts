// The fake Feishu's apps, people, chats and messages.
import { createHash } from "node:crypto";
import { ACCOUNTS, PEOPLE, Posts, type Account, type ChatFile, type Person } from "./chat.ts";
import type { Place, Post } from "./chat.ts";

export type Member = Person | Account;

export interface Message {
  id: string;
  place: Place;
  sender: Member;
  type: string;
  /** JSON, in the form that `type` has. */
  content: string;
  createdAt: number;
  parent?: Message;
  /** Set for a bot's message. */
  post?: Post;
}

/** One of the errors that Feishu documents. */
export class ApiError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

export const appId = (account: Account): string => `cli_${digest(account).slice(0, 16)}`;
export const appSecret = (account: Account): string => `secret-of-${account}`;
export const isBot = (member: Member): member is Account => ACCOUNTS.some((account) => account === member);
export const nameOf = (member: Member): string => (isBot(member) ? `${member}_bot` : member);

/** Each app has its own id for a person, and for a bot too. */
export const openId = (member: Member, app: Account): string => `ou_${digest(`${member} to ${app}`)}`;

export function memberOf(id: string, app: Account): Member | undefined {
  return [...PEOPLE, ...ACCOUNTS].find((member) => openId(member, app) === id);
}

/** The first message of its thread, or of its chain of replies. */
export function rootOf({ parent, place }: Message): string | undefined {
  return place.thread ?? (parent && (rootOf(parent) ?? parent.id));
}

export function threadIdOf({ place }: Message): string | undefined {
  return place.thread?.replace("om_", "omt_");
}

export class Tenant {
  readonly posts = new Posts("feishu");
  readonly messages = new Map<string, Message>();
  /** By key. A bot may send only the files that it uploaded. */
  readonly files = new Map<string, ChatFile & { owner: Member }>();
  readonly #chats = new Map<string, { place: Place; bots: readonly Account[] }>();
  readonly #threads = new Map<string, Place>();
  #count = 0;
  #lastTime = 0;

  newId(prefix: string): string {
    return `${prefix}_${digest(`${prefix} ${++this.#count}`)}`;
  }

  group(): Place {
    const place: Place = { kind: "channel", id: this.newId("oc") };
    this.#chats.set(place.id, { place, bots: ACCOUNTS });
    return place;
  }

  direct(person: Member, account: Account): Place {
    const id = `oc_${digest(`${person} with ${account}`)}`;
    const chat = this.#chats.get(id) ?? { place: { kind: "direct", id }, bots: [account] };
    this.#chats.set(id, chat);
    return chat.place;
  }

  /** The thread that a message is in, or else the one that opens under it. */
  threadOf({ id, place }: Message): Place {
    if (place.thread) return place;
    const thread = this.#threads.get(id) ?? { kind: "thread", id: place.id, thread: id, parent: place };
    this.#threads.set(id, thread);
    return thread;
  }

  botsIn({ id }: Place): readonly Account[] {
    return this.#chats.get(id)?.bots ?? [];
  }

  chat(id: string, app: Account): Place {
    const chat = this.#chats.get(id);
    if (!chat) throw new ApiError(230001, "Your request contains an invalid request parameter.");
    if (!chat.bots.includes(app)) throw new ApiError(230002, "The bot can not be outside the group.");
    return chat.place;
  }

  message(id: string, app: Account): Message {
    const message = this.messages.get(id);
    if (!message) throw new ApiError(99992354, `The request you send is not a valid open_message_id: ${id}`);
    if (message.post?.deleted) throw new ApiError(230011, "The message is recalled.");
    this.chat(message.place.id, app);
    return message;
  }

  add(draft: Omit<Message, "id" | "createdAt">): Message {
    // The host takes two equal texts of one millisecond for one message.
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1);
    const message = { ...draft, id: this.newId("om"), createdAt: this.#lastTime };
    this.messages.set(message.id, message);
    return message;
  }
}
