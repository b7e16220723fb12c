// How wide text is on a terminal.
import { eastAsianWidth } from "get-east-asian-width";

const EMOJI = /^(?:\p{RGI_Emoji}|\p{Emoji_Presentation})/v;
const SPACING = /[^\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/gu;

let segmenter: Intl.Segmenter | undefined;

/** How many columns a harmless line takes. */
export function widthOf(line: string): number {
  if (/^[ -~]*$/.test(line)) return line.length;
  return graphemes(line).reduce((sum, grapheme) => sum + graphemeWidth(grapheme), 0);
}

/** Cuts a harmless line to some columns. */
export function clip(line: string, columns: number): string {
  if (widthOf(line) <= columns) return line;
  let used = 0;
  const kept = graphemes(line).filter((grapheme) => (used += graphemeWidth(grapheme)) < columns);
  return `${kept.join("")}…`;
}

function graphemes(line: string): string[] {
  return Array.from((segmenter ??= new Intl.Segmenter()).segment(line), ({ segment }) => segment);
}

function graphemeWidth(grapheme: string): number {
  if (EMOJI.test(grapheme)) return 2;
  const spacing = grapheme.match(SPACING) ?? [];
  return spacing.reduce((sum, character) => sum + eastAsianWidth(character.codePointAt(0) ?? 0), 0);
}
