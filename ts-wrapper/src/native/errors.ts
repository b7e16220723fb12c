// The kinds of Troupe's errors, as they cross from the addon. Their words may change, so logic reads these.
import type { JsonValue } from "./generated.ts";

/** The runtime's `ErrorKind`. Later releases may add some. */
export type ErrorCode =
  | "invalid"
  | "not_found"
  | "forbidden"
  | "conflict"
  | "limit"
  | "config"
  | "storage"
  | "attachment"
  | "disk"
  | "locked"
  | "damaged"
  | "too_new"
  | "internal"
  | "closed";

/** A refusal has `error`, and one of the engine's has its `code` too. */
export type Reply = Record<string, JsonValue> & { error?: string; code?: ErrorCode; text?: string };

export function hasCode(error: unknown, ...codes: ErrorCode[]): boolean {
  return error instanceof Error && "code" in error && codes.some((code) => code === error.code);
}

export function errorWith(code: ErrorCode | undefined, message: string, options?: ErrorOptions): Error {
  return Object.assign(new Error(message, options), { code });
}

/** A tool's reply goes to a model as JSON, which is to have the words alone. So the code is not enumerable. */
export function parseReply(text: string): Reply {
  const reply = JSON.parse(text) as Reply;
  return reply.error && reply.code ? Object.defineProperty(reply, "code", { enumerable: false }) : reply;
}

/** Throws a refusal. */
export function accepted(reply: Reply): Reply {
  if (reply.error) throw errorWith(reply.code, reply.error);
  return reply;
}
