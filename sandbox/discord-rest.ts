// The REST API of the fake Discord.
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import type { Account, ChatFile } from "./chat.ts";
import { DiscordError, type Draft } from "./discord-content.ts";
import { snowflake, type Guild, type Message, type User } from "./discord-guild.ts";
import type { Command, Interactions } from "./discord-interactions.ts";
import { sendJson } from "./serve.ts";

export const API_PATH = "/api/v10";

const MESSAGE_CONTENT_INTENT = 1 << 18;
const RATE_LIMIT_HEADERS = {
  "retry-after": "1",
  "x-ratelimit-limit": "5",
  "x-ratelimit-remaining": "0",
  "x-ratelimit-reset-after": "0.3",
  "x-ratelimit-bucket": "messages",
  "x-ratelimit-scope": "user",
};

interface Call {
  /** Throws for a request with no bot's token, which only an interaction's routes allow. */
  readonly account: Account;
  body: Draft & Command & { recipient_id?: string; type?: number };
  query: URLSearchParams;
}

/** A `*` in a route's name stands for one part of the path. A route that gives nothing is answered with 204. */
type Routes = Record<string, (call: Call, first: string, second: string, third: string) => unknown>;

export function restApi(guild: Guild, interactions: Interactions) {
  const routes = {
    ...serverRoutes(guild),
    ...messageRoutes(guild),
    ...interactionRoutes(guild, interactions),
  };
  const table = Object.entries(routes).map(([name, route]) => ({
    pattern: new RegExp(`^${name.replace(" ", ` ${API_PATH}`).replaceAll("*", "([^/]+)")}$`),
    route,
  }));

  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const url = new URL(request.url ?? "", guild.origin);
    const [, folder, id = "", index] = url.pathname.split("/");
    const line = `${request.method} ${url.pathname}`;
    const call: Call = {
      get account() {
        return guild.accountWith(request.headers.authorization) ?? fail(401, 0, "401: Unauthorized");
      },
      body: await readBody(request),
      query: url.searchParams,
    };
    try {
      if (folder === "attachments") return void response.end(guild.message(id).files[Number(index)]?.bytes);
      const { pattern, route } =
        table.find(({ pattern }) => pattern.test(line)) ?? fail(404, 0, "404: Not Found");
      const [, first = "", second = "", third = ""] = pattern.exec(line)?.map(decodeURIComponent) ?? [];
      const result = route(call, first, second, third);
      if (result === undefined) response.writeHead(204).end();
      else sendJson(response, 200, result);
    } catch (error) {
      if (!(error instanceof DiscordError)) throw error;
      if (error.status === 429) response.setHeaders(new Headers(RATE_LIMIT_HEADERS));
      sendJson(response, error.status, error.body);
    }
  };
}

function serverRoutes(guild: Guild): Routes {
  const userWith = (id = ""): User => guild.user(id) ?? fail(404, 10013, "Unknown User");
  const server = { id: guild.id, name: "Sandbox", roles: [] };
  return {
    "GET /gateway/bot": () => ({
      url: guild.origin.replace("http", "ws"),
      shards: 1,
      session_start_limit: { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 },
    }),
    "GET /oauth2/applications/@me": ({ account }) => ({
      id: guild.bots[account].id,
      flags: MESSAGE_CONTENT_INTENT,
    }),
    "GET /users/@me/guilds": () => [server],
    "GET /users/*": ({ account }, id) => (id === "@me" ? guild.bots[account] : userWith(id)),
    "POST /users/@me/channels": ({ account, body }) =>
      guild.channelJson(guild.direct(userWith(body.recipient_id), account)),
    "GET /guilds/*": () => server,
    "GET /guilds/*/members/*": (_call, _guild, id) => guild.memberJson(userWith(id)),
    "GET /channels/*": ({ account }, id) => guild.channelJson(guild.channel(id, account)),
  };
}

function messageRoutes(guild: Guild): Routes {
  const history = ({ account }: Call, channel: string): Message[] =>
    guild.history(guild.channel(channel, account));
  const find = (call: Call, channel: string, id: string): Message =>
    guild.message(id, history(call, channel));
  return {
    "GET /channels/*/messages": (call, channel) =>
      history(call, channel)
        .filter(({ id }) => BigInt(id) < BigInt(call.query.get("before") ?? snowflake()))
        .slice(0, Number(call.query.get("limit") ?? 50))
        .map((message) => guild.messageJson(message)),
    "POST /channels/*/messages": ({ account, body }, channel) =>
      guild.messageJson(guild.post(guild.channel(channel, account), account, body)),
    "GET /channels/*/messages/*": (call, channel, id) => guild.messageJson(find(call, channel, id)),
    "PATCH /channels/*/messages/*": (call, channel, id) =>
      guild.messageJson(guild.edit(find(call, channel, id), call.account, call.body)),
    "DELETE /channels/*/messages/*": (call, channel, id) =>
      guild.delete(find(call, channel, id), call.account),
    "(?:PUT|DELETE) /channels/*/messages/*/reactions/*/@me": (call, channel, id) =>
      void find(call, channel, id),
    "POST /channels/*/typing": ({ account }, channel) => void guild.channel(channel, account),
  };
}

function interactionRoutes(guild: Guild, interactions: Interactions): Routes {
  const { commands } = interactions;
  return {
    "GET /applications/*/commands": ({ account }) =>
      commands.entries.filter((one) => one.account === account),
    "POST /applications/*/commands": ({ account, body }) => {
      commands.add({ ...body, id: snowflake(), account });
      return commands.entries.at(-1);
    },
    "POST /interactions/*/*/callback": ({ body }, _id, token) => interactions.callback(token, body),
    "POST /webhooks/*/*": ({ body }, _app, token) => guild.messageJson(interactions.followUp(token, body)),
    "GET /webhooks/*/*/messages/*": (_call, _app, token, id) =>
      guild.messageJson(interactions.message(token, id)),
    "PATCH /webhooks/*/*/messages/*": ({ body }, _app, token, id) =>
      guild.messageJson(interactions.edit(token, id, body)),
    "DELETE /webhooks/*/*/messages/*": (_call, _app, token, id) => interactions.delete(token, id),
  };
}

/** JSON, or with uploads a form that has the JSON in one field. */
async function readBody(request: IncomingMessage): Promise<Call["body"]> {
  const bytes = await buffer(request);
  const type = request.headers["content-type"] ?? "";
  if (!type.startsWith("multipart/")) return JSON.parse(bytes.toString() || "{}") as Call["body"];
  const form = await new Response(bytes, { headers: { "content-type": type } }).formData();
  const files: ChatFile[] = [];
  for (const part of form.values()) {
    if (typeof part !== "string")
      files.push({ name: part.name, bytes: Buffer.from(await part.arrayBuffer()) });
  }
  return { ...(JSON.parse(form.get("payload_json") as string) as Call["body"]), files };
}

function fail(status: number, code: number, message: string): never {
  throw new DiscordError(status, code, message);
}
