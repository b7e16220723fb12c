// What the host says about a chat in one hook and leaves out of the others.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import type { Origin } from "../../native/generated.ts";
import { processWide } from "../../base/shared.ts";
import { remember } from "../../base/util.ts";
import { isGroup, WEBCHAT, type Inbound } from "./inbound.ts";
import { chatKey, messageOrigin } from "./origin.ts";
import { channelAuthorizes } from "./platforms.ts";

type Place = Omit<Origin, "agent">;

const CAPACITY = 2_000;
const GROUP_SESSION = /^agent:[^:]+:[^:]+:(?:[^:]+:)?(?:group|channel):/;
const WOKEN = "troupe";
const CRON_SESSION = /^agent:[^:]+:cron:/;
const DIRECT_SESSION = /:(direct|dm):/;

const known = processWide("known-chats", () => ({
  isGroup: new Map<string, boolean>(),
  parents: new Map<string, string>(),
  mayCommand: new Map<string, boolean>(),
  isAuthorized: new Map<string, boolean>(),
  /** The sessions in which someone other than the owner has had a turn. */
  shared: new Map<string, true>(),
  triggers: new Map<string, string>(),
  turns: new Map<string, Origin>(),
}));

const roomKey = (place: Place): string => chatKey({ ...place, thread: undefined });
const personKey = (place: Place): string => JSON.stringify([roomKey(place), place.sender]);
const turnKey = ({ session, account, sender }: Place): string => JSON.stringify([session, account, sender]);

export function noteMessage(context: Inbound, cfg: OpenClawConfig): void {
  // Not every dispatch comes from a chat.
  if (!context.ChatType) return;
  const origin = messageOrigin(context, context.SenderId);
  remember(known.isGroup, roomKey(origin), isGroup(context), CAPACITY);
  if (origin.parent) remember(known.parents, roomKey(origin), origin.parent, CAPACITY);
  if (origin.sender) remember(known.mayCommand, personKey(origin), channelAuthorizes(cfg, context), CAPACITY);
}

/** The host makes a turn's tools as the turn begins, and runs one turn at a time in a session. */
export function noteTurn(origin: Origin): void {
  if (origin.sender && !origin.owner) remember(known.shared, origin.session ?? "", true, CAPACITY);
  if (origin.conversation) remember(known.turns, turnKey(origin), origin, CAPACITY);
}

/** The whole origin of the turn that a hook knows only by its session, account and sender. */
export function originOfTurn(caller: Origin): Origin {
  const origin = known.turns.get(turnKey(caller));
  return origin && origin.channel === caller.channel ? origin : withGroup(caller);
}

/** Whether the channel authorised the sender's last message in this chat. */
export function mayCommand(place: Place): boolean {
  return known.mayCommand.get(personKey(place)) ?? false;
}

export function noteAuthorized(place: Place): void {
  if (place.sender) remember(known.isAuthorized, personKey(place), place.authorized === true, CAPACITY);
}

export function noteTrigger(session: string, trigger = "", runId = ""): void {
  remember(known.triggers, session, runId.startsWith("troupe-") ? WOKEN : trigger, CAPACITY);
}

/**
 * A tool's context says "not the owner" both of a turn that no person caused and of one that some other
 * session's did. Only what set the turn off tells them apart.
 */
export function withStanding(origin: Origin): Origin {
  if (origin.sender) return { ...origin, authorized: known.isAuthorized.get(personKey(origin)) };
  const trigger = known.triggers.get(origin.session ?? "");
  // The end of a command that anyone began sets off a heartbeat in their session.
  const isOwnHeartbeat = trigger === "heartbeat" && !origin.group && !known.shared.has(origin.session ?? "");
  const isScheduled = isOwnHeartbeat || trigger === "cron" || CRON_SESSION.test(origin.session ?? "");
  if (isScheduled) return { ...origin, owner: undefined };
  // It must not pass for the turn that a hand-off's question is about to get in this session.
  const isUnnamed = origin.owner === false && trigger !== undefined && trigger !== WOKEN;
  return isUnnamed ? { ...origin, authorized: false } : origin;
}

export function isGroupSession(session = ""): boolean {
  return GROUP_SESSION.test(session) && !DIRECT_SESSION.test(session);
}

/** The session's key is the second choice. */
export function withGroup(origin: Origin, cfg?: OpenClawConfig): Origin {
  if (!origin.channel || origin.channel === WEBCHAT) return { ...origin, group: false };
  const group =
    known.isGroup.get(roomKey(origin)) ?? (isGroupSession(origin.session) || mayBeGroup(origin, cfg));
  return { ...origin, group, parent: origin.parent ?? known.parents.get(roomKey(origin)) };
}

/** With `groupScope: "main"` a session's key names no group, so only a chat with the sender's own id is direct. */
function mayBeGroup(origin: Origin, cfg?: OpenClawConfig): boolean {
  const scopes = [cfg, ...(cfg?.bindings ?? [])].map((of) =>
    of && "session" in of ? of.session : undefined,
  );
  const isMerged = cfg?.session?.scope === "global" || scopes.some((scope) => scope?.groupScope === "main");
  const { sender, session = "" } = origin;
  if (!isMerged || !sender || DIRECT_SESSION.test(session)) return false;
  return roomKey(origin) !== roomKey({ ...origin, conversation: sender.split("!")[0] });
}
