// The one server of the fake Discord: its users, its channels and their messages.
import { EventEmitter } from "node:events";
import { ACCOUNTS, Posts, type Account, type ChatFile, type Person, type Place, type Post } from "./chat.ts";
import { contentOf, DiscordError, EPHEMERAL, layoutOf, type Draft, type Layout } from "./discord-content.ts";

export interface User {
  id: string;
  username: string;
  discriminator: "0";
  bot: boolean;
}

export interface Channel {
  place: Place;
  /** The bots that can see it. */
  accounts: readonly Account[];
  /** In a direct chat, the person. */
  recipient?: User;
}

export interface Message extends Layout {
  id: string;
  channel: Channel;
  author: User;
  files: ChatFile[];
  timestamp: string;
  nonce?: string;
  repliesTo?: Message;
  /** Only a bot's message has one. */
  post?: Post;
}

const DISCORD_EPOCH = 1_420_070_400_000n;
let serial = 0n;

export function snowflake(): string {
  return String(((BigInt(Date.now()) - DISCORD_EPOCH) << 22n) + ++serial);
}

function newUser(username: string, bot = false): User {
  return { id: snowflake(), username, discriminator: "0", bot };
}

export class Guild extends EventEmitter<{ dispatch: [Account, type: string, data: object] }> {
  readonly id = snowflake();
  /** A bot's name may have spaces, and the host writes a mention with the name alone. */
  readonly bots: Record<Account, User> = {
    aria: newUser("Good Helper", true),
    rex: newUser("rex_bot", true),
    nova: newUser("nova_bot", true),
  };
  readonly people: Record<Person, User> = {
    owner: newUser("owner"),
    friend: newUser("friend"),
    guest: newUser("guest"),
  };
  readonly posts = new Posts("discord");
  /** Where attachments are served. */
  origin = "";
  readonly #channels = new Map<string, Channel>();
  readonly #messages = new Map<string, Message>();

  /** The host reads the application's id from the first part. */
  tokenOf(account: Account): string {
    return `${Buffer.from(this.bots[account].id).toString("base64url")}.fake.${account}`;
  }

  accountWith(token = ""): Account | undefined {
    return ACCOUNTS.find((account) => token.replace(/^Bot /, "") === this.tokenOf(account));
  }

  user(id: string): User | undefined {
    return [...Object.values(this.bots), ...Object.values(this.people)].find((user) => user.id === id);
  }

  addChannel(parent?: Place): Place {
    const place: Place = { id: snowflake(), ...(parent ? { kind: "thread", parent } : { kind: "channel" }) };
    this.#channels.set(place.id, { place, accounts: ACCOUNTS });
    return place;
  }

  direct(recipient: User, account: Account): Channel {
    const channel = this.#channels
      .values()
      .find((one) => one.recipient === recipient && one.accounts.includes(account)) ?? {
      place: { kind: "direct", id: snowflake() },
      accounts: [account],
      recipient,
    };
    this.#channels.set(channel.place.id, channel);
    return channel;
  }

  /** With `account`, as that bot finds it. */
  channel(id: string, account?: Account): Channel {
    const channel = this.#channels.get(id);
    if (!channel) throw new DiscordError(404, 10003, "Unknown Channel");
    if (account && !channel.accounts.includes(account)) throw new DiscordError(403, 50001, "Missing Access");
    return channel;
  }

