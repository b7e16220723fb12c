// A fake Slack in Socket Mode, so that the host's real Slack plugin runs on loopback.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { BotSockets } from "./bot-sockets.ts";
import { ACCOUNTS, PEOPLE, type Chat } from "./chat.ts";
import { serve } from "./serve.ts";
import { appTokenOf, botTokenOf, webApi } from "./slack-api.ts";
import { escape } from "./slack-content.ts";
import { Interactions, type Response } from "./slack-interactions.ts";
import { appIdOf, idOf, isBot, TEAM, Workspace } from "./slack-workspace.ts";

export async function startSlack(): Promise<Chat> {
  const workspace = new Workspace();
  const interactions = new Interactions(workspace);
  const server = createServer();
  const served = await serve(webApi(workspace, interactions), server);
  interactions.origin = served.url;
  const sockets = openSocketMode(workspace, interactions, new WebSocketServer({ server }));
  const channels: Record<string, { requireMention: boolean }> = {};

  return {
    platform: "slack",
    plugin: "@openclaw/slack",
    env: {
      SLACK_API_URL: `${served.url}/api/`,
      SANDBOX_SLACK_PORT: String(served.port),
      NODE_OPTIONS: `--import=${import.meta.resolve("./slack-file-host.ts")}`,
    },
    config: () => hostConfig(channels),
    idsOf: (person) => [idOf(person)],
    connect: () => sockets.waitForAll(),
    channel({ isOpen = false } = {}) {
      const place = workspace.addChannel();
      channels[place.id] = { requireMention: !isOpen };
      return place;
    },
    thread: (channel) => workspace.addThread(channel),
    direct: (person, account) => workspace.direct(person, account).place,
    say(place, text, { from = "owner", mention, file, replyTo } = {}) {
      workspace.say(workspace.conversation(place.id), from, {
        text: (mention ? `<@${idOf(mention)}> ` : "") + escape(text),
        thread_ts: replyTo ? (replyTo.place.thread ?? replyTo.id) : place.thread,
        fileIds: file && [workspace.addFile(file)],
      });
    },
    slash(place, command, account, person = "owner") {
      if (place.thread) throw new Error("Slack has no slash commands in threads");
      const conversation = workspace.conversation(place.id);
      sockets.send(account, interactions.slash({ account, person, conversation }, command));
    },
    press({ id, account }, { data }, person = "owner") {
      const pressed = workspace.message(id);
      const source = { account, person, conversation: pressed.conversation, pressed };
      sockets.send(account, interactions.press(source, JSON.parse(data) as object));
    },
    posts: workspace.posts,
    close() {
      sockets.close();
      return served.close();
    },
  };
}

function openSocketMode(
  workspace: Workspace,
  interactions: Interactions,
  server: WebSocketServer,
): BotSockets {
  const sockets = new BotSockets("Slack");
  workspace.on("event", (account, event) => {
    const id = randomUUID();
    const payload = {
      type: "event_callback",
      team_id: TEAM,
      api_app_id: appIdOf(account),
      event_id: id,
      event,
    };
    sockets.send(account, { envelope_id: id, type: "events_api", payload });
  });
  server.on("connection", (socket, { url = "" }) => {
    const account = url.slice(1);
    if (!isBot(account)) return socket.close();
    socket.send(JSON.stringify({ type: "hello", connection_info: { app_id: appIdOf(account) } }));
    sockets.add(account, socket);
    // The acknowledgement of a slash command may carry its answer.
    socket.on("message", (data: Buffer) => {
      const { envelope_id, payload } = JSON.parse(data.toString()) as {
        envelope_id: string;
        payload?: Response;
      };
      if (payload?.text) interactions.respond(envelope_id, payload);
    });
  });
  return sockets;
}

function hostConfig(channels: object): object {
  const accounts = ACCOUNTS.map(
    (account) => [account, { botToken: botTokenOf(account), appToken: appTokenOf(account) }] as const,
  );
  return {
    enabled: true,
    healthMonitor: { enabled: false },
    streaming: { mode: "off" },
    commands: { native: true },
    dmPolicy: "allowlist",
    allowFrom: PEOPLE.map(idOf),
    groupPolicy: "allowlist",
    channels,
    defaultAccount: ACCOUNTS[0],
    accounts: Object.fromEntries(accounts),
  };
}
