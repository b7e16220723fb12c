// Cuts a long text into posts: between paragraphs, or else between lines. Code blocks and tables are reopened.

/** Whether a text is short enough for one post. */
export type Fits = (text: string) => boolean;

/** A code block or a table, which a cut must close and open again. */
interface Frame {
  opening: string[];
  closing?: string;
  /** A reopened block is no longer inside the list that indented it. */
  indent: string;
}

interface Row {
  text: string;
  /** What a cut before this row would go through. */
  frame?: Frame;
  /** How good a place that is. A cut next to a fence, or inside a table's head, would leave an empty frame. */
  cut: "paragraph" | "line" | "never";
}

const FENCE = /^([ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)*)((?:> ?)*)(`{3,}(?=[^`]*$)|~{3,})\s*(\S{0,24})/;
const TABLE_RULE = /^\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?\s*$/;
/** No platform takes a longer post, and measuring is not free. */
const LONGEST = 40_000;

export function split(text: string, fits: Fits): string[] {
  if (fits(text)) return [text];
  const rows = rowsOf(text);
  const parts: string[] = [];
  for (let start = 0; start < rows.length;) {
    const row = rows[start] as Row;
    if (!row.frame && !row.text.trim()) {
      start += 1;
      continue;
    }
    const end = endOfPart(rows, start, fits);
    if (end > start) parts.push(joined(rows, start, end));
    else if (!breakRow(rows, start, fits)) return [...parts, joined(rows, start, rows.length)];
    start = Math.max(start, end);
  }
  return parts.filter((part) => part.trim());
}

/** For an edit, which has only one post: as much of the start as fits, and the last paragraph. */
export function shortened(text: string, fits: Fits): string {
  if (fits(text)) return text;
  const at = text.lastIndexOf("\n\n");
  const ending = at > 0 && fits(text.slice(at).repeat(2)) ? text.slice(at) : "";
  const finished = (start = ""): string => `${start}\n…${ending}`;
  const start = text.slice(0, text.length - ending.length);
  return finished(split(start, (part) => fits(finished(part)))[0]);
}

function rowsOf(text: string): Row[] {
  const lines = text.split("\n");
  const rows: Row[] = [];
  while (rows.length < lines.length) {
    const at = rows.length;
    const line = lines[at] ?? "";
    const block = codeAt(lines, at) ?? tableAt(lines, at);
    const before = rows.at(-1);
    const isApart = !line.trim() || !before?.text.trim() || before.frame !== undefined;
    rows.push(...(block ?? [{ text: line, cut: isApart ? "paragraph" : "line" } as const]));
  }
  return rows;
}

function codeAt(lines: string[], at: number): Row[] | undefined {
  const [, lead = "", quote = "", fence, language = ""] = FENCE.exec(lines[at] ?? "") ?? [];
  if (!fence) return undefined;
  // A block may open on the line of its list's marker.
  const indent = lead.replace(/\S/g, " ");
  const closer = new RegExp(`^[ \\t]{0,${indent.length + 3}}${quote && "[> ]*"}${fence}+\\s*$`);
  const last = lines.findIndex((line, index) => index > at && closer.test(line));
  const frame = { opening: [quote + fence + language], closing: quote + fence, indent };
  const block = lines.slice(at, last < 0 ? undefined : last + 1);
  return framed(block, frame, (index) => index === 1 || at + index === last);
}

function tableAt(lines: string[], at: number): Row[] | undefined {
  const [head = "", rule = ""] = lines.slice(at, at + 2);
  if (!head.includes("|") || !rule.includes("|") || !TABLE_RULE.test(rule)) return undefined;
  const end = lines.findIndex((line, index) => index > at && (!line.includes("|") || FENCE.test(line)));
  const frame = { opening: [head, rule], indent: "" };
  return framed(lines.slice(at, end < 0 ? undefined : end), frame, (index) => index <= 2);
}

