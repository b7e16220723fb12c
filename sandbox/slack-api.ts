// The Web API of the fake Slack, with its addresses for uploads, downloads and responses.
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { ACCOUNTS, type Account, type Person } from "./chat.ts";
import { sendJson } from "./serve.ts";
import { SlackError } from "./slack-content.ts";
import type { Interactions } from "./slack-interactions.ts";
import {
  appIdOf,
  botIdOf,
  idOf,
  isBot,
  nameOf,
  TEAM,
  userWith,
  type Conversation,
  type Draft,
  type Message,
  type Workspace,
} from "./slack-workspace.ts";

const MAX_FILE_BYTES = 2 ** 30;
/** In a form, these fields hold JSON. */
const STRUCTURED = ["blocks", "metadata", "files"];

type Field =
  | "token"
  | "channel"
  | "channel_id"
  | "user"
  | "users"
  | "ts"
  | "oldest"
  | "latest"
  | "inclusive"
  | "limit"
  | "file"
  | "filename"
  | "length"
  | "initial_comment";
type Args = Draft & Partial<Record<Field, string>> & { files?: { id: string }[] };
type Methods = Record<string, (args: Args, account: Account) => object | void>;

export const botTokenOf = (account: Account): string => `xoxb-fake-${account}`;
export const appTokenOf = (account: Account): string => `xapp-1-${appIdOf(account)}-fake-${account}`;

export function webApi(workspace: Workspace, interactions: Interactions) {
  const origin = (): string => interactions.origin;
  const methods = { ...lookUps(workspace, origin), ...messaging(workspace), ...uploads(workspace, origin) };

  function call(name: string, args: Args, authorization?: string): object {
    const tokenOf = name === "apps.connections.open" ? appTokenOf : botTokenOf;
    const account = accountWith(tokenOf, args.token ?? authorization) ?? fail("invalid_auth");
    return { ok: true, ...(methods[name] ?? fail("unknown_method"))(args, account) };
  }

  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const [, kind, name = ""] = (request.url ?? "").split("/");
    const { authorization } = request.headers;
    const body = await buffer(request);
    const file = workspace.files.get(name);
    try {
      if (kind === "api") return sendJson(response, 200, call(name, readArgs(body), authorization));
      if (kind === "files-pri" && file && accountWith(botTokenOf, authorization))
        return void response.end(file.bytes);
      if (kind === "upload" && file) file.bytes = body;
      else if (kind === "respond") interactions.respond(name, readArgs(body));
      else fail("not_found");
      response.end("ok");
    } catch (error) {
      if (!(error instanceof SlackError)) throw error;
      const isRateLimit = error.message === "ratelimited";
      if (isRateLimit) response.setHeader("retry-after", "1");
      sendJson(response, isRateLimit ? 429 : kind === "api" ? 200 : 404, { ok: false, error: error.message });
    }
  };
}

function lookUps(workspace: Workspace, origin: () => string): Methods {
  function page(
    messages: Message[],
    { oldest = "0", latest = "Infinity", inclusive, limit = "100" }: Args,
  ): object {
    const isInRange = ({ ts }: Message): boolean =>
      (Number(ts) > Number(oldest) && Number(ts) < Number(latest)) ||
      (inclusive === "true" && [oldest, latest].includes(ts));
    const found = messages.filter(isInRange);
    const shown = found.slice(0, Number(limit)).map((message) => workspace.messageJson(message));
    return { messages: shown, has_more: shown.length < found.length };
  }
  const history = ({ channel }: Args, account: Account): Message[] =>
    workspace.history(workspace.conversation(channel, account));

  return {
    "apps.connections.open": (_, account) => ({ url: `${origin().replace("http", "ws")}/${account}` }),
    "auth.test": (_, account) => ({
      user_id: idOf(account),
      user: nameOf(account),
      bot_id: botIdOf(account),
      team_id: TEAM,
      team: "Sandbox",
      is_enterprise_install: false,
    }),
    "users.info": ({ user: id }) => {
      const user = userWith(id) ?? fail("user_not_found");
      return {
        user: { id, name: nameOf(user), is_bot: isBot(user), profile: { display_name: nameOf(user) } },
      };
    },
    "conversations.info": ({ channel }, account) => ({
      channel: conversationJson(workspace.conversation(channel, account)),
    }),
    "conversations.open": ({ users }, account) => ({
      channel: conversationJson(workspace.direct(personWith(users), account)),
    }),
    "conversations.history": (args, account) =>
      page(
        history(args, account)
          .filter(({ thread_ts }) => !thread_ts)
          .reverse(),
        args,
      ),
    "conversations.replies": (args, account) => {
      const thread = history(args, account).filter(
        ({ ts, thread_ts }) => args.ts === ts || args.ts === thread_ts,
      );
      return thread.length > 0 ? page(thread, args) : fail("thread_not_found");
    },
  };
}

