// The one workspace of the fake Slack: its users, its conversations, their messages and files.
import { EventEmitter } from "node:events";
import {
  ACCOUNTS,
  PEOPLE,
  Posts,
  type Account,
  type ChatFile,
  type Content,
  type Person,
  type Place,
  type Post,
} from "./chat.ts";
import { contentOf, layoutOf, SlackError, type Layout } from "./slack-content.ts";

export const TEAM = "T00000001";
/** slack-file-host.ts leads the gateway from there to the fake. */
const FILE_HOST = "files.slack.com";

export interface Conversation {
  place: Place;
  /** The bots that are in it. */
  accounts: readonly Account[];
  /** In a direct chat, the person. */
  person?: Person;
  /** By the `ts` of their roots. */
  threads: Map<string, Place>;
}

export interface Message extends Layout {
  ts: string;
  conversation: Conversation;
  author: Account | Person;
  thread_ts?: string;
  metadata?: object;
  fileIds?: string[];
  /** Only a bot's message has one. */
  post?: Post;
}

export type Draft = Partial<Omit<Message, "ts" | "conversation" | "author" | "post">>;

const USERS = [...ACCOUNTS, ...PEOPLE];

export const idOf = (user: Account | Person): string => `U0000010${USERS.indexOf(user)}`;
export const userWith = (id?: string): Account | Person | undefined =>
  USERS.find((user) => idOf(user) === id);
export const isBot = (user: string): user is Account => ACCOUNTS.some((account) => account === user);
export const nameOf = (user: Account | Person): string => (isBot(user) ? `${user}_bot` : user);
export const botIdOf = (account: Account): string => idOf(account).replace("U", "B");
export const appIdOf = (account: Account): string => idOf(account).replace("U", "A");

export class Workspace extends EventEmitter<{ event: [Account, object] }> {
  readonly posts = new Posts("slack");
  readonly files = new Map<string, ChatFile>();
  readonly #conversations: Conversation[] = [];
  readonly #messages: Message[] = [];

  addChannel(): Place {
    return this.#open("channel", { accounts: ACCOUNTS }).place;
  }

  direct(person: Person, account: Account): Conversation {
    const known = this.#conversations.find((one) => one.person === person && one.accounts.includes(account));
    return known ?? this.#open("direct", { person, accounts: [account] });
  }

  /** Under an old message of the owner's, which the bots do not hear. */
  addThread(channel: Place): Place {
    const conversation = this.conversation(channel.id);
    return this.#placeOf(this.#store({ conversation, author: "owner", text: "A topic" }).ts, conversation);
  }

  addFile(file: ChatFile): string {
    const id = `F${String(this.files.size + 1).padStart(8, "0")}`;
    this.files.set(id, file);
    return id;
  }

  /** With `account`, as that bot finds it. */
  conversation(id?: string, account?: Account): Conversation {
    const found = this.#conversations.find(({ place }) => place.id === id);
    if (!found || (account && !found.accounts.includes(account))) throw new SlackError("channel_not_found");
    return found;
  }

