// What the fakes of Telegram, Discord, Slack and Feishu have in common, so that one suite runs on them all.
import { Journal } from "./journal.ts";

export type Platform = "telegram" | "discord" | "slack" | "feishu";

/** Each bot's account id in the gateway's config. A post shows its mention as `@<account>_bot`. */
export const ACCOUNTS = ["aria", "rex", "nova"] as const;
export type Account = (typeof ACCOUNTS)[number];

/** All three may chat anywhere. Who may give commands is for the gateway's config to say. */
export const PEOPLE = ["owner", "friend", "guest"] as const;
export type Person = (typeof PEOPLE)[number];

/** A fake makes one object for each place, so places can be compared with `===`. */
export interface Place {
  kind: "channel" | "thread" | "direct";
  /** The platform's id of the chat. For a channel, it is how Troupe's config names the room. */
  id: string;
  /** In a thread, its id inside that chat: a Telegram topic, or the root message on Slack and Feishu. */
  thread?: string;
  /** The channel of a thread. */
  parent?: Place;
}

export interface ChatFile {
  name: string;
  bytes: Buffer;
}

export interface Button {
  label: string;
  /** Whatever the platform needs to report a press. Only the fake that made it reads it. */
  data: string;
}

export interface Content {
  /** As a person reads it: no escapes, a mention as `@<account>_bot`, a code block between ``` lines. */
  text: string;
  buttons: Button[];
}

/** A bot's message as it stands now. An edit changes it in place. */
export interface Post extends Content {
  id: string;
  account: Account;
  place: Place;
  files: ChatFile[];
  /** What it was before each edit, oldest first. */
  earlier: Content[];
  /** Set when only one person sees it: an ephemeral message, or the toast that answers a press. */
  privateTo?: Person;
  deleted?: boolean;
}

export interface Speech {
  /** Default: the owner. */
  from?: Person;
  /** Begins the message with the platform's own mention of this bot. */
  mention?: Account;
  file?: ChatFile;
  /** On Slack, which has no other replies, the message goes into the post's thread. */
  replyTo?: Post;
}

export interface Chat {
  platform: Platform;
  /** The host's plugin for it, for `installPinned`. None if the host bundles it. */
  plugin?: string;
  /** Variables that the gateway needs. A `NODE_OPTIONS` here is added to the sandbox's own. */
  env: Record<string, string>;
  /** The host's `channels.<platform>`, for the channels made so far. */
  config(): object;
  /** The ids that stand for a person in the host's allowlists. Feishu has one for each bot. */
  idsOf(person: Person): string[];
  /** Resolves when every bot is listening. Call it after each start of the gateway. */
  connect(gatewayUrl: string): Promise<void>;
  /** Takes each line of the gateway's log, where that tells of messages which the host has lost. */
  hearLog?: (line: string) => void;

  /** A new channel with all three bots. Unless it is open, a bot answers only when it is mentioned. */
  channel(options?: { isOpen?: boolean }): Place;
  /** A new thread, which may be made while the gateway runs. */
  thread(channel: Place): Place;
  direct(person: Person, account: Account): Place;

  /** Every bot in the place hears it. */
  say(place: Place, text: string, speech?: Speech): void;
  /** Runs a command such as `/team status` from the platform's own menu, where it has one. */
  slash?(place: Place, command: string, account: Account, from?: Person): void;
  /** `button` may be one that an edit has removed, as on a screen that is out of date. */
  press(post: Post, button: Button, from?: Person): void;

  posts: Posts;
  close(): Promise<void>;
}

interface RateLimit {
  left: number;
  matching: RegExp;
}

/** What the bots have posted on one platform. A fake writes it, and a test reads it and waits on it. */
export class Posts extends Journal<Post> {
  readonly #rateLimits: RateLimit[] = [];

  constructor(platform: Platform) {
    super(`the posts on ${platform}`, describe);
  }

  create(post: Pick<Post, "id" | "account" | "place" | "text"> & Partial<Post>): Post {
    const created = { buttons: [], files: [], earlier: [], ...post };
    this.add(created);
    return created;
  }

  edit(post: Post, content: Content): void {
    post.earlier.push({ text: post.text, buttons: post.buttons });
    Object.assign(post, content);
    this.changed();
  }

  delete(post: Post): void {
    post.deleted = true;
    this.changed();
  }

  /**
   * Has the next `count` sends or edits whose text matches refused as too many requests.
   * Gives a function that says how many refusals are left.
   */
  rateLimit(count: number, matching: RegExp): () => number {
    const limit = { left: count, matching };
    this.#rateLimits.push(limit);
    return () => limit.left;
  }

  /** A fake asks this once for each send or edit. If true, it answers with its platform's 429. */
  takeRefusal(text: string): boolean {
    const limit = this.#rateLimits.find(({ left, matching }) => left > 0 && matching.test(text));
    if (limit) limit.left -= 1;
    return limit !== undefined;
  }
}

function describe({ account, place, text, buttons, files, earlier, privateTo }: Post): string {
  const notes = [
    ...buttons.map(({ label }) => `[${label}]`),
    ...files.map(({ name }) => `<${name}>`),
    ...(earlier.length > 0 ? [`(${earlier.length} edits)`] : []),
    ...(privateTo ? [`(only for ${privateTo})`] : []),
  ];
  const where = [place.id, place.thread].filter(Boolean).join("/");
  return `${account} in ${where}: ${JSON.stringify(text.slice(0, 300))} ${notes.join(" ")}`;
}
