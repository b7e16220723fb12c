// The part of Feishu's HTTP API that the host's plugin calls.
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { ACCOUNTS, type Account, type ChatFile } from "./chat.ts";
import type { Card } from "./feishu-content.ts";
import type { Events } from "./feishu-events.ts";
import { Messages, type Draft } from "./feishu-messages.ts";
import { ApiError, appId, appSecret, isBot, memberOf, nameOf, openId } from "./feishu-tenant.ts";
import { rootOf, threadIdOf, type Message, type Tenant } from "./feishu-tenant.ts";
import { sendJson } from "./serve.ts";

interface Body extends Draft {
  receive_id: string;
  reply_in_thread?: boolean;
  data: string;
  element: string;
  upload: ChatFile;
}

interface Call {
  app: Account;
  /** What stands in the place of the route's first `*`. */
  id: string;
  query: URLSearchParams;
  body: Body;
}

type Routes = Record<string, (call: Call) => object | void>;

const DOWNLOAD = /^\/open-apis\/im\/v1\/messages\/(\w+)\/resources\/(\w+)$/;
const tokenOf = (app: Account): string => `t-${app}`;

export function feishuApi(tenant: Tenant, events: Events) {
  const routes = Object.entries(routesOf(tenant)).map(([route, answer]) => ({
    pattern: new RegExp(`^${route.replace(" ", " /open-apis/").replaceAll("*", "([^/]+)")}$`),
    answer,
  }));

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const {
      pathname,
      searchParams: query,
      origin,
    } = new URL(`https://${request.headers.host}${request.url}`);
    const body = await readBody(request);
    const ok = (fields: object): void => sendJson(response, 200, { code: 0, msg: "success", ...fields });
    if (pathname === "/callback/ws/endpoint")
      return ok({ data: events.endpoint(origin, signIn(body.AppID, body.AppSecret)) });
    if (pathname === "/open-apis/auth/v3/tenant_access_token/internal")
      return ok({ tenant_access_token: tokenOf(signIn(body.app_id, body.app_secret)), expire: 7200 });

    const app = ACCOUNTS.find((account) => request.headers.authorization === `Bearer ${tokenOf(account)}`);
    if (!app) throw new ApiError(99991663, "Invalid access token for authorization.");
    if (pathname === "/open-apis/bot/v3/info")
      return ok({ bot: { activate_status: 2, app_name: nameOf(app), open_id: openId(app, app) } });
    const [, message, key = ""] = DOWNLOAD.exec(pathname) ?? [];
    if (message) return download(response, tenant.message(message, app), key);
    for (const { pattern, answer } of routes) {
      const [route, id = ""] = pattern.exec(`${request.method} ${pathname}`) ?? [];
      if (route) return ok({ data: answer({ app, id, query, body: body as unknown as Body }) ?? {} });
    }
    sendJson(response, 404, { code: 404, msg: `The fake has no ${request.method} ${pathname}` });
  }

  function download(response: ServerResponse, { content }: Message, key: string): void {
    const file = tenant.files.get(key);
    if (!file || !content.includes(key)) throw new ApiError(234003, "File not in msg.");
    const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(file.name)}`;
    response.writeHead(200, {
      "content-type": "application/octet-stream",
      "content-disposition": disposition,
    });
    response.end(file.bytes);
  }

  return (request: IncomingMessage, response: ServerResponse): Promise<void> =>
    handle(request, response).catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      // Even a rate limit has this status.
      sendJson(response, 400, { code: error.code, msg: error.message });
    });
}

function routesOf(tenant: Tenant): Routes {
  const messages = new Messages(tenant);
  return {
    "POST bot/v1/openclaw_bot/ping": () => {},
    "GET contact/v3/users/*": ({ app, id }) => {
      const member = memberOf(id, app);
      if (!member) throw new ApiError(99992361, "open_id cross app");
      return { user: { open_id: id, name: nameOf(member) } };
    },
    "GET im/v1/chats/*": ({ app, id }) =>
      tenant.chat(id, app).kind === "direct"
        ? { chat_mode: "p2p" }
        : { chat_mode: "group", chat_type: "private", name: "Room" },
    "GET im/v1/messages": ({ app, query }) => {
      const all = [...tenant.messages.values()].filter((it) => threadIdOf(it) === query.get("container_id"));
      return { has_more: false, items: all.reverse().map((message) => itemOf(message, app)) };
    },
    "GET im/v1/messages/*": ({ app, id }) => ({ items: [itemOf(tenant.message(id, app), app)] }),
    "POST im/v1/messages": ({ app, query, body }) =>
      itemOf(messages.create(app, query.get("receive_id_type"), body.receive_id, body), app),
    "POST im/v1/messages/*/reply": ({ app, id, body }) =>
      itemOf(messages.reply(app, id, body, body.reply_in_thread), app),
    "PUT im/v1/messages/*": ({ app, id, body }) => messages.editText(app, id, body),
    "PATCH im/v1/messages/*": ({ app, id, body }) => messages.patchCard(app, id, body.content),
    "DELETE im/v1/messages/*": ({ app, id }) => messages.recall(app, id),
    "POST im/v1/messages/*/reactions": () => ({ reaction_id: tenant.newId("reaction") }),
    "DELETE im/v1/messages/*/reactions/*": () => {},
    "POST im/v1/files": ({ app, body }) => ({ file_key: messages.upload(app, "file", body.upload) }),
    "POST im/v1/images": ({ app, body }) => ({ image_key: messages.upload(app, "image", body.upload) }),
    "POST cardkit/v1/cards": ({ body }) => ({ card_id: messages.openStream(JSON.parse(body.data) as Card) }),
    "PUT cardkit/v1/cards/*/elements/content/content": ({ app, id, body }) =>
      messages.fillStream(app, id, body.content),
    "PUT cardkit/v1/cards/*/elements/content": ({ app, id, body }) =>
      messages.fillStream(app, id, (JSON.parse(body.element) as Draft).content),
    "PUT cardkit/v1/cards/*/elements/note/content": () => {},
    "PATCH cardkit/v1/cards/*/settings": () => {},
  };
}

function signIn(id: unknown, secret: unknown): Account {
  const app = ACCOUNTS.find((account) => appId(account) === id && appSecret(account) === secret);
  if (!app) throw new ApiError(10014, "app secret invalid");
  return app;
}

function itemOf(message: Message, app: Account): object {
  const { id, place, sender, type, content, createdAt, parent } = message;
  return {
    message_id: id,
    chat_id: place.id,
    root_id: rootOf(message),
    parent_id: parent?.id,
    thread_id: threadIdOf(message),
    msg_type: type,
    create_time: `${createdAt}`,
    sender: isBot(sender)
      ? { id: appId(sender), id_type: "app_id", sender_type: "app" }
      : { id: openId(sender, app), id_type: "open_id", sender_type: "user" },
    body: { content },
  };
}

async function readBody(request: IncomingMessage): Promise<Record<string, unknown>> {
  const [bytes, type = ""] = [await buffer(request), request.headers["content-type"]];
  if (!type.startsWith("multipart/"))
    return (JSON.parse(bytes.toString() || "{}") ?? {}) as Record<string, unknown>;
  const form = await new Response(bytes, { headers: { "content-type": type } }).formData();
  const file = (form.get("file") ?? form.get("image")) as File;
  return {
    upload: { name: form.get("file_name") ?? file.name, bytes: Buffer.from(await file.arrayBuffer()) },
  };
}
