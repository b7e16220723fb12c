// People on a real IRC server, where the host's real IRC channel runs the bots.
import { connect, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { Journal, type WaitOptions } from "./journal.ts";
import { startNgircd } from "./ngircd.ts";

/** The room that people talk in by default. */
export const ROOM = "#room";

export interface IrcOptions {
  /** The bots' account ids in the gateway's config. */
  accounts: string[];
  /** The people's nicks. The first talks by default. */
  people: [string, ...string[]];
  /** Everyone joins all of them. */
  rooms?: string[];
}

/** One line from a bot. The host sends a long reply as several. */
export interface IrcPost {
  account: string;
  /** The nick that it came from. */
  nick: string;
  /** A room, or the nick of the person who got it in private. */
  chat: string;
  text: string;
  at: number;
}

export interface IrcOrigin {
  /** A room, or a bot's nick. */
  chat?: string;
  from?: string;
}

export interface Irc {
  port: number;
  bots: { account: string; nick: string }[];
  rooms: string[];
  log: IrcPost[];
  say(text: string, origin?: IrcOrigin): void;
  waitFor(matches: (post: IrcPost) => unknown, options?: WaitOptions): Promise<IrcPost>;
  /** Resolves when every bot is in every room. The server keeps nothing for a bot that is away. */
  waitForBots(): Promise<void>;
  /** The first nick that matches, once it is in every room. */
  waitForNick(pattern: RegExp): Promise<string>;
  close(): Promise<void>;
}

/** How the host knows a person. The tilde marks a user name that ident did not confirm. */
export const maskOf = (nick: string): string => `${nick}!~${nick}@127.0.0.1`;

const FROM_USER = /^:([^!\s]+)!~?([^@\s]+)\S* (\w+) :?(\S*)(?: :?(.*))?$/;

export async function startIrc({ accounts, people, rooms = [ROOM] }: IrcOptions): Promise<Irc> {
  const server = await startNgircd();
  const bots = accounts.map((account) => ({ account, nick: `${account}_bot` }));
  const posts = new Journal<IrcPost>("the IRC log", (post) => JSON.stringify(post).slice(0, 300));
  const traffic = new Journal<string>("the IRC traffic", (line) => line);
  const roomsByNick = new Map<string, string[]>();
  const sockets = new Map<string, Socket>();

  function send(nick: string, line: string): void {
    const socket = sockets.get(nick);
    if (!socket) throw new Error(`Nobody has the nick ${nick}`);
    if (/[\r\n]/.test(line)) throw new Error("An IRC message is one line");
    socket.write(`${line}\r\n`);
  }

  function hear(listener: string, line: string): void {
    if (line.startsWith("PING ")) send(listener, line.replace("PING", "PONG"));
    if (/^\S+ 001 /.test(line)) send(listener, `JOIN ${rooms.join(",")}`);
    const [, nick = "", user, command, chat = "", text = ""] = FROM_USER.exec(line) ?? [];
    // Everyone hears what happens in a room, so only the first person takes it down.
    if (listener !== people[0] && chat !== listener) return;
    if (command === "JOIN") roomsByNick.set(nick, [...(roomsByNick.get(nick) ?? []), chat]);
    if (command === "QUIT") roomsByNick.delete(nick);
    // By user name, since the host may post over a second connection, which gets another nick.
    const account = bots.find((bot) => bot.nick === user)?.account;
    if (command === "PRIVMSG" && account) posts.add({ account, nick, chat, text, at: Date.now() });
    traffic.add(line);
  }

  async function waitUntilJoined(nicks: string[]): Promise<void> {
    await traffic.waitFor(() =>
      nicks.every((nick) => rooms.every((room) => roomsByNick.get(nick)?.includes(room))),
    );
  }

  for (const nick of people) {
    const input = connect(server.port, "127.0.0.1").setNoDelay();
    sockets.set(nick, input);
    createInterface({ input })
      .on("line", (line) => hear(nick, line))
      .on("error", (error) => traffic.add(`${nick}: ${String(error)}`));
    send(nick, `NICK ${nick}`);
    send(nick, `USER ${nick} 0 * :${nick}`);
    await waitUntilJoined([nick]);
  }

  return {
    port: server.port,
    bots,
    rooms,
    log: posts.entries,
    say: (text, { chat = ROOM, from = people[0] } = {}) => send(from, `PRIVMSG ${chat} :${text}`),
    waitFor: (matches, options) => posts.waitFor(matches, options),
    waitForBots: () => waitUntilJoined(bots.map(({ nick }) => nick)),
    async waitForNick(pattern) {
      const find = (): string | undefined => [...roomsByNick.keys()].find((nick) => pattern.test(nick));
      await traffic.waitFor(find);
      const nick = find() ?? "";
      await waitUntilJoined([nick]);
      return nick;
    },
    close() {
      for (const socket of sockets.values()) socket.destroy();
      return server.close();
    },
  };
}
