// Tells the open turns what the host's runs and dispatches do.
import { onInternalDiagnosticEvent } from "openclaw/plugin-sdk/diagnostic-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { SaidOutcome } from "../../native/generated.ts";
import type { Ending, Input, OpenTurns } from "./open-turns.ts";

interface Lifecycle {
  phase?: string;
  aborted?: boolean;
  stopReason?: string;
  timeoutPhase?: string;
  executionSettled?: boolean;
  fallbackExhaustedFailure?: boolean;
  terminalReply?: { disposition: string; text?: string };
  terminalReceipt?: { sourceReplyDelivered?: boolean };
}

interface ToolResult {
  details?: { messageDelivery?: { sourceReplyDelivered?: boolean } };
}

interface TranscriptMessage {
  role?: string;
  content?: string | { type: string; text?: string }[];
  stopReason?: string;
  __openclaw?: { transport?: { messageId?: string } };
}

export function watchRuns(api: OpenClawPluginApi, turns: OpenTurns): void {
  // In a service, so that only one of the plugin's copies listens.
  let subscriptions: (() => unknown)[] = [];
  api.registerService({
    id: "troupe-rooms",
    start: () => void (subscriptions = [watchLifecycles(api, turns), watchDispatches(turns)]),
    stop: () => subscriptions.splice(0).forEach((unsubscribe) => unsubscribe()),
  });

  // This fires for each attempt and calls a provider's error a success, so it does not end a turn.
  api.on("agent_end", ({ messages }, { runId, sessionKey, accountId }) => {
    if (!runId || !sessionKey) return;
    const run = { id: runId, session: sessionKey, account: accountId };
    turns.runRead(run, () => inputsOf(messages as TranscriptMessage[]));
  });

  api.on(
    "after_tool_call",
    ({ runId, params, result }) => {
      // What it sent to any other chat is not for this room's bots to see.
      if (!runId || !(result as ToolResult | undefined)?.details?.messageDelivery?.sourceReplyDelivered)
        return;
      const text = [params.message, params.content, params.text].find((value) => typeof value === "string");
      if (text) turns.runSent(runId, text);
    },
    { matcher: ["message"] },
  );
}

function watchLifecycles(api: OpenClawPluginApi, turns: OpenTurns): () => unknown {
  return api.runtime.events.onAgentEvent(({ stream, runId, sessionKey, data }) => {
    if (stream !== "lifecycle" || !sessionKey) return;
    const run = { id: runId, session: sessionKey };
    const event = data as Lifecycle;
    if (event.phase === "start") turns.runStarted(run);
    else if (isLast(event)) turns.runEnded(run, endingOf(event), event.terminalReceipt?.sourceReplyDelivered);
  });
}

/** No hook fires when a dispatch ends. */
function watchDispatches(turns: OpenTurns): () => unknown {
  return onInternalDiagnosticEvent(
    (event) => {
      if (event.type !== "message.processed" || !event.sessionKey) return;
      turns.dispatchEnded(event.sessionKey, event.messageId?.toString(), failureOf(event));
    },
    { include: ["message.processed"] },
  );
}

/** Any other error may be followed by a retry. */
function isLast({ phase, executionSettled, fallbackExhaustedFailure, aborted }: Lifecycle): boolean {
  return (
    phase === "end" || (phase === "error" && Boolean(executionSettled ?? fallbackExhaustedFailure ?? aborted))
  );
}

function endingOf({ phase, aborted, stopReason, timeoutPhase, terminalReply }: Lifecycle): Ending {
  const timedOut = stopReason === "timeout" || timeoutPhase !== undefined;
  if (aborted && !timedOut) return { outcome: "stopped", text: "" };
  if (phase === "error" || timedOut) return { outcome: "error", text: "" };
  return { outcome: "ok", text: terminalReply?.disposition === "visible" ? (terminalReply.text ?? "") : "" };
}

function failureOf({ outcome, reason }: { outcome: string; reason?: string }): SaidOutcome | undefined {
  if (outcome === "completed") return undefined;
  return reason === "reply_operation_aborted" ? "stopped" : "error";
}

function inputsOf(messages: TranscriptMessage[]): Input[] {
  return messages.flatMap(({ role, __openclaw }, index) => {
    const message = __openclaw?.transport?.messageId;
    return role === "user" && message ? [{ message, after: finishedAnswer(messages[index - 1]) }] : [];
  });
}

function finishedAnswer({ role, content = "", stopReason }: TranscriptMessage = {}): string | undefined {
  if (role !== "assistant" || stopReason !== "stop") return undefined;
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return parts.flatMap((part) => (part.type === "text" ? (part.text ?? []) : [])).join("\n");
}