  /** Oldest first, with the replies in threads. An ephemeral message is not a part of it. */
  history(conversation: Conversation): Message[] {
    return this.#messages.filter(
      (one) => one.conversation === conversation && !one.post?.privateTo && !one.post?.deleted,
    );
  }

  message(ts?: string, among = this.#messages): Message {
    const message = among.find((one) => one.ts === ts);
    if (!message) throw new SlackError("message_not_found");
    return message;
  }

  say(conversation: Conversation, author: Person, draft: Draft & Layout): void {
    this.#announce(this.#store({ ...draft, conversation, author }));
  }

  post(conversation: Conversation, account: Account, draft: Draft, privateTo?: Person): Message {
    const { metadata, fileIds } = draft;
    const layout = fileIds ? { text: draft.text ?? "" } : layoutOf(draft);
    const content = this.#admit(layout);
    // Slack puts a message into the channel when it does not know the thread.
    const root = this.history(conversation).find(({ ts }) => ts === draft.thread_ts);
    const thread_ts = root?.thread_ts ?? root?.ts;
    const message = this.#store({ ...layout, conversation, author: account, thread_ts, metadata, fileIds });
    const files = (fileIds ?? []).flatMap((id) => this.files.get(id) ?? []);
    const place = this.#placeOf(thread_ts, conversation);
    message.post = this.posts.create({ id: message.ts, account, place, ...content, files, privateTo });
    if (!privateTo) this.#announce(message);
    return message;
  }

  /** A new text with no blocks takes the old blocks away. */
  edit(message: Message, account: Account, draft: Draft): void {
    if (message.post?.account !== account) throw new SlackError("cant_update_message");
    if (Buffer.byteLength(draft.text ?? "") > 4000) throw new SlackError("msg_too_long");
    const layout = layoutOf(draft);
    const content = this.#admit(layout);
    const previous_message = this.messageJson(message);
    Object.assign(message, layout);
    this.posts.edit(message.post, content);
    if (message.post.privateTo) return;
    const change = {
      subtype: "message_changed",
      hidden: true,
      message: this.messageJson(message),
      previous_message,
    };
    for (const hearer of message.conversation.accounts)
      this.emit("event", hearer, { ...eventIn(message), ...change });
  }

  delete({ post }: Message, account: Account): void {
    if (post?.account !== account) throw new SlackError("cant_delete_message");
    this.posts.delete(post);
  }

  messageJson({ ts, author, text, blocks, thread_ts, metadata, fileIds }: Message): object {
    return {
      ...{ type: "message", ts, user: idOf(author), text, blocks, thread_ts, metadata },
      ...(isBot(author) && { bot_id: botIdOf(author), app_id: appIdOf(author) }),
      ...(thread_ts && { parent_user_id: idOf(this.message(thread_ts).author) }),
      ...(fileIds && { subtype: "file_share", files: fileIds.map((id) => this.fileJson(id)) }),
    };
  }

  fileJson(id = ""): object {
    const file = this.files.get(id);
    if (!file) throw new SlackError("file_not_found");
    const url = `https://${FILE_HOST}/files-pri/${id}/${encodeURIComponent(file.name)}`;
    return { id, name: file.name, size: file.bytes.length, url_private: url, url_private_download: url };
  }

  #admit(layout: Layout): Content {
    const content = contentOf(layout, (id) => {
      const user = userWith(id);
      return user && nameOf(user);
    });
    if (this.posts.takeRefusal(content.text)) throw new SlackError("ratelimited");
    return content;
  }

  #open(kind: "channel" | "direct", members: Pick<Conversation, "accounts" | "person">): Conversation {
    const id = (kind === "direct" ? "D" : "C") + String(this.#conversations.length + 1).padStart(8, "0");
    const conversation = { ...members, place: { kind, id }, threads: new Map<string, Place>() };
    this.#conversations.push(conversation);
    return conversation;
  }

  #placeOf(thread: string | undefined, { place, threads }: Conversation): Place {
    if (!thread) return place;
    const found = threads.get(thread) ?? { kind: "thread", id: place.id, thread, parent: place };
    threads.set(thread, found);
    return found;
  }

  #store(parts: Omit<Message, "ts">): Message {
    // To the millisecond, since the host drops a message that is no later than a `/stop`.
    const ts = (Date.now() / 1000).toFixed(3) + String(this.#messages.length % 1000).padStart(3, "0");
    const message = { ...parts, ts };
    this.#messages.push(message);
    return message;
  }

  // Bots hear each other's messages, and their own. One that is mentioned in a channel hears it twice.
  #announce(message: Message): void {
    const { conversation, text } = message;
    const event = { ...eventIn(message), ...this.messageJson(message) };
    for (const account of conversation.accounts) {
      this.emit("event", account, event);
      if (!conversation.person && text.includes(`<@${idOf(account)}>`))
        this.emit("event", account, {
          ...event,
          type: "app_mention",
          channel_type: undefined,
          subtype: undefined,
        });
    }
  }
}

function eventIn({ ts, conversation: { place, person } }: Message): object {
  return { type: "message", channel: place.id, channel_type: person ? "im" : "channel", ts, event_ts: ts };
}
