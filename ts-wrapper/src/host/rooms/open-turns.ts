// Follows each turn in a room from its "go" to its end, and reports that end once.
//
// The host does not say which run answers which message. A message may start a run, be steered into one that
// is under way, wait for a later one alone or with others, or get none.
import type { Origin, HistoryPost, Request, SaidOutcome } from "../../native/generated.ts";
import { remember } from "../../base/util.ts";

export type Said = Extract<Request, { type: "said" }>;

export interface Ending {
  outcome: SaidOutcome;
  text: string;
}

export interface RoomTurn {
  /** The verdict's id. */
  id: string;
  /** The room, and the agent that answers. */
  origin: Origin;
  /** The platform's id for the message. */
  message?: string;
  text: string;
  /** The session that received the message. */
  receivedIn: string;
  /** The session that answers it, which is another one after a switch. */
  answeredIn: string;
  /** Whether the host keeps the run's last words out of the room. */
  privateFinal: boolean;
  /** Whether an answer is the host's word for saying nothing. */
  isSilence?: (answer: string) => boolean;
  history: Promise<HistoryPost[]>;
  /** Resolves when the dispatch's replies are posted. Absent if the dispatch's end will not be announced. */
  posted?: () => Promise<unknown>;
}

export interface Run {
  id: string;
  session: string;
  account?: string;
}

/** A person's message in a run's transcript. */
export interface Input {
  message: string;
  /** The finished answer that came just before it, if the run had got that far. */
  after?: string;
}

interface Open extends RoomTurn {
  /** The sessions whose dispatch of the message has not ended. */
  dispatching: Set<string>;
  dispatched: PromiseWithResolvers<void>;
  run?: string;
  /** Its own answer, when the run went on to a later message. */
  answer?: string;
  /** What it posted with a tool. */
  sent: string[];
  /** What to report if no run ever turns out to be its own. */
  presumed: Ending;
  idle?: NodeJS.Timeout;
}

const PASS: Ending = { outcome: "ok", text: "" };
/** Stands for a post whose words are not known, so that it does not count as a pass. */
const UNKNOWN_WORDS = "(a post)";
const MAX_OPEN = 1_000;
/** How long a queued message is given to start its run, in a session that has nothing else to do. */
const QUEUED_MS = 10_000;
/** The same while the host is still preparing it, which may include a transcription or a compaction. */
const PREPARING_MS = 120_000;
/** A queued message's reply is posted after its dispatch has ended, with nothing to wait on. */
const BLIND_POSTING_MS = 1_500;
const MAX_POSTING_MS = 15_000;

export class OpenTurns {
  readonly #report: (said: Said) => void;
  /** Oldest first. */
  readonly #open = new Map<string, Open>();
  /** Turns whose run has ended, until its replies are in the room. */
  readonly #posting = new Set<Open>();
  /** The run under way in each session, whether or not it has a turn. */
  readonly #running = new Map<string, string>();

  constructor(report: (said: Said) => void) {
    this.#report = report;
  }

  add(turn: RoomTurn): void {
    clearTimeout(this.#open.get(turn.id)?.idle);
    this.#open.set(turn.id, {
      ...turn,
      dispatching: new Set([turn.receivedIn, turn.answeredIn]),
      dispatched: Promise.withResolvers(),
      sent: [],
      presumed: PASS,
    });
    const [oldest] = this.#open.values();
    if (oldest && this.#open.size > MAX_OPEN) this.#abandon(oldest, { outcome: "error", text: "" });
    this.#watchIdle(turn.answeredIn);
  }

  /** Ties a run to the turns that its prompt is for, and gives the latest. A retry gets the same one. */
  claim(run: Run, prompt: string): RoomTurn | undefined {
    if (this.#ownedBy(run.id).length === 0) {
      const waiting = this.#waitingFor(run);
      const quoted = quotedIn(prompt, waiting);
      // A prompt need not quote its message: it may be a transcript, or have lost a prefix.
      for (const turn of quoted.length > 0 ? quoted : waiting.slice(0, 1)) this.#assign(turn, run);
    }
    return this.#ownedBy(run.id).at(-1);
  }

