// A fake Discord, so that the host's real Discord plugin runs on loopback.
import { createServer } from "node:http";
import { WebSocketServer, type WebSocket } from "ws";
import { BotSockets } from "./bot-sockets.ts";
import { ACCOUNTS, PEOPLE, type Account, type Chat } from "./chat.ts";
import { Guild } from "./discord-guild.ts";
import { Interactions } from "./discord-interactions.ts";
import { API_PATH, restApi } from "./discord-rest.ts";
import { serve } from "./serve.ts";

const OP = {
  dispatch: 0,
  heartbeat: 1,
  identify: 2,
  resume: 6,
  invalidSession: 9,
  hello: 10,
  heartbeatAck: 11,
};
const AUTHENTICATION_FAILED = 4004;

export interface DiscordOptions {
  /** How long a bot has to acknowledge a press or a slash command. Default: Discord's three seconds. */
  interactionDeadlineMs?: number;
}

export async function startDiscord({ interactionDeadlineMs = 3000 }: DiscordOptions = {}): Promise<Chat> {
  const guild = new Guild();
  const interactions = new Interactions(guild, interactionDeadlineMs);
  const server = createServer();
  const served = await serve(restApi(guild, interactions), server);
  guild.origin = served.url;
  const sockets = openGateway(guild, new WebSocketServer({ server }));
  const channels: Record<string, { requireMention: boolean }> = {};

  return {
    platform: "discord",
    plugin: "@openclaw/discord",
    env: { DISCORD_API_URL: served.url + API_PATH },
    config: () => hostConfig(guild, channels),
    idsOf: (person) => [guild.people[person].id],
    connect: () => sockets.waitForAll(),
    channel({ isOpen = false } = {}) {
      const place = guild.addChannel();
      channels[place.id] = { requireMention: !isOpen };
      return place;
    },
    thread: (channel) => guild.addChannel(channel),
    direct: (person, account) => guild.direct(guild.people[person], account).place,
    say(place, text, { from = "owner", mention, file, replyTo } = {}) {
      const content = mention ? `<@${guild.bots[mention].id}> ${text}` : text;
      const repliesTo = replyTo && guild.message(replyTo.id);
      guild.say(guild.channel(place.id), from, content, { files: file ? [file] : [], repliesTo });
    },
    slash(place, command, account, person = "owner") {
      void interactions.slash({ account, person, channel: guild.channel(place.id) }, command);
    },
    press({ id, account }, { data }, person = "owner") {
      const pressed = guild.message(id);
      interactions.press({ account, person, channel: pressed.channel, pressed }, data);
    },
    posts: guild.posts,
    close() {
      sockets.close();
      return served.close();
    },
  };
}

function openGateway(guild: Guild, server: WebSocketServer): BotSockets {
  const sockets = new BotSockets("Discord");
  let sequence = 0;
  guild.on("dispatch", (account, t, d) => sockets.send(account, { op: OP.dispatch, s: ++sequence, t, d }));

  function identify(socket: WebSocket, account?: Account): void {
    if (!account) return socket.close(AUTHENTICATION_FAILED);
    const user = guild.bots[account];
    sockets.add(account, socket);
    guild.emit("dispatch", account, "READY", {
      v: 10,
      user,
      application: { id: user.id },
      guilds: [{ id: guild.id, unavailable: true }],
      session_id: account,
      resume_gateway_url: guild.origin.replace("http", "ws"),
    });
  }

  server.on("connection", (socket) => {
    const send = (op: number, d?: unknown): void => socket.send(JSON.stringify({ op, d }));
    send(OP.hello, { heartbeat_interval: 41_250 });
    socket.on("message", (data: Buffer) => {
      const { op, d } = JSON.parse(data.toString()) as { op: number; d: { token?: string } };
      if (op === OP.heartbeat) send(OP.heartbeatAck);
      if (op === OP.resume) send(OP.invalidSession, false);
      if (op === OP.identify) identify(socket, guild.accountWith(d.token));
    });
  });
  return sockets;
}

function hostConfig(guild: Guild, channels: object): object {
  return {
    enabled: true,
    voice: { enabled: false },
    healthMonitor: { enabled: false },
    streaming: { mode: "off" },
    dmPolicy: "allowlist",
    allowFrom: PEOPLE.map((person) => guild.people[person].id),
    groupPolicy: "allowlist",
    guilds: { [guild.id]: { channels } },
    defaultAccount: ACCOUNTS[0],
    accounts: Object.fromEntries(ACCOUNTS.map((account) => [account, { token: guild.tokenOf(account) }])),
  };
}
