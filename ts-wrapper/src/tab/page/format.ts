// Numbers and times, for people.
import { dollars } from "../../base/money.ts";
import type { TurnRecord } from "../../native/generated.ts";

const WHOLE = new Intl.NumberFormat();
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DATE = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
  hourCycle: "h23",
});

export const number = (value: number): string => WHOLE.format(value);
export const clock = (time: number): string => CLOCK.format(time);
export const date = (time: number): string => DATE.format(time);

export function count(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Such as "81,000 tokens (60,000 cached)". */
export function tokenCount(tokens: number, cached: number): string {
  return count(tokens, "token") + (cached > 0 ? ` (${number(cached)} cached)` : "");
}

/** In the words of a view's cost, which a turn does not have. Null if none of them has ended. */
export function priceOf(turns: TurnRecord[]): string | null {
  const ended = turns.filter(({ end }) => end !== null);
  if (ended.length === 0) return null;
  const known = ended.flatMap(({ usd }) => usd ?? []);
  const isWhole = known.length === ended.length && !ended.some(({ is_partial }) => is_partial);
  if (isWhole) return dollars(sum(known));
  return sum(known) > 0 ? `at least ${dollars(sum(known))}` : "unknown";
}

/** In its two largest units. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  const both = (large: string, small: number, unit: string): string =>
    small ? `${large} ${small} ${unit}` : large;
  if (minutes === 0) return `${seconds} s`;
  if (hours === 0) return both(`${minutes} min`, seconds % 60, "s");
  if (hours < 24) return both(`${hours} h`, minutes % 60, "min");
  return both(`${Math.floor(hours / 24)} d`, hours % 24, "h");
}

/** `wrap_up` as "wrap up". */
export function words(name: string): string {
  return name.replaceAll("_", " ");
}
