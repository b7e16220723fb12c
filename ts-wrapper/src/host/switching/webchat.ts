// Webchat shows one session, which stays the host agent's while another agent answers in it.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { GetReplyOptions } from "openclaw/plugin-sdk/reply-runtime";
import type { Origin } from "../../native/generated.ts";
import { whisper } from "../posts/delivery.ts";
import type { DispatchEvent, DispatchHook } from "../chat/inbound.ts";

/** The host creates a session only when its own agent runs, and keeps nothing that is said before that. */
export async function ensureShownSession(
  api: OpenClawPluginApi,
  origin: Origin,
  { runId }: DispatchEvent,
): Promise<void> {
  const { session } = api.runtime.agent;
  const scope = { agentId: origin.agent, sessionKey: origin.session ?? "" };
  if (!runId || session.getSessionEntry(scope)) return;
  // The host has admitted the message to a session of this id.
  const fallbackEntry = { sessionId: runId, updatedAt: Date.now() };
  await session.patchSessionEntry({ ...scope, fallbackEntry, update: () => ({}) });
}

/** The host's agent will find the message in its history without the answer, and might take it up. */
export async function markAsPassedOn(
  api: OpenClawPluginApi,
  origin: Origin,
  agent: string,
  hook: DispatchHook,
): Promise<void> {
  await hook.userTurnTranscriptRecorder?.persistApproved().catch(() => undefined);
  await whisper(api, origin, `The message above went to the agent ${agent}, and needs no answer from you.`);
}

/** Shows the reply as it grows, as part of the run that the page is waiting for. */
export function livePreview({ runId }: DispatchEvent): GetReplyOptions["onPartialReply"] {
  return async ({ text }) => {
    // Loaded late, because it is large.
    const { emitAgentEvent } = await import("openclaw/plugin-sdk/agent-harness-runtime");
    if (runId && text) emitAgentEvent({ runId, stream: "assistant", data: { text, replace: true } });
    // The page replaces a preview with the final reply, so nothing counts as delivered yet.
    return false;
  };
}
