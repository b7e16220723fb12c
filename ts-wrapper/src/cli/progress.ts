// What has happened in a run, a line for each thing.
import type { Activity, RunView, TurnRecord, WakeReason } from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";
import { isAboutTask, TaskLines } from "./task-lines.ts";
import { oneLine } from "./text.ts";
import { timeOfDay, used } from "./wording.ts";

interface Line {
  at: number;
  text: string;
}

const PAGE = 500;
/** The command says these in its own words, or they are about a chat. */
const UNTOLD =
  /^(run_|requester_|approval_requested|budget_paused|restarts_paused|person_paused|config_awaited|provider_unavailable)/;
/** The turns that move no task when they start, and so are not in the log. */
const DOINGS: Partial<Record<WakeReason, string>> = {
  plan: "is planning",
  decide: "is deciding how to go on",
  wrap_up: "is summing up",
  review: "is reviewing",
  nudge: "is reminded to report",
  message: "is reading a message",
  question: "is answering a teammate",
  wait_over: "goes on after its wait",
};

export class Progress {
  readonly #folder: StateFolder;
  readonly #taskLines = new TaskLines();
  #lastEntry = 0;
  #lastTurn = 0;

  constructor(folder: StateFolder) {
    this.#folder = folder;
  }

  /** The lines that it has not yet given, at least as far as `run` shows. */
  news(run: RunView): string[] {
    const hasNewTurns = used(run, "turns") > this.#lastTurn;
    const turns = hasNewTurns ? this.#folder.view({ of: "turns", run: run.id }).turns : [];
    const entries = this.#newEntries(run.id);
    this.#taskLines.prepare(this.#folder, run.id, entries);
    const lines = [
      ...entries.filter(({ kind }) => !UNTOLD.test(kind)).flatMap((entry) => this.#entryLines(entry)),
      ...turns.filter(({ number }) => number > this.#lastTurn).flatMap(turnLines),
    ];
    this.#lastEntry = entries.at(-1)?.id ?? this.#lastEntry;
    this.#lastTurn = turns.at(-1)?.number ?? this.#lastTurn;
    return lines.sort((a, b) => a.at - b.at).map(({ at, text }) => `${timeOfDay(at)}  ${oneLine(text)}`);
  }

  #entryLines(entry: Activity): Line[] {
    const text = isAboutTask(entry) ? this.#taskLines.tell(entry) : otherNews(entry);
    return text === null ? [] : [{ at: entry.timestamp, text }];
  }

  #newEntries(run: string): Activity[] {
    const all: Activity[] = [];
    for (;;) {
      const after = all.at(-1)?.id ?? this.#lastEntry;
      const { entries } = this.#folder.view({ of: "activity", run, after, limit: PAGE });
      all.push(...entries);
      if (entries.length < PAGE) return all;
    }
  }
}

function otherNews({ kind, agent, description, target_id }: Activity): string {
  if (kind === "message_sent") return `${agent} to ${target_id}: ${description}`;
  return agent.startsWith("__") ? description : `${agent}: ${description}`;
}

function turnLines({ started_at: at, member, reason, task }: TurnRecord): Line[] {
  const doing = DOINGS[reason];
  return doing ? [{ at, text: task ? `${task} ${member} ${doing}` : `${member} ${doing}` }] : [];
}
