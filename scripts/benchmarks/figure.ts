/** One measured result, beside its target. */
export interface Figure {
  measure: string;
  value: number;
  /** Follows the value: "×", " ms" and so on. */
  unit: string;
  target: { atMost: number } | { atLeast: number };
  /** The absolute numbers behind a ratio. */
  detail: string;
}

/** The value below which this share of the samples lie. */
export function percentile(samples: readonly number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const value = sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
  if (value === undefined) throw new Error("Nothing was measured.");
  return value;
}

export function median(samples: readonly number[]): number {
  return percentile(samples, 0.5);
}
