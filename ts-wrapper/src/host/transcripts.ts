// What a turn's model said and used, from the host's transcripts. Without a hook, it reports that nowhere else.
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

export interface TranscriptMessage {
  role?: string;
  content?: string | { type: string; text?: string }[];
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number };
  errorMessage?: string;
  stopReason?: string;
  __openclaw?: { runId?: string };
}

/** The most that the host returns. */
const LIMIT = 1_000;

/** The model's messages in a session, from the first of run `since` on. */
export async function repliesIn(
  api: OpenClawPluginApi,
  sessionKey: string,
  since?: string,
): Promise<TranscriptMessage[]> {
  try {
    const { messages } = await api.runtime.subagent.getSessionMessages({ sessionKey, limit: LIMIT });
    const replies = (messages as TranscriptMessage[]).filter(({ role }) => role === "assistant");
    const first = replies.findIndex((reply) => since === undefined || reply.__openclaw?.runId === since);
    return first < 0 ? [] : replies.slice(first);
  } catch (error) {
    api.logger.warn(`Could not read the token use in ${sessionKey}: ${formatErrorMessage(error)}`);
    return [];
  }
}

export function tokensOf(replies: TranscriptMessage[]): number {
  const counts = replies.flatMap(({ usage = {} }) => [
    usage.input,
    usage.output,
    usage.cacheRead,
    usage.cacheWrite,
  ]);
  return counts.reduce<number>((sum, count) => sum + (count ?? 0), 0);
}

export function textOf({ content = "" }: TranscriptMessage = {}): string {
  if (typeof content === "string") return content.trim();
  return content
    .flatMap((part) => (part.type === "text" ? (part.text ?? []) : []))
    .join("\n")
    .trim();
}