  runStarted({ id, session }: Run): void {
    remember(this.#running, session, id, MAX_OPEN);
    this.#watchIdle(session);
  }

  /** Finds the turns that were steered into a run. `inputs` is only called if there can be any. */
  runRead(run: Run, inputs: () => Input[]): void {
    const waiting = this.#waitingFor(run);
    if (waiting.length === 0) return;
    for (const { message, after } of inputs()) {
      const turn = waiting.find((candidate) => !candidate.run && candidate.message === message);
      if (!turn) continue;
      for (const earlier of this.#ownedBy(run.id))
        earlier.answer ??= after && earlier.isSilence?.(after) ? "" : after;
      this.#assign(turn, run);
    }
  }

  runSent(run: string, text: string): void {
    for (const turn of this.#ownedBy(run)) turn.sent.push(text);
  }

  /** The run's last end, after every retry. `sentToRoom` says whether a tool posted in the room itself. */
  runEnded(run: Run, ending: Ending, sentToRoom = false): void {
    if (this.#running.get(run.session) === run.id) this.#running.delete(run.session);
    const turns = this.#ownedBy(run.id);
    const sent = turns[0]?.sent.join("\n") || (sentToRoom ? UNKNOWN_WORDS : "");
    const endingOf = ({ answer, privateFinal }: Open): Ending => {
      if (sent && ending.outcome !== "stopped") return { outcome: "ok", text: sent };
      if (privateFinal) return { ...ending, text: "" };
      return answer === undefined || ending.outcome === "stopped" ? ending : { outcome: "ok", text: answer };
    };
    // Not every harness shows what was steered into a run.
    for (const turn of this.#waitingFor(run)) turn.presumed = endingOf(turn);
    void this.#reportOncePosted(turns, endingOf);
    this.#watchIdle(run.session);
  }

  /** `failure` is set when the host gave the message up. */
  dispatchEnded(session: string, message: string | undefined, failure?: SaidOutcome): void {
    const turn = [...this.#posting, ...this.#open.values()].find(
      (candidate) => candidate.message === message && candidate.dispatching.has(session),
    );
    if (!turn) return;
    turn.dispatching.delete(session);
    if (session === turn.receivedIn) turn.dispatched.resolve();
    // A switched message that could not be started is tried again, and then handed back.
    const mayGoOn = failure === "error" && session !== turn.receivedIn && !turn.run;
    if (mayGoOn) turn.presumed = { outcome: failure, text: "" };
    else if (failure && this.#open.get(turn.id) === turn) this.#abandon(turn, { outcome: failure, text: "" });
    this.#watchIdle(session);
  }

  /** The session that received the message answers it after all. */
  handBack(id: string): void {
    const turn = this.#open.get(id);
    if (!turn) return;
    turn.dispatching.delete(turn.answeredIn);
    turn.answeredIn = turn.receivedIn;
  }

  #ownedBy(run: string): Open[] {
    return [...this.#open.values()].filter((turn) => turn.run === run);
  }

  /** Two accounts share a session when one agent answers for both. */
  #waitingFor({ session, account }: Run): Open[] {
    return [...this.#open.values()].filter(
      ({ run, answeredIn, origin }) =>
        !run && answeredIn === session && (!account || !origin.account || origin.account === account),
    );
  }

  #assign(turn: Open, run: Run): void {
    turn.run = run.id;
    clearTimeout(turn.idle);
  }

  /** A turn with no run ends once its sessions have been idle for long enough. */
  #watchIdle(session: string): void {
    for (const turn of this.#open.values()) {
      const sessions = [turn.receivedIn, turn.answeredIn];
      if (turn.run || !sessions.includes(session)) continue;
      clearTimeout(turn.idle);
      if (sessions.some((each) => this.#running.has(each))) continue;
      const patience = turn.dispatching.size > 0 ? PREPARING_MS : QUEUED_MS;
      turn.idle = setTimeout(() => this.#abandon(turn, turn.presumed), patience).unref();
    }
  }

  #abandon(turn: Open, ending: Ending): void {
    clearTimeout(turn.idle);
    this.#open.delete(turn.id);
    this.#report({ type: "said", origin: turn.origin, ids: [turn.id], ...ending });
  }

  /** A run ends before its reply is posted, and the next bot must not overtake that. */
  async #reportOncePosted(turns: Open[], endingOf: (turn: Open) => Ending): Promise<void> {
    for (const turn of turns) {
      this.#open.delete(turn.id);
      this.#posting.add(turn);
    }
    await within(MAX_POSTING_MS, Promise.allSettled(turns.map(posting)));
    for (const turn of turns) this.#posting.delete(turn);

    // One answer to several messages is one report, or the room would seem to have heard it twice.
    for (const alike of Map.groupBy(turns, (turn) => JSON.stringify(endingOf(turn))).values()) {
      const [first] = alike as [Open];
      this.#report({
        type: "said",
        origin: first.origin,
        ids: alike.map(({ id }) => id),
        ...endingOf(first),
      });
    }
  }
}

function posting({ posted, dispatching, receivedIn, dispatched }: Open): Promise<unknown> {
  return posted && dispatching.has(receivedIn) ? dispatched.promise.then(posted) : within(BLIND_POSTING_MS);
}

/** Resolves after `ms`, or as soon as `work` does. */
function within(ms: number, work?: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms).unref();
    void work?.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/** The turns whose text stands on lines of its own in the prompt. Each occurrence counts for one turn. */
function quotedIn(prompt: string, turns: Open[]): Open[] {
  let rest = `\n${prompt}\n`;
  return turns.filter(({ text }) => {
    const before = rest;
    if (text) rest = rest.replace(`\n${text}\n`, "\n");
    return rest !== before;
  });
}
