// Reads a program's output as JSON lines.
import type { Readable } from "node:stream";
import type { MemberLog } from "./log.ts";

/** Output that never ends its line must not fill the gateway's memory. */
const LINE_CHARS = 16 * 1024 * 1024;

/** Lines that are not JSON objects go to the log. */
export async function* eventsOf<Event>(output: Readable, log: MemberLog): AsyncGenerator<Event> {
  for await (const line of linesOf(output)) {
    const event = parse(line);
    if (!event) {
      log.write("stdout", line);
      continue;
    }
    log.detail("event", line);
    yield event as Event;
  }
}

async function* linesOf(output: Readable): AsyncGenerator<string> {
  let open = "";
  try {
    // The pipe stays open after the last event, or the program would die of writing to it.
    for await (const chunk of output.setEncoding("utf8").iterator({ destroyOnReturn: false })) {
      const [first = "", ...rest] = (chunk as string).split("\n");
      const lines = [open.length < LINE_CHARS ? open + first : open, ...rest];
      open = lines.pop() ?? "";
      yield* lines;
    }
  } catch {
    // The pipe was cut after the program's exit, and what it said until then stands.
  }
  yield open;
}

function parse(line: string): unknown {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
