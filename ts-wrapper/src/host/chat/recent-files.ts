// Which of a person's files belong to the request that a turn is answering. The host does not say which message a
// turn is for, and people often send a file first and say what to do with it afterwards.
import type { Attachment } from "../../native/generated.ts";

/** How long a file waits for its request, and for how many messages without a file. */
const WAIT_MS = 30 * 60_000;
const WAIT_MESSAGES = 3;
const MESSAGES_KEPT = 100;

export interface Sent {
  id?: string;
  thread?: string;
  replyTo?: string;
  hasWords: boolean;
  files: Attachment[];
  at: number;
}

export interface Turn {
  thread?: string;
  at: number;
  /** Whether the host passes a message that comes during the turn into it. Otherwise that gets a turn of its own. */
  isSteered: boolean;
}

interface Begun extends Turn {
  /** How many messages had come by then. */
  heard: number;
}

interface Entry extends Sent {
  number: number;
  /** The turn that passed its files on. */
  takenBy?: Turn;
  /** No other turn gets them, but for a reply to this message. */
  isSpent?: boolean;
}

export interface Offer {
  files: Attachment[];
  /** Call this once they are passed on, or refused, so that they do not go with the next request too. */
  take(): void;
}

/** One person's messages to one bot in one chat. */
export interface Trail {
  entries: Entry[];
  count: number;
  /** Whether the last message replied to a file that is not among the entries. */
  lacksFile?: boolean;
  /** The latest in each thread. */
  turns: Map<string | undefined, Begun>;
}

export const newTrail = (): Trail => ({ entries: [], count: 0, turns: new Map() });

export function addMessage(trail: Trail, sent: Sent): void {
  for (const entry of trail.entries) entry.isSpent ||= entry.takenBy !== undefined;
  trail.entries.push({ ...sent, number: ++trail.count });
  trail.entries.splice(0, trail.entries.length - MESSAGES_KEPT);
}

export function beginTurn(trail: Trail, turn: Turn): void {
  trail.turns.delete(turn.thread);
  trail.turns.set(turn.thread, { ...turn, heard: trail.count });
  const [oldest] = trail.turns.keys();
  if (trail.turns.size > MESSAGES_KEPT) trail.turns.delete(oldest);
}

export function offerToTurn({ entries, turns }: Trail, thread: string | undefined): Offer | undefined {
  const turn = turns.get(thread);
  return turn && offer(entries, turn);
}

/** For a command, or a reply to a question, which is acted on as it comes. */
export function offerNow(
  { entries, count }: Trail,
  thread: string | undefined,
  at: number,
): Offer | undefined {
  return offer(entries, { thread, at, isSteered: true, heard: count });
}

function offer(entries: Entry[], turn: Begun): Offer | undefined {
  const here = inThread(entries, turn.thread);
  const before = here.filter(({ number }) => number <= turn.heard);
  const since = here.filter(({ number, hasWords }) => number > turn.heard && (turn.isSteered || !hasWords));
  const recent = [...leadingTo(before, turn), ...since].filter((it) => !it.isSpent || it.takenBy === turn);
  const repliedTo = new Set(recent.map(({ replyTo }) => replyTo));
  const chosen = entries.filter((it) => recent.includes(it) || (it.id !== undefined && repliedTo.has(it.id)));
  const files = chosen.flatMap((entry) => entry.files);
  return files.length > 0 ? { files, take: () => take(chosen, turn) } : undefined;
}

/**
 * A thread goes on from the message that opened it. If it has nothing else, the host is about to answer that message
 * in it, which then goes on from those outside any thread.
 */
function inThread(entries: Entry[], thread: string | undefined): Entry[] {
  const root = entries.find(({ id }) => id !== undefined && id === thread);
  const leadsToRoot = (it: Entry): boolean => !!root && it.thread === root.thread && it.number <= root.number;
  return entries.filter((it) => it.thread === thread || leadsToRoot(it));
}

/** The last messages, as far back as a file waits. */
function leadingTo(entries: Entry[], turn: Turn): Entry[] {
  let wordy = 0;
  const isTooOld = ({ at, files }: Entry): boolean =>
    (files.length === 0 && ++wordy > WAIT_MESSAGES) || turn.at - at > WAIT_MS;
  return entries.slice(entries.findLastIndex(isTooOld) + 1);
}

/** Messages that queue up each get a turn, so all after the first request stay until the person writes again. */
function take(chosen: Entry[], turn: Begun): void {
  const first = chosen.find(({ hasWords, isSpent }) => hasWords && !isSpent)?.number ?? turn.heard;
  for (const entry of chosen) {
    entry.takenBy = turn;
    entry.isSpent ||= entry.number <= (turn.isSteered ? turn.heard : Math.min(first, turn.heard));
  }
}
