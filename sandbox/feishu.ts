// A fake Feishu with three apps, so that the host's real Feishu channel runs on loopback.
import { randomUUID } from "node:crypto";
import { createServer } from "node:https";
import { ACCOUNTS, PEOPLE, type Account, type Chat } from "./chat.ts";
import type { ChatFile, Person, Place, Speech } from "./chat.ts";
import { feishuApi } from "./feishu-api.ts";
import { makeCertificate } from "./feishu-certificate.ts";
import { Events } from "./feishu-events.ts";
import { appId, appSecret, nameOf, openId, rootOf, Tenant, threadIdOf } from "./feishu-tenant.ts";
import type { Message } from "./feishu-tenant.ts";
import { serve } from "./serve.ts";

export interface Feishu extends Chat {
  /** A file is a message of its own, with no words and no mention. `say` sends those after it. */
  sendFile(place: Place, file: ChatFile, from?: Person): { id: string };
}

/** What stands in a text for its first mention. */
const MENTION_KEY = "@_user_1";

export async function startFeishu(): Promise<Feishu> {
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

  function sendFile(place: Place, file: ChatFile, from: Person = "owner"): { id: string } {
    const key = tenant.newId("file");
    tenant.files.set(key, { ...file, owner: from });
    const content = JSON.stringify({ file_key: key, file_name: file.name });
    const message = tenant.add({ place, sender: from, type: "file", content });
    announce(message);
    return message;
  }

  function say(place: Place, words: string, speech: Speech = {}): void {
    const { from = "owner", file, replyTo } = speech;
    // In a group, Feishu's apps begin a reply with a mention of whom it answers.
    const mention = speech.mention ?? (place.kind === "direct" ? undefined : replyTo?.account);
    if (file) sendFile(place, file, from);
    if (!words) return;
    const content = JSON.stringify({ text: mention ? `${MENTION_KEY} ${words}` : words });
    const parent = replyTo && tenant.messages.get(replyTo.id);
    announce(tenant.add({ place, sender: from, type: "text", content, parent }), mention);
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
      allowFrom: PEOPLE.flatMap(idsOf),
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
    sendFile,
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
