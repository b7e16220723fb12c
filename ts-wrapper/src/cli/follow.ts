// Follows a run to its end. It reads the state folder, so a gateway that restarts breaks nothing.
import { watch } from "node:fs";
import type { Need, RunView } from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";
import { messageOf } from "../base/util.ts";
import { askFor, describeDelay, describeNeed, isQuestion, type Question, remedy } from "./needs.ts";
import { Progress } from "./progress.ts";
import { remark } from "./terminal.ts";

/** Sends `/team`'s words to the gateway, and gives its reply. Throws a refusal. */
export type Steer = (words: string) => Promise<string>;

interface Until {
  isAwaited: (run: RunView) => boolean;
  /** How long after its end to wait for its last turn to end too. */
  drainMs?: number;
  /** Said first, once Ctrl-C is safe to press. */
  greeting?: string | false;
}

/** The exit codes of a command that stopped following. */
export const LOST_SIGHT = 4;
export const INTERRUPTED = 130;

/** The start of a turn and the end of a gateway change no file that can be watched. */
const LOOK_ANYWAY_MS = 2_000;
/** A read can fail while the gateway opens or closes the database. */
const FAILED_LOOKS = 3;

const keyOf = (need: Need): string => JSON.stringify(need);

export class Follower {
  readonly #folder: StateFolder;
  readonly #steer: Steer;
  readonly #progress: Progress | null;
  /** The needs that the person has been shown. */
  readonly #shown = new Set<string>();
  /** The questions that the person chose to leave open. */
  readonly #declined = new Set<string>();
  #delay?: { kind: RunView["delay_kind"]; done?: number };
  #question?: { key: string; withdrawal: AbortController; done: Promise<void> };
  #hasGateway = true;
  #hasLeft = false;
  #wake = (): void => {};

  constructor(folder: StateFolder, steer: Steer, { showsProgress = true } = {}) {
    this.#folder = folder;
    this.#steer = steer;
    this.#progress = showsProgress ? new Progress(folder) : null;
  }

  /** Stops following. The run goes on. */
  #leave(): void {
    this.#hasLeft = true;
    this.#wake();
  }

  /** Gives the run once it is no longer awaited. Null if the person left before that. */
  async follow(id: string, { isAwaited, drainMs = 0, greeting }: Until): Promise<RunView | null> {
    // The host's launcher kills a command a second or two after Ctrl-C, too soon to be sure of stopping a run.
    const leave = (): void => this.#leave();
    process.on("SIGINT", leave);
    if (greeting) remark(greeting);
    const stopWatching = this.#watchFolder();
    let over: RunView | null = null;
    try {
      for (let failures = 0; !this.#hasLeft;) {
        const change = new Promise<void>((resolve) => (this.#wake = resolve));
        try {
          const run = await this.#look(id, isAwaited);
          const isDraining =
            run.running > 0 && this.#hasGateway && Date.now() - (run.ended_at ?? 0) < drainMs;
          over = isAwaited(run) ? null : run;
          if (over && !isDraining) return over;
          failures = 0;
        } catch (error) {
          if (++failures >= FAILED_LOOKS) throw error;
        }
        await change;
      }
      return over;
    } finally {
      stopWatching();
      await this.#withdraw();
      process.off("SIGINT", leave);
    }
  }

  #watchFolder(): () => void {
    const timer = setInterval(() => this.#wake(), LOOK_ANYWAY_MS);
    const stop = new AbortController();
    try {
      // The broadcast is written once a change is stored. The database's own files change before that.
      watch(this.#folder.path, { signal: stop.signal }, (_, name) => {
        if (name === "broadcast.jsonl") this.#wake();
      }).on("error", () => stop.abort());
    } catch {
      // The timer is enough where files cannot be watched.
    }
    return () => {
      clearInterval(timer);
      stop.abort();
    };
  }

  async #look(id: string, isAwaited: Until["isAwaited"]): Promise<RunView> {
    const run = this.#folder.view({ of: "run", run: id });
    // Nothing is printed over an open question. It goes if it is answered elsewhere.
    if (run.needs.some((need) => keyOf(need) === this.#question?.key)) return run;
    await this.#withdraw();
    remark(...(this.#progress?.news(run) ?? []));
    this.#noteGateway(run, isAwaited(run));
    this.#noteDelay(run);
    this.#raiseNeeds(run);
    return run;
  }

  #noteGateway(run: RunView, isAwaited: boolean): void {
    const had = this.#hasGateway;
    this.#hasGateway = this.#folder.owner() !== null;
    if (had === this.#hasGateway || !isAwaited) return;
    remark(had ? `No gateway is running. ${run.id} goes on when one starts.` : "The gateway is back.");
  }

  /** A delay lifts for each try of the provider. It is news again only if work has got done meanwhile. */
  #noteDelay(run: RunView): void {
    const [text, done] = [describeDelay(run), run.tasks.COMPLETED];
    if (text === null) {
      if (done !== this.#delay?.done) this.#delay = undefined;
      return;
    }
    if (run.delay_kind !== this.#delay?.kind) remark(text);
    this.#delay = { kind: run.delay_kind, done };
  }

  #raiseNeeds(run: RunView): void {
    const canAsk = process.stdin.isTTY && process.stderr.isTTY && !this.#hasLeft;
    const asked = canAsk
      ? run.needs.filter(isQuestion).find((need) => !this.#declined.has(keyOf(need)))
      : undefined;
    for (const need of run.needs) {
      // A terminal is shown each question when its turn comes.
      if (this.#shown.has(keyOf(need)) || (canAsk && isQuestion(need) && need !== asked)) continue;
      remark(
        describeNeed(this.#folder, run, need, { withDiff: true }),
        ...(need === asked ? [] : remedy(run, need)),
      );
      this.#shown.add(keyOf(need));
    }
    if (!asked || !this.#hasGateway) return;
    const withdrawal = new AbortController();
    this.#question = { key: keyOf(asked), withdrawal, done: this.#ask(run.id, asked, withdrawal.signal) };
  }

  async #ask(run: string, need: Question, withdrawal: AbortSignal): Promise<void> {
    const words = await askFor(run, need, withdrawal).catch(() => undefined);
    if (words) remark(await this.#steer(words).catch(messageOf));
    else if (words === null) this.#declined.add(keyOf(need));
    else if (!withdrawal.aborted) this.#leave();
    this.#question = undefined;
    this.#wake();
  }

  async #withdraw(): Promise<void> {
    this.#question?.withdrawal.abort();
    await this.#question?.done;
  }
}
