// What a turn used, added up from its requests.
import type { Report } from "./ports.ts";

/** With no `usd`, the cost is unknown. */
export type Usage = Pick<Report<"turn_ended">, "tokens" | "cached_tokens" | "usd" | "is_partial">;

/** No request was made, or the provider refused it. */
export const NOTHING: Usage = { tokens: 0, usd: 0 };
/** Work that may have been paid for, and of which there is no record. */
export const UNRECORDED: Usage = { tokens: 0 };

export function total(parts: Usage[]): Usage {
  const sum = (key: "tokens" | "cached_tokens" | "usd"): number =>
    parts.reduce((all, part) => all + (part[key] ?? 0), 0);
  const [cached, usd] = [sum("cached_tokens"), sum("usd")];
  const counts = { tokens: sum("tokens"), ...(cached > 0 && { cached_tokens: cached }) };
  if (parts.every((part) => part.usd !== undefined && !part.is_partial)) return { ...counts, usd };
  return usd > 0 ? { ...counts, usd, is_partial: true } : counts;
}

/** The engine could not read a report with any other numbers, and would wait for the turn's deadline. */
export function readable({ tokens, cached_tokens = 0, usd, is_partial }: Usage): Usage {
  const whole = (count: number): number =>
    Number.isSafeInteger(Math.ceil(count)) && count > 0 ? Math.ceil(count) : 0;
  const isAmount = usd !== undefined && Number.isFinite(usd) && usd >= 0;
  return {
    tokens: whole(tokens),
    cached_tokens: Math.min(whole(cached_tokens), whole(tokens)) || undefined,
    usd: isAmount ? usd : undefined,
    is_partial: isAmount ? is_partial : undefined,
  };
}