function framed(lines: string[], frame: Frame, isBound: (index: number) => boolean): Row[] {
  return lines.map((text, index) =>
    index === 0 ? { text, cut: "paragraph" } : { text, frame, cut: isBound(index) ? "never" : "line" },
  );
}

function joined(rows: Row[], start: number, end: number): string {
  const reopened = rows[start]?.frame;
  const lines = rows
    .slice(start, end)
    .map(({ text, frame }) =>
      frame && frame === reopened && text.startsWith(frame.indent) ? text.slice(frame.indent.length) : text,
    );
  const cut = rows[end]?.frame;
  const closing = cut?.closing ? [(cut === reopened ? "" : cut.indent) + cut.closing] : [];
  return [...(reopened?.opening ?? []), ...lines, ...closing].join("\n").trimEnd();
}

/** `start` if not even one line fits. */
function endOfPart(rows: Row[], start: number, fits: Fits): number {
  const ends: number[] = [];
  for (let end = start + 1, length = 0; end <= rows.length && length < LONGEST; end++) {
    length += (rows[end - 1]?.text.length ?? 0) + 1;
    if (rows[end]?.cut !== "never") ends.push(end);
  }
  const furthest = lastThat(ends, (end) => fits(joined(rows, start, end))) ?? start;
  const isBreak = (end: number): boolean => (rows[end]?.cut ?? "paragraph") === "paragraph";
  const lastBreak = ends.findLast((end) => end <= furthest && isBreak(end));
  if (lastBreak === undefined || lastBreak === furthest) return furthest;
  // What has to be cut anyway may as well begin in this post.
  const nextBreak = ends.find((end) => end > furthest && isBreak(end));
  return nextBreak && fits(joined(rows, lastBreak, nextBreak)) ? lastBreak : furthest;
}

/** Makes room for a cut in the rows at `start`, which are too long for a post. False if nothing can. */
function breakRow(rows: Row[], start: number, fits: Fits): boolean {
  let end = start + 1;
  while (rows[end]?.cut === "never") end++;
  const group = rows.slice(start, end);
  const longest = group.reduce((most, row) => (row.text.length > most.text.length ? row : most));
  const { text, frame } = longest;
  const at = rows.indexOf(longest, start);
  const halves = (cut: number): Row[] => [
    { ...longest, text: text.slice(0, cut) },
    { text: frame ? text.slice(cut) : text.slice(cut).trimStart(), frame, cut: "line" },
  ];
  const fitsUpTo = (cut: number): boolean => {
    const trial = [...rows.slice(start, at), ...halves(cut)];
    return fits(joined(trial, 0, trial.length - 1));
  };
  // Half a table's row is no row.
  const isTable = group.some((row) => row.frame && !row.frame.closing);
  const furthest = isTable ? undefined : lastThat(characterEnds(text), fitsUpTo);
  if (furthest === undefined) return unframe(rows, group);
  const space = text.lastIndexOf(" ", furthest);
  rows.splice(at, 1, ...halves(space > furthest / 2 && fitsUpTo(space) ? space : furthest));
  return true;
}

/** Gives up on a frame that leaves no room for what is in it. */
function unframe(rows: Row[], group: Row[]): boolean {
  const frame = group.find((row) => row.frame)?.frame;
  for (const [index, row] of rows.entries())
    if (frame && row.frame === frame) rows[index] = { text: row.text, cut: "line" };
  return frame !== undefined;
}

/** Where a line can be cut without tearing an emoji or an accent off. */
function characterEnds(line: string): number[] {
  const start = line.slice(0, LONGEST);
  const ends = Array.from(new Intl.Segmenter().segment(start), ({ index }) => index).slice(1);
  // One letter can carry more accents than a post has room for.
  const points = Array.from(start.slice(0, ends[0]).matchAll(/./gsu), ({ index }) => index).slice(1);
  return [...points, ...ends];
}

/** By bisection, so it takes `holds` to be false from some item on. What it gives does hold. */
function lastThat<Item>(items: Item[], holds: (item: Item) => boolean): Item | undefined {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}