  /** Newest first. An ephemeral message is not a part of it. */
  history(channel: Channel): Message[] {
    const isListed = (message: Message): boolean =>
      message.channel === channel && !(message.flags & EPHEMERAL) && !message.post?.deleted;
    return [...this.#messages.values()].filter(isListed).reverse();
  }

  message(id: string, among: Message[] = [...this.#messages.values()]): Message {
    const message = among.find((one) => one.id === id);
    if (!message) throw new DiscordError(404, 10008, "Unknown Message");
    return message;
  }

  say(channel: Channel, person: Person, content: string, more: Pick<Message, "files" | "repliesTo">): void {
    this.#add({ channel, author: this.people[person], content, components: [], flags: 0, ...more });
  }

  /** `reader` is the person whose interaction this answers, who alone sees it if it is ephemeral. */
  post(channel: Channel, account: Account, draft: Draft, reader?: Person): Message {
    const { nonce, enforce_nonce, files = [] } = draft;
    const author = this.bots[account];
    const first =
      enforce_nonce && this.history(channel).find((one) => one.author === author && one.nonce === nonce);
    if (first) return first;
    const layout = layoutOf(draft);
    const content = this.#admit(layout);
    const message = this.#add({ ...layout, channel, author, files, nonce });
    const privateTo = layout.flags & EPHEMERAL ? reader : undefined;
    message.post = this.posts.create({
      id: message.id,
      account,
      place: channel.place,
      ...content,
      files,
      privateTo,
    });
    return message;
  }

  edit(message: Message, account: Account, draft: Draft): Message {
    if (message.post?.account !== account)
      throw new DiscordError(403, 50005, "Cannot edit a message authored by another user");
    const layout = layoutOf({ files: message.files, ...draft }, message);
    const content = this.#admit(layout);
    Object.assign(message, layout);
    this.posts.edit(message.post, content);
    this.#announce("MESSAGE_UPDATE", message);
    return message;
  }

  delete({ post }: Message, account: Account): void {
    if (post?.account !== account) throw new DiscordError(403, 50013, "Missing Permissions");
    this.posts.delete(post);
  }

  channelJson({ place: { id, parent }, recipient }: Channel): object {
    if (recipient) return { id, type: 1, recipients: [recipient] };
    const thread = parent && { type: 11, parent_id: parent.id, owner_id: this.people.owner.id };
    return { id, type: 0, guild_id: this.id, name: `room-${id.slice(-4)}`, ...thread };
  }

  memberJson(user?: User): object {
    return { user, roles: [], joined_at: new Date(0).toISOString() };
  }

  messageJson(message: Message): object {
    const { id, channel, author, content, components, flags, timestamp, repliesTo } = message;
    const mentioned = [...content.matchAll(/<@!?(\d+)>/g)].flatMap(
      ([, userId = ""]) => this.user(userId) ?? [],
    );
    return {
      ...{ id, author, content, components, flags, timestamp, type: 0, channel_id: channel.place.id },
      ...(!channel.recipient && { guild_id: this.id, member: this.memberJson() }),
      mentions: [...new Set([mentioned, repliesTo?.author ?? []].flat())],
      mention_roles: [],
      mention_everyone: /@(here|everyone)/.test(content),
      embeds: [],
      attachments: message.files.map(({ name, bytes }, index) => ({
        id: `${id}${index}`,
        filename: name,
        size: bytes.length,
        url: `${this.origin}/attachments/${id}/${index}/${encodeURIComponent(name)}`,
      })),
      ...(repliesTo && {
        type: 19,
        message_reference: { type: 0, message_id: repliesTo.id, channel_id: channel.place.id },
        referenced_message: this.messageJson(repliesTo),
      }),
    };
  }

  #admit(layout: Layout): ReturnType<typeof contentOf> {
    const content = contentOf(layout, (id) => {
      const account = ACCOUNTS.find((one) => this.bots[one].id === id);
      return account ? `${account}_bot` : this.user(id)?.username;
    });
    if (this.posts.takeRefusal(content.text))
      throw new DiscordError(429, 0, "You are being rate limited.", { retry_after: 0.3, global: false });
    return content;
  }

  #add(parts: Omit<Message, "id" | "timestamp">): Message {
    const message = { ...parts, id: snowflake(), timestamp: new Date().toISOString() };
    this.#messages.set(message.id, message);
    this.#announce("MESSAGE_CREATE", message);
    return message;
  }

  // Bots hear each other's messages, and their own.
  #announce(type: string, message: Message): void {
    if (message.flags & EPHEMERAL) return;
    for (const account of message.channel.accounts)
      this.emit("dispatch", account, type, this.messageJson(message));
  }
}
