// What a request used. An endpoint that reports nothing must not make a budget count nothing.

const CHARS_PER_TOKEN = 4;

/** `characters` is all that was sent and received. */
export function tokensUsed(counts: (number | undefined)[], characters: number): number {
  const reported = counts.reduce<number>((sum, count = 0) => sum + count, 0);
  return reported || Math.ceil(characters / CHARS_PER_TOKEN);
}
