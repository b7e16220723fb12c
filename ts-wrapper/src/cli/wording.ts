// Numbers, times and commands, as the command line writes them.
import type { CostView, RunView } from "../native/generated.ts";

export const TROUPE = "openclaw troupe";

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** Such as `2026-01-31 14:05`, in local time. */
export function dateTime(ms: number): string {
  return localIso(ms).slice(0, 16).replace("T", " ");
}

/** Such as `14:05:09`, in local time. */
export function timeOfDay(ms: number): string {
  return localIso(ms).slice(11, 19);
}

function localIso(ms: number): string {
  return new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString();
}

/** How long a run took, or has taken so far. */
export function duration({ started_at, ended_at }: RunView): string {
  const seconds = Math.max(0, Math.round(((ended_at ?? Date.now()) - started_at) / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

/** Its completed tasks and all of them, such as `2/5`. */
export function tally({ tasks, missing = [] }: RunView): string {
  return `${(tasks.COMPLETED ?? 0) - missing.length}/${Object.values(tasks).reduce((sum, number) => sum + number, 0)}`;
}

export function used({ usage }: RunView, what: "turns" | "tokens"): number {
  return usage.reduce((sum, member) => sum + member[what], 0);
}

/** Null until a turn has ended. */
export function price({ turns, text }: CostView): string | null {
  return turns > 0 ? text : null;
}

/** Such as `$0.42 (6 turns, 81,000 tokens, 60,000 of them cached)`. */
export function bill({ text, turns, tokens, cached_tokens, usd, unpriced_turns }: CostView): string {
  const parts = [
    count(turns, "turn"),
    count(tokens, "token"),
    cached_tokens > 0 && `${cached_tokens.toLocaleString("en")} of them cached`,
    usd !== null && unpriced_turns > 0 && `no price for ${count(unpriced_turns, "turn")}`,
  ];
  return `${text} (${parts.filter(Boolean).join(", ")})`;
}

/** The engine names commands as they are written in a chat. */
export function inTerminalWords(text: string): string {
  return text
    .replace(/(?<=^|\s)\/team ship (r\d+) anyway\b/gm, `${TROUPE} ship $1 --anyway`)
    .replace(/(?<=^|\s)\/team (?=(diff|ship|show) [rt]\d+\b(?! \d)|show with)/gm, `${TROUPE} `)
    .replace(/(?<=^|\s)\/team (?=schedules (pause|resume|run) )/gm, `${TROUPE} `)
    .replace(/(?<=^|\s)\/team(?= |$)/gm, `${TROUPE} team`);
}

export function shellWord(text: string): string {
  return /^[\p{L}\p{N}_./-]+$/u.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
