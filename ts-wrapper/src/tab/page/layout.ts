// Places a run's tasks on a grid of a given width, so that the graph only ever grows downward. A task is
// never above one that it needs. A wide fan-out wraps into several rows, and a long chain winds from side
// to side.
import { sum } from "./format.ts";

export interface Needy {
  id: string;
  depends_on: string[];
}

export interface Cell<Task extends Needy = Needy> {
  task: Task;
  needs: Cell<Task>[];
  neededBy: Cell<Task>[];
  row: number;
  /** A whole number in any row that an edge passes, so that the gaps between columns stay clear. */
  column: number;
  /** The row of the first cell that lies under it. */
  floor: number;
}

export interface Layout<Task extends Needy = Needy> {
  rows: Cell<Task>[][];
  cells: Map<string, Cell<Task>>;
}

/** A shorter chain reads better straight down, beside whatever runs in parallel with it. */
const SHORTEST_WOUND = 6;

export function layOut<Task extends Needy>(tasks: Task[], columns: number): Layout<Task> {
  const cells = linked(tasks);
  const rows: Cell<Task>[][] = [];
  const wound = new Set<number>();
  const isFull = (row: number): boolean => wound.has(row) || rows[row]?.length === columns;
  for (const cell of depthFirst([...cells.values()])) {
    if (cell.row >= 0) continue;
    const chain = continuesChain(cell) ? [cell] : chainFrom(cell);
    if (chain.length >= SHORTEST_WOUND) {
      wind(chain, rows, columns).forEach((row) => wound.add(row));
      continue;
    }
    cell.row = cell.needs.reduce((lowest, need) => Math.max(lowest, need.row + 1), 0);
    while (isFull(cell.row)) cell.row++;
    (rows[cell.row] ??= []).push(cell);
  }
  const passed = passedRows(rows);
  rows.forEach((row, index) => wound.has(index) || align(row, columns, passed[index] ? 1 : 0.5));
  findFloors(rows);
  return { rows, cells };
}

function linked<Task extends Needy>(tasks: Task[]): Map<string, Cell<Task>> {
  const blank = (task: Task): Cell<Task> => ({ task, needs: [], neededBy: [], row: -1, column: 0, floor: 0 });
  const cells = new Map(tasks.map((task) => [task.id, blank(task)]));
  for (const cell of cells.values()) {
    cell.needs = [...new Set(cell.task.depends_on)].flatMap((id) => cells.get(id) ?? []);
    for (const need of cell.needs) need.neededBy.push(cell);
  }
  return cells;
}

/** Each after all that it needs, and as soon after as can be, which keeps a line of work together. */
function* depthFirst<Task extends Needy>(cells: Cell<Task>[]): Generator<Cell<Task>> {
  const unmet = new Map(cells.map((cell) => [cell, cell.needs.length]));
  const ready = cells.filter(({ needs }) => needs.length === 0).reverse();
  for (let cell; (cell = ready.pop());) {
    yield cell;
    for (const next of cell.neededBy.toReversed()) {
      unmet.set(next, (unmet.get(next) ?? 0) - 1);
      if (unmet.get(next) === 0) ready.push(next);
    }
  }
}

function continuesChain({ needs }: Cell): boolean {
  return needs.length === 1 && needs[0]?.neededBy.length === 1;
}

function chainFrom<Task extends Needy>(first: Cell<Task>): Cell<Task>[] {
  const chain = [first];
  for (let [next] = first.neededBy; next && continuesChain(next); [next] = next.neededBy) chain.push(next);
  return chain;
}

/** Adds rows for a chain, and gives the row of each of its cells. */
function wind<Task extends Needy>(chain: Cell<Task>[], rows: Cell<Task>[][], columns: number): number[] {
  const top = rows.length;
  return chain.map((cell, index) => {
    const [turn, step] = [Math.floor(index / columns), index % columns];
    [cell.row, cell.column] = [top + turn, turn % 2 === 0 ? step : columns - 1 - step];
    (rows[cell.row] ??= []).push(cell);
    return cell.row;
  });
}

/** For each row, whether an edge goes past it. */
function passedRows(rows: Cell[][]): boolean[] {
  let reach = 0;
  return rows.map((row, index) => {
    const isPassed = reach > index;
    for (const cell of row) for (const next of cell.neededBy) reach = Math.max(reach, next.row);
    return isPassed;
  });
}

/** Puts each cell of a row as nearly under what it needs as the others allow. */
function align(row: Cell[], columns: number, step: number): void {
  const pull = ({ needs }: Cell): number =>
    needs.length === 0 ? (columns - 1) / 2 : mean(needs.map(({ column }) => column));
  const pulls = new Map(row.map((cell) => [cell, pull(cell)]));
  row.sort((one, other) => pulls.get(one)! - pulls.get(other)!);
  // A cell's shift is its column less its place in the row. Neighbours that would overlap share one.
  const groups: number[][] = [];
  row.forEach((cell, place) => {
    let group = [pulls.get(cell)! - place];
    while (groups.length > 0 && mean(groups.at(-1)!) > mean(group)) group = [...groups.pop()!, ...group];
    groups.push(group);
  });
  const shifts = groups.flatMap((group) => group.map(() => Math.round(mean(group) / step) * step));
  row.forEach(
    (cell, place) => (cell.column = place + Math.max(0, Math.min(columns - row.length, shifts[place]!))),
  );
}

function findFloors(rows: Cell[][]): void {
  const floors: number[] = [];
  const columnsOf = ({ column }: Cell): number[] => [Math.floor(column), Math.ceil(column)];
  for (const row of rows.toReversed()) {
    for (const cell of row) cell.floor = Math.min(...columnsOf(cell).map((at) => floors[at] ?? Infinity));
    for (const cell of row) for (const at of columnsOf(cell)) floors[at] = cell.row;
  }
}

function mean(values: number[]): number {
  return sum(values) / values.length;
}
