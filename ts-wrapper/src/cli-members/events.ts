// Reads a program's output as JSON lines.
import type { Readable } from "node:stream";
import type { MemberLog } from "./log.ts";

/** The types that a reader counts on. A list has the one shape of all its items, and `*` is every field. */
export type Shape = "string" | "number" | [Shape] | { [field: string]: Shape };

/**
 * Lines that are not JSON objects go to the log. A field that does not have its shape, as when a program's
 * next version writes null there, is left out, so that it cannot cost the turn.
 */
export async function* eventsOf<Event>(
  output: Readable,
  log: MemberLog,
  shape: Shape,
): AsyncGenerator<Event> {
  for await (const line of linesOf(output)) {
    const event = parse(line);
    if (!event) {
      log.write("stdout", line);
      continue;
    }
    log.detail("event", line);
    yield fitted(event, shape) as Event;
  }
}

function fitted(value: unknown, shape: Shape): unknown {
  if (typeof shape === "string") return typeof value === shape ? value : undefined;
  if (typeof value !== "object" || !value || Array.isArray(value) !== Array.isArray(shape)) return undefined;
  if (Array.isArray(shape)) return (value as unknown[]).flatMap((item) => fitted(item, shape[0]) ?? []);
  const fields: Record<string, unknown> = { ...value };
  for (const [key, own] of Object.entries(shape))
    for (const name of key === "*" ? Object.keys(fields) : [key]) fields[name] = fitted(fields[name], own);
  return fields;
}

/** The supervisor ends every line, and bounds its length. `readline` would also split at U+2028 in a JSON text. */
async function* linesOf(output: Readable): AsyncGenerator<string> {
  let open = "";
  for await (const chunk of output.setEncoding("utf8")) {
    const lines = `${open}${chunk as string}`.split("\n");
    open = lines.pop() ?? "";
    yield* lines;
  }
}

function parse(line: string): unknown {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
