// Asks the engine who answers each inbound message, and when, and has that agent answer.
import { buildMentionRegexes, resolveGroupThreadConfig } from "openclaw/plugin-sdk/channel-inbound";
import { resolveCommandAuthorization } from "openclaw/plugin-sdk/command-auth-native";
import { isControlCommandMessage } from "openclaw/plugin-sdk/command-detection";
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { isSilentReplyText } from "openclaw/plugin-sdk/reply-runtime";
import { isIncognitoSessionKey } from "openclaw/plugin-sdk/routing";
import type { Message, Origin } from "../../native/generated.ts";
import { askVerdict } from "../../service/service.ts";
import { remember } from "../../base/util.ts";
import { addressing } from "../chat/addressing.ts";
import { isOwnCommand } from "./commands.ts";
import { tellChat } from "../posts/delivery.ts";
import {
  channelOf,
  isGroup,
  isWebchat,
  type DispatchEvent,
  type DispatchHook,
  type Inbound,
} from "../chat/inbound.ts";
import { noteAuthorized } from "../chat/known-chats.ts";
import { chatKey, messageOrigin } from "../chat/origin.ts";
import { channelAuthorizes } from "../chat/platforms.ts";
import { handBackTurn, takeTurn } from "../rooms/rooms.ts";
import { mayGoUnswitched } from "../chat/standing.ts";
import { isSwitched, switchedSession, type Switch } from "../chat/switched-context.ts";
import { isInterruption, runSwitchedTurn } from "../switching/switched-turn.ts";
import { ensureShownSession, markAsPassedOn } from "../switching/webchat.ts";

type Outcome = "host" | "skipped" | "switched";

/** Discord and Slack write `<@id>`, and WhatsApp a phone number. */
const ID_MENTION = /^(<@[^>]+>|@[\d+]{5,})/;
/** Bots that hear each other would otherwise answer one another's refusals without end. */
const TURN_AWAY_PAUSE_MS = 60_000;
const TURNED_AWAY_CHATS = 2_000;
const turnedAway = new Map<string, number>();

export async function dispatch(
  api: OpenClawPluginApi,
  event: DispatchEvent,
  hook: DispatchHook,
): Promise<Outcome> {
  return isHostMatter(event, hook) ? "host" : answer(api, event, hook);
}

function isHostMatter({ ctx, isTailDispatch, sendPolicy }: DispatchEvent, { cfg }: DispatchHook): boolean {
  const isFromPerson =
    !ctx.InternalTurnSource && (ctx.InputProvenance?.kind ?? "external_user") === "external_user";
  const peerId = ctx.ConversationRoutePeerId ?? ctx.NativeChannelId ?? ctx.ChatId ?? "";
  // The host chooses the agents of a broadcast group itself.
  const broadcast = ctx.GroupThread ?? resolveGroupThreadConfig({ cfg, channel: channelOf(ctx), peerId });
  return (
    isSwitched(ctx) ||
    isTailDispatch === true ||
    !isFromPerson ||
    broadcast !== undefined ||
    sendPolicy === "deny" ||
    // Another agent's session would keep what was said.
    isIncognitoSessionKey(ctx.SessionKey)
  );
}

async function answer(api: OpenClawPluginApi, event: DispatchEvent, hook: DispatchHook): Promise<Outcome> {
  const { ctx } = event;
  const words = withoutMentions(ctx, hook.cfg);
  // These must see the chat as the host routes it.
  if (isOwnCommand(words)) return "host";
  const { origin, message } = describe(ctx, hook.cfg, words);
  noteAuthorized({ ...origin, sender: ctx.SenderId });
  const verdict = await askVerdict(origin, message);
  if (!verdict) {
    return api.pluginConfig?.switching && !mayGoUnswitched(hook.cfg, origin) ? turnAway(api, origin) : "host";
  }

  const { agent, note, notice } = verdict;
  const isSwitch = agent !== origin.agent;
  const session = isSwitch ? switchedSession(agent, origin, ctx) : (origin.session ?? "");
  if (isWebchat(ctx) && (isSwitch || notice)) await ensureShownSession(api, origin, event);
  if (notice) await tellChat(api, origin, notice);
  const arrival = { verdict, origin, session, event, hook, isSilence: isSilentReplyText };
  if ((await takeTurn(api, arrival)) === "skip") return "skipped";
  if (note) api.runtime.system.enqueueSystemEvent(note, { sessionKey: session });
  if (!isSwitch) return "host";
  const command = message.command ? words : undefined;
  const outcome = await switchTo(api, { origin, agent, session, command, event, hook }, verdict.confined);
  if (outcome === "host") handBackTurn(verdict);
  return outcome;
}

async function turnAway(api: OpenClawPluginApi, origin: Origin): Promise<Outcome> {
  const [chat, now] = [chatKey(origin), performance.now()];
  if (now - (turnedAway.get(chat) ?? -Infinity) > TURN_AWAY_PAUSE_MS) {
    remember(turnedAway, chat, now, TURNED_AWAY_CHATS);
    await tellChat(
      api,
      origin,
      "Troupe cannot tell who should answer you just now. Send your message again later.",
    );
  }
  return "skipped";
}

function describe(ctx: Inbound, cfg: OpenClawConfig, words: string): { origin: Origin; message: Message } {
  const sender = resolveCommandAuthorization({ ctx, cfg, commandAuthorized: channelAuthorizes(cfg, ctx) });
  return {
    origin: {
      ...messageOrigin(ctx, sender.senderId),
      owner: sender.senderIsOwner,
      authorized: sender.isAuthorizedSender,
    },
    message: {
      ...addressing(ctx, cfg),
      id: ctx.MessageSidFull ?? ctx.MessageSid,
      text: ctx.RawBody ?? "",
      group: isGroup(ctx),
      from_bot: ctx.SenderIsBot === true,
      authorized: sender.isAuthorizedSender,
      command:
        ctx.CommandSource === "native" ||
        isControlCommandMessage(words, cfg, { botUsername: ctx.BotUsername }),
    },
  };
}

/** The text in which the host looks for a command. */
function withoutMentions(ctx: Inbound, cfg: OpenClawConfig): string {
  const mentions = isGroup(ctx) ? [ID_MENTION, ...buildMentionRegexes(cfg, ctx.AgentId)] : [];
  const text = (ctx.CommandBody ?? "").trim();
  return text.startsWith("/")
    ? text
    : mentions.reduce((rest, mention) => rest.replace(mention, ""), text).trim();
}

async function switchTo(api: OpenClawPluginApi, request: Switch, isConfined = false): Promise<Outcome> {
  const { origin, agent, command, event, hook } = request;
  try {
    await runSwitchedTurn(api, request);
  } catch (error) {
    // The host's agent is refused just the same, and the channel then keeps the message for the next start.
    if (isInterruption(error, request) && !isConfined) return "host";
    api.logger.warn(`Could not switch a message to ${agent}: ${formatErrorMessage(error)}`);
    // A command such as `/new` would act on the wrong agent.
    const standsIn = !command && !isConfined;
    const instead = standsIn ? `, so ${origin.agent} answers instead` : "";
    await tellChat(api, origin, `${agent} could not be started${instead}. The gateway's log says why.`);
    return standsIn ? "host" : "switched";
  }
  if (isWebchat(event.ctx) && !command) await markAsPassedOn(api, origin, agent, hook);
  return "switched";
}
