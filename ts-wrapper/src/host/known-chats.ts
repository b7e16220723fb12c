// What the host says about a chat in one hook and leaves out of the others.
import type { Origin } from "../generated.ts";
import { processWide } from "../shared.ts";
import { remember } from "../util.ts";
import { isGroup, WEBCHAT, type Inbound } from "./inbound.ts";
import { chatKey, messageOrigin } from "./origin.ts";

type Place = Omit<Origin, "agent">;

const CAPACITY = 2_000;
const GROUP_SESSION = /^agent:[^:]+:[^:]+:(?:[^:]+:)?(?:group|channel):/;
const DIRECT_SESSION = /:(direct|dm):/;

const known = processWide("known-chats", () => ({
  isGroup: new Map<string, boolean>(),
  mayCommand: new Map<string, boolean>(),
  turns: new Map<string, Origin>(),
}));

const roomKey = (place: Place): string => chatKey({ ...place, thread: undefined });
const personKey = (place: Place): string => JSON.stringify([roomKey(place), place.sender]);
const turnKey = ({ session, account, sender }: Place): string => JSON.stringify([session, account, sender]);

export function noteMessage(context: Inbound): void {
  // Not every dispatch comes from a chat.
  if (!context.ChatType) return;
  const origin = messageOrigin(context, context.SenderId);
  remember(known.isGroup, roomKey(origin), isGroup(context), CAPACITY);
  if (origin.sender) remember(known.mayCommand, personKey(origin), context.CommandAuthorized, CAPACITY);
}

/** The host makes a turn's tools as the turn begins, and runs one turn at a time in a session. */
export function noteTurn(origin: Origin): void {
  if (origin.conversation) remember(known.turns, turnKey(origin), origin, CAPACITY);
}

/** The whole origin of the turn that a tool hook knows only by its session, account and sender. */
export function originOfTurn(caller: Origin): Origin {
  const origin = known.turns.get(turnKey(caller));
  return origin && origin.channel === caller.channel ? origin : withGroup(caller);
}

/** Whether the channel authorised the sender's last message in this chat. */
export function mayCommand(place: Place): boolean {
  return known.mayCommand.get(personKey(place)) ?? false;
}

export function isGroupSession(session = ""): boolean {
  return GROUP_SESSION.test(session) && !DIRECT_SESSION.test(session);
}

/** The session's key is the second choice: with `groupScope: "main"` it names no group. */
export function withGroup(origin: Origin): Origin {
  if (!origin.channel || origin.channel === WEBCHAT) return { ...origin, group: false };
  return { ...origin, group: known.isGroup.get(roomKey(origin)) ?? isGroupSession(origin.session) };
}
