// The fake Telegram behind the interface that all the fake platforms share.
import { ACCOUNTS, PEOPLE, Posts, type Account, type Chat, type Person, type Place } from "./chat.ts";
import { asRead } from "./telegram-content.ts";
import { startTelegram, USER, type Post as Sent } from "./telegram.ts";

const FIRST_GROUP = -1_002_000_000_001;

const userOf = (person: Person): number => USER + PEOPLE.indexOf(person);

export async function startTelegramChat(): Promise<Chat> {
  const posts = new Posts("telegram");
  const telegram = await startTelegram([...ACCOUNTS], {
    isRateLimited: (text) => posts.takeRefusal(text),
    nameOf: (user) => PEOPLE[user - USER],
  });
  const groups: Record<string, { requireMention: boolean }> = {};
  const places = new Map<string, Place>();
  /** The bot of each direct chat. */
  const partners = new Map<Place, Account>();

  function placeOf(chat: number, topic?: number, account?: Account): Place {
    const [id, thread] = [String(chat), topic?.toString()];
    const key = [id, thread, chat > 0 && account].join();
    const place: Place =
      places.get(key) ??
      (thread
        ? { kind: "thread", id, thread, parent: placeOf(chat) }
        : { kind: chat > 0 ? "direct" : "channel", id });
    places.set(key, place);
    if (chat > 0 && account) partners.set(place, account);
    return place;
  }

  function sentAs(id: string): Sent {
    const sent = telegram.log.findLast((post) => String(post.id) === id);
    if (!sent) throw new Error(`No bot has sent the message ${id}`);
    return sent;
  }

  telegram.watch(({ id, chat, topic, text, isHtml, buttons = [], upload, deleted, ...sent }) => {
    const account = sent.account as Account;
    const content = { text: isHtml ? asRead(text) : text, buttons };
    const known = posts.entries.find((post) => post.id === String(id));
    if (known) return deleted ? posts.delete(known) : posts.edit(known, content);
    const files = upload ? [upload] : [];
    posts.create({ id: String(id), account, place: placeOf(chat, topic, account), files, ...content });
  });

  const chat: Chat = {
    platform: "telegram",
    env: {},
    config: () => ({
      enabled: true,
      apiRoot: telegram.url,
      healthMonitor: { enabled: false },
      // The host would otherwise refuse to download a file from loopback.
      network: { dangerouslyAllowPrivateNetwork: true },
      streaming: { mode: "off" },
      dmPolicy: "allowlist",
      allowFrom: PEOPLE.map(userOf).map(String),
      groupPolicy: "allowlist",
      groupAllowFrom: PEOPLE.map(userOf).map(String),
      groups,
      defaultAccount: ACCOUNTS[0],
      accounts: Object.fromEntries(telegram.bots.map(({ account, token }) => [account, { botToken: token }])),
    }),
    idsOf: (person) => [String(userOf(person))],
    connect: () => telegram.waitForBots(),
    hearLog: telegram.hearLog,
    channel({ isOpen = false } = {}) {
      const place = placeOf(FIRST_GROUP - Object.keys(groups).length);
      groups[place.id] = { requireMention: !isOpen };
      return place;
    },
    thread: ({ id }) => placeOf(Number(id), telegram.addTopic(Number(id))),
    direct: (person, account) => placeOf(userOf(person), undefined, account),
    say(place, text, { from = "owner", mention, file, replyTo } = {}) {
      const partner = partners.get(place);
      telegram.say((mention ? `@${mention}_bot ` : "") + text, {
        chat: Number(place.id),
        topic: place.thread ? Number(place.thread) : undefined,
        from: userOf(from),
        accounts: partner && [partner],
        document: file,
        replyTo: replyTo && sentAs(replyTo.id),
      });
    },
    slash(place, command, account, from) {
      chat.say(place, command.replace(/^\S+/, `$&@${account}_bot`), { from });
    },
    press: ({ id }, { data }, from = "owner") => telegram.press(sentAs(id), data, userOf(from)),
    posts,
    close: () => telegram.close(),
  };
  return chat;
}
