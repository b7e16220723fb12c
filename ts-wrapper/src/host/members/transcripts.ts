// What a turn's model said and used, from the host's transcripts. Without a hook, it reports that nowhere else.
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { ToolCall } from "../../native/generated.ts";
import { toolCall } from "../../service/tool-calls.ts";
import { total, UNRECORDED, type Usage } from "../../service/usage.ts";
import { writtenConfig } from "../gateway/config.ts";
import { usageOf } from "../gateway/prices.ts";

export interface TranscriptMessage {
  role?: string;
  content?: string | { type: string; text?: string; id?: string; name?: string; arguments?: unknown }[];
  /** These two are a tool's result's. */
  toolCallId?: string;
  isError?: boolean;
  usage?: {
    input?: number;
    output?: number;
    cacheRead?: number;
    cacheWrite?: number;
    cost?: { total?: number; totalOrigin?: string };
  };
  provider?: string;
  model?: string;
  timestamp?: number;
  errorMessage?: string;
  stopReason?: string;
  __openclaw?: { runId?: string };
}

export interface Work {
  last?: TranscriptMessage;
  used: Usage;
  /** Absent if the host has no record of the turn. */
  calls?: ToolCall[];
}

const BILLED = "provider-billed";
/** About what the host's own prompt and tools add to each request. No transcript has them. */
const HOST_CHARS = 26_000;
/** The most that the host returns. */
const LIMIT = 1_000;

/** The model's messages in a session, from the first that `isFirst` on, and what they used. */
export async function workIn(
  api: OpenClawPluginApi,
  sessionKey: string,
  isFirst: (reply: TranscriptMessage) => boolean,
): Promise<Work> {
  try {
    const { messages } = await api.runtime.subagent.getSessionMessages({ sessionKey, limit: LIMIT });
    const all = repliesAmong(messages as TranscriptMessage[], await writtenConfig());
    const first = all.findIndex(isFirst);
    const replies = first < 0 ? [] : all.slice(first);
    const lost = first === 0 && messages.length >= LIMIT ? [UNRECORDED] : [];
    const calls = first < 0 ? undefined : callsIn(replies, messages as TranscriptMessage[]);
    return { last: replies.at(-1), used: total([...replies.map(({ used }) => used), ...lost]), calls };
  } catch (error) {
    api.logger.warn(`Could not read the token use in ${sessionKey}: ${formatErrorMessage(error)}`);
    return { used: UNRECORDED };
  }
}

function callsIn(replies: TranscriptMessage[], all: TranscriptMessage[]): ToolCall[] {
  const failed = new Set(all.filter(({ isError }) => isError).map(({ toolCallId }) => toolCallId));
  return replies
    .flatMap(({ content = "" }) => (typeof content === "string" ? [] : content))
    .filter(({ type }) => type === "toolCall")
    .map(({ id, name = "", arguments: args }) => toolCall(name, args, failed.has(id)));
}

function repliesAmong(
  messages: TranscriptMessage[],
  written: OpenClawConfig,
): (TranscriptMessage & { used: Usage })[] {
  let characters = HOST_CHARS;
  return messages.flatMap((message) => {
    const { role, content = "", stopReason, provider, model, usage: { cost, ...counts } = {} } = message;
    // An image's bytes are not text.
    characters += JSON.stringify(content, (key, value: unknown) => (key === "data" ? "" : value)).length;
    // The host's own lines in a transcript, such as a notice that it mirrors, took no request.
    if (role !== "assistant" || provider === "openclaw") return [];
    const isAnswer = stopReason !== "error" && stopReason !== "aborted";
    const request = { provider, model, ...counts, usd: cost?.total, isBilled: cost?.totalOrigin === BILLED };
    const used = usageOf(request, isAnswer ? characters : 0, written);
    const brokeOff = stopReason === "aborted" || (!isAnswer && !counts.output && textOf(message));
    return { ...message, used: brokeOff ? total([used, UNRECORDED]) : used };
  });
}

export function textOf({ content = "" }: TranscriptMessage = {}): string {
  if (typeof content === "string") return content.trim();
  return content
    .flatMap((part) => (part.type === "text" ? (part.text ?? []) : []))
    .join("\n")
    .trim();
}
