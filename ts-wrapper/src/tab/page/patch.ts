// Reads git's patch into stretches of lines that look the same.

export type LineKind = "file" | "hunk" | "added" | "removed" | "same";

export interface Stretch {
  kind: LineKind;
  text: string;
}

const SIGNS: Record<string, LineKind> = { "+": "added", "-": "removed", "@": "hunk" };
/** They would show code in another order than the compiler reads it. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

export function stretchesOf(patch: string): Stretch[] {
  const stretches: Stretch[] = [];
  for (const line of patch.replace(REORDERING, "\ufffd").match(/[^\n]*\n|[^\n]+/g) ?? []) {
    const last = stretches.at(-1);
    // A file's heading has lines that begin with + and - too, and lasts until its first hunk.
    const isHeading = line.startsWith("diff ") || (last?.kind === "file" && !line.startsWith("@@"));
    const kind = isHeading ? "file" : (SIGNS[line.charAt(0)] ?? "same");
    if (last?.kind === kind) last.text += line;
    else stretches.push({ kind, text: line });
  }
  return stretches;
}
