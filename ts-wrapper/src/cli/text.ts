// Text as a terminal shows it. Much of it was written by models, and must not drive the terminal.

// eslint-disable-next-line no-control-regex -- the escape is what it looks for
const COLOURS = /\x1b\[[\d;:]*m/g;
/** Control characters but for tabs and line feeds, and the marks that reorder a line. */
const UNSAFE = /[[\p{Cc}\u2028-\u202e\u2066-\u2069]--[\t\n]]/gv;

/** The text without its colours, and with a mark in place of anything else that a terminal would obey. */
export function harmless(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(COLOURS, "").replace(UNSAFE, "\ufffd");
}

/** JSON that loses nothing, and is as harmless. */
export function harmlessJson(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, 2).replace(UNSAFE, escape);
}

export function oneLine(text: string): string {
  return harmless(text).replace(/\s+/g, " ").trim();
}

/** For comparing names, in which case does not count. */
export function folded(name: string): string {
  return name.trim().normalize("NFKC").toUpperCase().toLowerCase();
}

/** Marks each line as someone else's, so that none can pass for Troupe's own. */
export function quoted(text: string): string {
  return harmless(text).trim().replace(/^/gm, "  > ");
}
