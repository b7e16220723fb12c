// Who is calling and from where, taken from the host's own context.
import type { OpenClawPluginToolContext, PluginCommandContext } from "openclaw/plugin-sdk/plugin-entry";
import { resolveAgentIdFromSessionKey } from "openclaw/plugin-sdk/routing";
import type { Origin } from "../generated.ts";

export function toolOrigin(context: OpenClawPluginToolContext): Origin {
  const { channel, accountId, to, threadId } = context.deliveryContext ?? {};
  return {
    agent: agentOf(context),
    session: context.sessionKey,
    channel: channel ?? context.messageChannel,
    account: accountId ?? context.agentAccountId,
    conversation: to,
    thread: threadId?.toString(),
    sender: context.requesterSenderId,
    workspace: context.workspaceDir,
  };
}

export function commandOrigin(context: PluginCommandContext): Origin {
  return {
    agent: agentOf(context),
    session: context.sessionKey,
    channel: context.channel,
    account: context.accountId,
    // A native slash command's `to` names the interaction, and its `from` the chat.
    conversation: context.to?.startsWith("slash:") ? context.from : context.to,
    thread: context.messageThreadId?.toString(),
    sender: context.senderId,
  };
}

function agentOf({ agentId, sessionKey }: { agentId?: string; sessionKey?: string }): string {
  return agentId ?? (sessionKey?.startsWith("agent:") ? resolveAgentIdFromSessionKey(sessionKey) : "");
}
