// Turns a layout's cells into pixels, and routes its edges between the boxes.
import type { Cell } from "./layout.ts";

export interface Grid {
  columns: number;
  left: number;
  /** Of a task's box. */
  width: number;
  height: number;
  gapX: number;
  gapY: number;
}

/** From one height to another. */
export type Band = readonly [top: number, bottom: number];

const ROOMY = { least: 176, most: 240, height: 68, gapX: 24, gapY: 32 };
const DENSE = { least: 128, most: 170, height: 42, gapX: 20, gapY: 22 };
const MARGIN = 20;
const ARROW = 4;

export function gridFor(room: number, dense: boolean): Grid {
  const { least, most, height, gapX, gapY } = dense ? DENSE : ROOMY;
  const usable = room - 2 * MARGIN + gapX;
  const columns = Math.max(1, Math.floor(usable / (least + gapX)));
  const width = Math.max(least, Math.min(most, Math.floor(usable / columns) - gapX));
  const left = Math.max(MARGIN, Math.round((room + gapX - columns * (width + gapX)) / 2));
  return { columns, left, width, height, gapX, gapY };
}

export function leftOf(grid: Grid, column: number): number {
  return grid.left + column * (grid.width + grid.gapX);
}

export function topOf(grid: Grid, row: number): number {
  return MARGIN + row * (grid.height + grid.gapY);
}

export function heightOf(grid: Grid, rows: number): number {
  return topOf(grid, rows) - grid.gapY + MARGIN;
}

/** An edge's strokes within `band`, as SVG paths. Edges that run together give equal strokes. */
export function strokes(grid: Grid, from: Cell, to: Cell, [top, bottom]: Band): string[] {
  const [start, end] = [topOf(grid, from.row) + grid.height, topOf(grid, to.row)];
  if (Math.max(start, end) < top || Math.min(start, end) > bottom) return [];
  if (from.row === to.row) return [sideways(grid, from, to)];
  const [startX, endX] = [middleOf(grid, from), middleOf(grid, to)];
  const arrow = `M${endX - ARROW} ${end - ARROW - 1}l${ARROW} ${ARROW}l${ARROW} ${-ARROW}`;
  if (to.row === from.row + 1) return [bend(startX, start, endX, end), arrow];

  const x = to.row <= from.floor ? startX : laneFor(grid, from, to);
  const [entry, exit] = [start + grid.gapY, end - grid.gapY];
  return [
    ...(entry >= top ? [bend(startX, start, x, entry)] : []),
    `M${x} ${Math.max(top, entry)}V${Math.min(bottom, exit)}`,
    ...(exit <= bottom ? [bend(x, exit, endX, end), arrow] : []),
  ];
}

/** In the gap beside whichever end has fewer edges, so that a fan looks like a comb. */
function laneFor(grid: Grid, from: Cell, to: Cell): number {
  const offset = Math.round(grid.gapX / 3);
  return from.neededBy.length >= to.needs.length
    ? leftOf(grid, Math.floor(to.column)) - offset
    : leftOf(grid, Math.floor(from.column)) + grid.width + offset;
}

function middleOf(grid: Grid, cell: Cell): number {
  return leftOf(grid, cell.column) + grid.width / 2;
}

/** Crosses the gap between two rows, and arrives straight down. */
function bend(startX: number, start: number, endX: number, end: number): string {
  const level = end - ARROW - 2;
  const middle = (start + level) / 2;
  return `M${startX} ${start}C${startX} ${middle + 3} ${endX} ${middle - 3} ${endX} ${level}V${end}`;
}

function sideways(grid: Grid, from: Cell, to: Cell): string {
  const way = Math.sign(to.column - from.column);
  const [x, y] = [middleOf(grid, from) + (way * grid.width) / 2, topOf(grid, from.row) + grid.height / 2];
  const back = -way * ARROW;
  return `M${x} ${y}h${way * (grid.gapX - 1)}m${back} ${-ARROW}l${-back} ${ARROW}l${back} ${ARROW}`;
}