function messaging(workspace: Workspace): Methods {
  const find = ({ channel, ts }: Args, account: Account): Message =>
    workspace.message(ts, workspace.history(workspace.conversation(channel, account)));
  const receipt = (message: Message): object => ({
    channel: message.conversation.place.id,
    ts: message.ts,
    message: workspace.messageJson(message),
  });

  return {
    // Only this method takes a person's id for their direct chat.
    "chat.postMessage": (args, account) => {
      const conversation = userWith(args.channel)
        ? workspace.direct(personWith(args.channel), account)
        : workspace.conversation(args.channel, account);
      return receipt(workspace.post(conversation, account, args));
    },
    "chat.postEphemeral": (args, account) => ({
      message_ts: workspace.post(
        workspace.conversation(args.channel, account),
        account,
        args,
        personWith(args.user),
      ).ts,
    }),
    "chat.update": (args, account) => {
      const message = find(args, account);
      workspace.edit(message, account, args);
      return receipt(message);
    },
    "chat.delete": (args, account) => workspace.delete(find(args, account), account),
    "reactions.add": () => ({}),
    "reactions.remove": () => ({}),
    "assistant.threads.setStatus": () => ({}),
  };
}

function uploads(workspace: Workspace, origin: () => string): Methods {
  return {
    "files.getUploadURLExternal": ({ filename, length }) => {
      if (!filename || !(Number(length) > 0)) fail("invalid_arguments");
      if (Number(length) > MAX_FILE_BYTES) fail("file_upload_size_restricted");
      const id = workspace.addFile({ name: filename, bytes: Buffer.alloc(0) });
      return { file_id: id, upload_url: `${origin()}/upload/${id}` };
    },
    "files.completeUploadExternal": (
      { files = [], channel_id, thread_ts, initial_comment: text },
      account,
    ) => {
      const fileIds = files.map(({ id }) =>
        workspace.files.get(id)?.bytes.length ? id : fail("file_not_found"),
      );
      workspace.post(workspace.conversation(channel_id, account), account, { text, thread_ts, fileIds });
      return { files };
    },
    "files.info": ({ file }) => ({ file: workspace.fileJson(file) }),
  };
}

function conversationJson({ place: { id }, person }: Conversation): object {
  return person
    ? { id, is_im: true, user: idOf(person) }
    : { id, name: id.toLowerCase(), is_channel: true, is_member: true };
}

function personWith(id?: string): Person {
  const user = userWith(id);
  return user && !isBot(user) ? user : fail("user_not_found");
}

function accountWith(tokenOf: (account: Account) => string, token = ""): Account | undefined {
  return ACCOUNTS.find((account) => tokenOf(account) === token.replace(/^Bearer /, ""));
}

function readArgs(body: Buffer): Args {
  const text = body.toString();
  if (text.startsWith("{")) return JSON.parse(text) as Args;
  const fields = [...new URLSearchParams(text)];
  return Object.fromEntries(
    fields.map(([name, value]) => [name, STRUCTURED.includes(name) ? JSON.parse(value) : value]),
  );
}

function fail(code: string): never {
  throw new SlackError(code);
}
