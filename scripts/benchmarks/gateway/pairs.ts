// Compares sides that are timed in turns, so that a machine which speeds up or slows down favours none.
import { median, percentile, type Figure } from "../figure.ts";

/** Each side's samples. Every other round takes the sides in reverse order. */
export async function interleave<Name extends string, Sample>(
  rounds: number,
  sides: Record<Name, () => Promise<Sample>>,
): Promise<Record<Name, Sample[]>> {
  const names = Object.keys(sides) as Name[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as Sample[]])) as Record<Name, Sample[]>;
  for (let round = 0; round < rounds; round++) {
    for (const name of round % 2 ? names.toReversed() : names) samples[name].push(await sides[name]());
  }
  return samples;
}

/** The median of the rounds' own ratios, from times in milliseconds. */
export function ratioOf(ours: number[], theirs: number[]): Pick<Figure, "value" | "unit" | "detail"> {
  const ratios = ours.map((time, round) => time / (theirs[round] ?? NaN));
  const [low, high] = [0.25, 0.75].map((share) => percentile(ratios, share).toFixed(2));
  return {
    value: median(ratios),
    unit: "×",
    detail:
      `${shown(median(ours))} against ${shown(median(theirs))}; ` +
      `the middle half of ${ratios.length} pairs lies from ${low}× to ${high}×`,
  };
}

function shown(ms: number): string {
  return ms < 1000 ? `${ms.toPrecision(3)} ms` : `${(ms / 1000).toFixed(2)} s`;
}
