// A fake Feishu with three apps, so that the host's real Feishu channel runs on loopback.
import { randomUUID } from "node:crypto";
import { createServer } from "node:https";
import { ACCOUNTS, PEOPLE, type Account, type Chat, type Person, type Place, type Speech } from "./chat.ts";
import { feishuApi } from "./feishu-api.ts";
import { makeCertificate } from "./feishu-certificate.ts";
import { Events } from "./feishu-events.ts";
import { appId, appSecret, nameOf, openId, rootOf, Tenant, threadIdOf } from "./feishu-tenant.ts";
import type { Message } from "./feishu-tenant.ts";
import { serve } from "./serve.ts";

/** What stands in a text for its first mention. */
const MENTION_KEY = "@_user_1";

export async function startFeishu(): Promise<Chat> {
  const { key, cert, path, remove } = await makeCertificate();
  const https = createServer({ key, cert });
  const [tenant, events] = [new Tenant(), new Events(https)];
  const server = await serve(feishuApi(tenant, events), https);
  const groups: Record<string, { requireMention: boolean }> = {};

  /** Only a person's message is an event: bots do not hear each other. */
  function announce(message: Message, mentioned?: Account): void {
    const { id, place, sender, type, content, createdAt, parent } = message;
    for (const app of tenant.botsIn(place)) {
      events.send(app, "im.message.receive_v1", {
        sender: { sender_type: "user", sender_id: { open_id: openId(sender, app) } },
        message: {
          message_id: id,
          root_id: rootOf(message),
          // Inside a thread, every message is a reply to the root.
          parent_id: place.thread ?? parent?.id,
          thread_id: threadIdOf(message),
          create_time: `${createdAt}`,
          chat_id: place.id,
          chat_type: (place.parent ?? place).kind === "direct" ? "p2p" : "group",
          message_type: type,
          content,
          mentions: mentioned && [
            { key: MENTION_KEY, id: { open_id: openId(mentioned, app) }, name: nameOf(mentioned) },
          ],
        },
      });
    }
  }

  function say(place: Place, text: string, speech: Speech = {}): void {
    // In a group, Feishu's apps begin a reply with a mention of whom it answers.
    const {
      from = "owner",
      file,
      replyTo,
      mention = place.kind === "direct" ? undefined : replyTo?.account,
    } = speech;
    const write = (type: string, content: object, parent?: Message): Message =>
      tenant.add({ place, sender: from, type, content: JSON.stringify(content), parent });
    const parent = replyTo && tenant.messages.get(replyTo.id);
    // A file is a message of its own, with no words. Those follow in the next.
    if (file) {
      const fileKey = tenant.newId("file");
      tenant.files.set(fileKey, { ...file, owner: from });
      announce(write("file", { file_key: fileKey, file_name: file.name }));
    }
    if (text) announce(write("text", { text: mention ? `${MENTION_KEY} ${text}` : text }, parent), mention);
  }

  const idsOf = (person: Person): string[] => ACCOUNTS.map((app) => openId(person, app));
  const accountOf = (app: Account): object => ({
    appId: appId(app),
    appSecret: appSecret(app),
    allowFrom: PEOPLE.map((person) => openId(person, app)),
  });

  return {
    platform: "feishu",
    plugin: "@openclaw/feishu",
    env: { NODE_EXTRA_CA_CERTS: path },
    config: () => ({
      enabled: true,
      domain: server.url,
      dmPolicy: "allowlist",
      groupPolicy: "allowlist",
      groups,
      // By default the host takes a group and all of its threads for one conversation.
      groupSessionScope: "group_topic",
      streaming: { mode: "off" },
      defaultAccount: ACCOUNTS[0],
      accounts: Object.fromEntries(ACCOUNTS.map((app) => [app, accountOf(app)])),
    }),
    idsOf,
    connect: () => events.waitForApps(),
    channel({ isOpen = false } = {}) {
      const place = tenant.group();
      groups[place.id] = { requireMention: !isOpen };
      return place;
    },
    thread(place) {
      const content = JSON.stringify({ text: "A new thread" });
      return tenant.threadOf(tenant.add({ place, sender: "owner", type: "text", content }));
    },
    direct: (person, account) => tenant.direct(person, account),
    say,
    press({ id, account, place }, { data }, from = "owner") {
      events.send(account, "card.action.trigger", {
        operator: { open_id: openId(from, account) },
        token: `c-${randomUUID()}`,
        action: { tag: "button", value: JSON.parse(data) as object },
        host: "im_message",
        context: { open_message_id: id, open_chat_id: place.id },
      });
    },
    posts: tenant.posts,
    async close() {
      events.close();
      await server.close();
      remove();
    },
  };
}
