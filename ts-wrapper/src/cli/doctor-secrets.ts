// A report gets pasted into chats and bug reports, and a message may quote a value that is in the wrong place.
import { existsSync } from "node:fs";

const SECRET_NAME = /(token|secret|password|passwd|passphrase|keys?|credentials?|authorization|cookie)$/i;
/** Every value in one of these may be a secret, whatever its name. */
const SECRET_TABLES = ["headers", "env", "vars"];
/** A password in an address, and `token=…` or `--api-key …` in an address or a command. */
const INLINE =
  /(?<=:\/\/[^\s/:@]*:)[^\s/@]+(?=@)|(?<=(?:token|secret|password|key)=|--[\w-]*(?:token|secret|password|key) )[^\s&"']+/gi;
/** Anything shorter is too likely to be an ordinary word. */
const SHORTEST = 7;
const MASK = "[hidden]";

/** Gives a function that takes the secrets of this config and environment out of a text. */
export function concealer(config: object, environment: NodeJS.ProcessEnv): (text: string) => string {
  const secrets = [...secretsIn(config), ...secretsIn({ ...environment })]
    .filter((secret) => secret.length >= SHORTEST && !isPath(secret))
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce(without, text).replace(INLINE, MASK);
}

/** A setting such as `privateKey` may only name a file. */
function isPath(text: string): boolean {
  return text.startsWith("/") && existsSync(text);
}

function* secretsIn(value: unknown, isSecret = false): Generator<string> {
  if (typeof value === "string" && isSecret) yield value.trim();
  if (typeof value !== "object" || value === null) return;
  // A reference to a secret only says where it is kept.
  if ("source" in value && "id" in value) return;
  for (const [key, item] of Object.entries(value)) {
    const isTable = SECRET_TABLES.includes(key) && !Array.isArray(item);
    yield* secretsIn(item, isSecret || isTable || SECRET_NAME.test(key));
  }
}

/** Messages change the case of a name, and cut a long value short with an ellipsis. */
function without(text: string, secret: string): string {
  const parts = text.replace(new RegExp(RegExp.escape(secret), "gi"), MASK).split("…");
  return parts.map((part, at) => (at < parts.length - 1 ? withoutStartAtEnd(part, secret) : part)).join("…");
}

function withoutStartAtEnd(text: string, secret: string): string {
  for (let length = Math.min(text.length, secret.length); length >= SHORTEST; length--) {
    if (text.slice(-length).toLowerCase() === secret.slice(0, length).toLowerCase())
      return text.slice(0, -length) + MASK;
  }
  return text;
}
