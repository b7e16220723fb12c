// Places a run's tasks on a grid of a given width, so that the graph only ever grows downward. A task is
// never above one that it needs. A wide fan-out wraps into several rows, and a long chain winds from side
// to side.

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
  rows.forEach((row, index) => wound.has(index) || centre(row, columns, passed[index]));
  return { rows, cells };
}

function linked<Task extends Needy>(tasks: Task[]): Map<string, Cell<Task>> {
  const blank = (task: Task): Cell<Task> => ({ task, needs: [], neededBy: [], row: -1, column: 0 });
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

/** Orders a row by where its edges come from, so that few of them cross. */
function centre(row: Cell[], columns: number, isPassed = false): void {
  const pull = ({ needs }: Cell): number =>
    needs.length === 0 ? columns : needs.reduce((total, need) => total + need.column, 0) / needs.length;
  const margin = (columns - row.length) / 2;
  row.sort((one, other) => pull(one) - pull(other));
  row.forEach((cell, index) => (cell.column = index + (isPassed ? Math.floor(margin) : margin)));
}
