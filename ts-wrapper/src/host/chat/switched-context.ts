// Readdresses a message to another agent.
import {
  buildAgentSessionKey,
  parseAgentSessionKey,
  resolveThreadSessionKeys,
} from "openclaw/plugin-sdk/routing";
import type { Origin } from "../../native/generated.ts";
import { isGroup, isWebchat, type DispatchEvent, type DispatchHook, type Inbound } from "./inbound.ts";

/** A message on its way to an agent other than the host's. */
export interface Switch {
  origin: Origin;
  agent: string;
  session: string;
  /** The command that the message is, if it is one. */
  command?: string;
  event: DispatchEvent;
  hook: DispatchHook;
}

/** The host runs its hooks for the copy too, perhaps in another copy of this module. */
const SWITCHED = Symbol.for("openclaw-troupe.switched");
const WEBCHAT_SESSION = /^agent:[^:]+:webchat:switched:([^:]+):(.+)$/;
/** How the host marks a line of chat history that it took from a session. */
const FROM_SESSION = "session:";

export function isSwitched(context: Inbound): boolean {
  return SWITCHED in context;
}

/**
 * Where `agent` keeps its history of this conversation. By default the host has one session for all of an
 * agent's direct chats, which is never used here.
 */
export function switchedSession(agent: string, origin: Origin, context: Inbound): string {
  const { session = "", channel = "", account, conversation = "", thread, sender } = origin;
  const rest = parseAgentSessionKey(session)?.rest;
  if (isWebchat(context)) return `agent:${agent}:webchat:switched:${origin.agent}:${rest ?? session}`;
  // With `groupScope: "main"` the key names no group, and would be that of the agent's own direct chats.
  if (isGroup(context) && rest && /:(group|channel):/.test(rest)) return `agent:${agent}:${rest}`;
  const baseSessionKey = buildAgentSessionKey({
    agentId: agent,
    channel,
    accountId: account,
    peer: isGroup(context)
      ? { kind: "group", id: conversation }
      : { kind: "direct", id: sender ?? conversation },
    dmScope: "per-account-channel-peer",
  });
  return resolveThreadSessionKeys({ baseSessionKey, threadId: thread }).sessionKey;
}

/** Webchat goes on showing the host's session while a switched one answers. */
export function asShown(origin: Origin): Origin {
  const [, agent, rest] = WEBCHAT_SESSION.exec(origin.session ?? "") ?? [];
  return agent ? { ...origin, agent, session: `agent:${agent}:${rest}` } : origin;
}

export function switchedContext(context: Inbound, agent: string, session: string, command?: string): Inbound {
  // A slash command can run in a session of its own, and act on the chat's.
  const { SessionKey, CommandTargetSessionKey } = context;
  const own =
    CommandTargetSessionKey && CommandTargetSessionKey !== SessionKey && parseAgentSessionKey(SessionKey);
  const copy: Inbound = {
    ...context,
    ...withoutHostHistory(context),
    AgentId: agent,
    SessionKey: own ? `agent:${agent}:${own.rest}` : session,
    CommandTargetSessionKey: CommandTargetSessionKey && session,
    RuntimePolicySessionKey: undefined,
    ParentSessionKey: undefined,
    ModelParentSessionKey: undefined,
    SuppressMessageReceivedHooks: true,
    // The new agent would not know the name by which the command addressed the bot.
    ...(command && { commandText: command, CommandBody: command, BodyForCommands: command }),
    // Webchat would otherwise look for the reply's files in the workspace of the session that it shows.
    ...(isWebchat(context) && { ExplicitDeliverRoute: true }),
  };
  return Object.assign(copy, { [SWITCHED]: true });
}

/** The host has mixed its own agent's session into the chat's history, other people's direct chats included. */
function withoutHostHistory({ InboundHistory, ChannelStructuredContext }: Inbound): Partial<Inbound> {
  return {
    InboundHistory: InboundHistory?.filter(({ messageId }) => !messageId?.startsWith(FROM_SESSION)),
    ChannelStructuredContext: ChannelStructuredContext?.flatMap((entry) => {
      if (entry.type !== "chat_window") return entry;
      const window = entry.payload as { messages?: { message_id?: unknown }[] };
      const messages = window.messages?.filter(({ message_id: id }) => !String(id).startsWith(FROM_SESSION));
      return messages?.length ? { ...entry, payload: { ...window, messages } } : [];
    }),
  };
}
