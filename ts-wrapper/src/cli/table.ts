// Tables for people.
import widthOf from "string-width";
import { oneLine } from "./text.ts";

/** A heading, and how to get its cell from a row. */
export type Columns<Row> = Record<string, (row: Row) => string | number | null>;

const GAP = "  ";
const WIDEST_CELL = 40;
const NARROWEST_LAST = 20;

/** The last column is for prose. On a terminal it is cut to fit. */
export function table<Row>(rows: Row[], columns: Columns<Row>, room = terminalWidth()): string {
  const cellsOf = (row: Row): string[] =>
    Object.values(columns).map((cell) => oneLine(String(cell(row) ?? "")) || "-");
  const lines = [Object.keys(columns), ...rows.map(cellsOf)];
  const widths = Object.keys(columns)
    .slice(0, -1)
    .map((_, at) => lines.reduce((most, cells) => Math.max(most, widthOf(cells[at] ?? "")), 0))
    .map((width) => Math.min(width, WIDEST_CELL));
  const left = Math.max(NARROWEST_LAST, room - widths.reduce((sum, width) => sum + width + GAP.length, 0));
  const fit = (cell: string, at: number): string => pad(clip(cell, widths[at] ?? left), widths[at] ?? 0);
  return lines.map((cells) => cells.map(fit).join(GAP)).join("\n");
}

/** Cuts a harmless line to some columns, between characters. */
export function clip(line: string, columns: number): string {
  if (widthOf(line) <= columns) return line;
  let used = 0;
  const characters = Array.from(new Intl.Segmenter().segment(line), ({ segment }) => segment);
  return `${characters.filter((character) => (used += widthOf(character)) < columns).join("")}…`;
}

function pad(cell: string, width: number): string {
  return cell + " ".repeat(Math.max(0, width - widthOf(cell)));
}

function terminalWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Infinity;
}
