// The parameters of a Bot API request, which come as JSON or, with an upload, as a form.
import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";

export interface Upload {
  name: string;
  bytes: Buffer;
}

export interface Keyboard {
  inline_keyboard?: { text: string; callback_data?: string }[][];
}

export interface Params {
  chat_id?: number;
  message_id?: number;
  message_thread_id?: number;
  text?: string;
  caption?: string;
  parse_mode?: string;
  reply_markup?: Keyboard;
  callback_query_id?: string;
  file_id?: string;
  offset?: number;
  timeout?: number;
  upload?: Upload;
}

type Fields = Record<string, unknown>;

export async function readParams(request: IncomingMessage): Promise<Params> {
  const body = await buffer(request);
  const boundary = /boundary=(.+)/.exec(request.headers["content-type"] ?? "")?.[1];
  const fields = boundary ? formFields(body, boundary) : (JSON.parse(body.toString() || "{}") as Fields);
  for (const id of ["chat_id", "message_id", "message_thread_id"]) {
    if (id in fields) fields[id] = Number(fields[id]);
  }
  if (typeof fields.reply_markup === "string") fields.reply_markup = JSON.parse(fields.reply_markup);
  return fields;
}

// Node's own parser refuses the unquoted file names that the host's Telegram client writes.
function formFields(body: Buffer, boundary: string): Fields {
  const fields: Fields = {};
  for (const part of body.toString("latin1").split(`--${boundary}`).slice(1, -1)) {
    const [, headers = "", content = ""] = /^(.*?)\r\n\r\n(.*)\r\n$/s.exec(part) ?? [];
    const bytes = Buffer.from(content, "latin1");
    const name = /filename="?([^"\r]+)/.exec(headers)?.[1];
    if (name) fields.upload = { name: Buffer.from(name, "latin1").toString(), bytes };
    else fields[/name="([^"]+)/.exec(headers)?.[1] ?? ""] = bytes.toString();
  }
  return fields;
}
