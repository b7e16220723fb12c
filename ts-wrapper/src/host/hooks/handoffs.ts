// The hooks that only hand-offs need.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { parseAgentSessionKey } from "openclaw/plugin-sdk/routing";
import type { Reply } from "../../native/addon.ts";
import type { Attachment, JsonValue } from "../../native/generated.ts";
import { ask, runningService } from "../../service/service.ts";
import { filesOfTurn, passingOn } from "../chat/attachments.ts";
import { originOfTurn, withGroup, withStanding } from "../chat/known-chats.ts";
import { messaging } from "./on-demand.ts";

/** `section` is as the operator wrote it. */
export function registerHandoffs(api: OpenClawPluginApi, section: { spillLongReplies?: unknown }): void {
  registerRelay(api);
  // The mere presence of an outbound hook turns streaming off in every chat.
  if (/^\s*true\s*$/i.test(String(section.spillLongReplies))) registerSpill(api);
}

/** A hook cannot answer for a tool, only block it. Under Tool Search the model gets the reason as an error. */
function registerRelay(api: OpenClawPluginApi): void {
  api.on(
    "before_tool_call",
    async ({ params }, { agentId: agent, sessionKey: session, requester = {} }) => {
      if (!agent) return;
      const { channel, accountId: account, senderId: sender, senderIsOwner: owner } = requester;
      const origin = withStanding(originOfTurn({ agent, session, channel, account, sender, owner }));
      // Not `ask`, which makes a fault look like a refusal.
      const relay = async (attachments?: Attachment[]): Promise<Reply> =>
        (await runningService()
          ?.call({ type: "relay", origin, args: params as JsonValue, attachments })
          .catch(() => undefined)) ?? {};
      const reply = await passingOn(filesOfTurn(origin), relay, ({ text }) => text !== undefined);
      const blockReason = reply.error ?? (reply.text && `Not a failure. ${reply.text}`);
      return blockReason ? { block: true, blockReason } : undefined;
    },
    { matcher: ["sessions_send"] },
  );
}

/** Unlike `message_sending`, this hook sees a reply before it is cut up, and does not see Troupe's own posts. */
function registerSpill(api: OpenClawPluginApi): void {
  api.on("reply_payload_sending", async ({ payload, kind, sessionKey: session, runId }, context) => {
    const agent = parseAgentSessionKey(session)?.agentId;
    // A command's output has no run.
    const isAnswer = kind === "final" && runId && !payload.isError && !payload.isReasoning;
    if (!agent || !isAnswer || !payload.text) return;
    const { channelId: channel, accountId: account, conversationId: conversation } = context;
    const origin = withGroup({ agent, session, channel, account, conversation });
    if (!origin.group) return;
    const { text } = await ask({ type: "outgoing", origin, text: payload.text });
    return text
      ? { payload: { ...payload, text: (await messaging()).replyAsWritten(text, channel) } }
      : undefined;
  });
}
