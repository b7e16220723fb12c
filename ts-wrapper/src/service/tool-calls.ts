// A model's tool calls, as the engine keeps them for people to look at.
import type { ToolCall } from "../native/generated.ts";

/** Far more than the engine keeps, so that a secret in that part is still whole when it is masked. */
const DETAIL_CHARS = 2_000;

/** The shortest arguments come first, so a file's content does not crowd out its path. */
export function toolCall(tool: string, args: unknown, failed = false): ToolCall {
  const asText = (value: unknown): string =>
    typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  const parts =
    typeof args === "object" && args !== null
      ? Object.entries(args).map(([key, value]) => `${key}=${asText(value)}`)
      : [asText(args)];
  const detail = parts.sort((one, other) => one.length - other.length).join(" ");
  return { tool: tool.toWellFormed(), detail: detail.slice(0, DETAIL_CHARS).toWellFormed(), failed };
}
