// Amounts that the engine gives as bare numbers, written as it writes its own.

const DOLLARS = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  useGrouping: false,
  maximumFractionDigits: 2,
  maximumSignificantDigits: 2,
  roundingPriority: "morePrecision",
});

/** Cents, or for less than ten of those, two digits that are not zero. */
export function dollars(usd: number): string {
  const [whole, fraction = ""] = DOLLARS.format(usd).split(".");
  return `${whole}.${fraction.padEnd(2, "0")}`;
}

/** Rounded down, as in the engine's warnings. The engine counts in billionths, which makes that exact. */
export function percentOf(usd: number, budget: number): number {
  return Math.floor((100 * Math.round(usd * 1e9)) / Math.max(1, Math.round(budget * 1e9)));
}
