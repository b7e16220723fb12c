// What a turn's model said and used, from the host's transcripts. Without a hook, it reports that nowhere else.
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { tokensUsed } from "./tokens.ts";

export interface TranscriptMessage {
  role?: string;
  content?: string | { type: string; text?: string }[];
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number };
  errorMessage?: string;
  stopReason?: string;
  __openclaw?: { runId?: string };
}

export interface Reply extends TranscriptMessage {
  tokens: number;
}

/** About what the host's own prompt and tools add to each request. No transcript has them. */
const HOST_CHARS = 26_000;
/** The most that the host returns. */
const LIMIT = 1_000;

/** The model's messages in a session, from the first of run `since` on. */
export async function repliesIn(
  api: OpenClawPluginApi,
  sessionKey: string,
  since?: string,
): Promise<Reply[]> {
  try {
    const { messages } = await api.runtime.subagent.getSessionMessages({ sessionKey, limit: LIMIT });
    const replies = repliesAmong(messages as TranscriptMessage[]);
    const first = replies.findIndex((reply) => since === undefined || reply.__openclaw?.runId === since);
    return first < 0 ? [] : replies.slice(first);
  } catch (error) {
    api.logger.warn(`Could not read the token use in ${sessionKey}: ${formatErrorMessage(error)}`);
    return [];
  }
}

function repliesAmong(messages: TranscriptMessage[]): Reply[] {
  let characters = HOST_CHARS;
  return messages.flatMap((message) => {
    const { role, content = "", stopReason, usage: { input, output, cacheRead, cacheWrite } = {} } = message;
    // An image's bytes are not text.
    characters += JSON.stringify(content, (key, value: unknown) => (key === "data" ? "" : value)).length;
    const isAnswer = stopReason !== "error" && stopReason !== "aborted";
    const tokens = tokensUsed([input, output, cacheRead, cacheWrite], isAnswer ? characters : 0);
    return role === "assistant" ? { ...message, tokens } : [];
  });
}

export function tokensOf(replies: Reply[]): number {
  return replies.reduce((sum, { tokens }) => sum + tokens, 0);
}

export function textOf({ content = "" }: TranscriptMessage = {}): string {
  if (typeof content === "string") return content.trim();
  return content
    .flatMap((part) => (part.type === "text" ? (part.text ?? []) : []))
    .join("\n")
    .trim();
}
