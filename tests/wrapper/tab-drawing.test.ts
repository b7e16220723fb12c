// The geometry of the tab's graph and timeline.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { duration } from "../../ts-wrapper/src/tab/page/format.ts";
import { gridFor, heightOf, leftOf, strokes, topOf } from "../../ts-wrapper/src/tab/page/grid.ts";
import { lanesOf, ticksOf } from "../../ts-wrapper/src/tab/page/lanes.ts";
import { layOut } from "../../ts-wrapper/src/tab/page/layout.ts";
import { foldItems } from "../../ts-wrapper/src/tab/page/stages.ts";

const upTo = (count) => [...Array(count).keys()];
const graph = (count, needsOf) =>
  upTo(count).map((id) => ({ id: `${id}`, depends_on: needsOf(id).map(String) }));
const chain = (count) => graph(count, (id) => (id > 0 ? [id - 1] : []));
const fan = (count) => graph(count, (id) => (id === 0 ? [] : id < count - 1 ? [0] : upTo(id).slice(1)));

/** Stretches of chain, among tasks that need up to three earlier ones. */
function tangle(count, seed) {
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  return graph(count, (id) =>
    id === 0 ? [] : random(4) > 0 ? [id - 1] : upTo(random(4)).map(() => random(id)),
  );
}

const SHAPES = {
  "a chain": [chain(200)],
  "a fan": [fan(200)],
  "unrelated tasks": [graph(200, () => [])],
  "parallel chains": [graph(200, (id) => (id % 4 > 0 ? [id - 1] : []))],
  "tasks that need later ones": [fan(20).reverse()],
  tangles: upTo(40).map((seed) => tangle(5 + 5 * seed, seed + 1)),
};

describe("the graph", () => {
  for (const [name, graphs] of Object.entries(SHAPES)) {
    test(`has room for ${name}, with no box on another and no edge through one`, () => {
      for (const tasks of graphs) for (const room of [300, 560, 800, 1500]) checkDrawing(tasks, room);
    });
  }

  test("fills its width with a long chain or a wide fan", () => {
    assert.equal(layOut(chain(200), 5).rows.length, 40);
    assert.equal(layOut(fan(202), 5).rows.length, 42);
  });

  test("keeps short parallel chains each in one column", () => {
    const { cells } = layOut(SHAPES["parallel chains"][0], 5);
    for (const { needs, row, column } of cells.values())
      for (const need of needs) assert.deepEqual([need.row, need.column], [row - 1, column]);
  });

  test("of 10,000 tasks has few strokes in a screenful", () => {
    const grid = gridFor(800, true);
    for (const tasks of [chain(10_000), fan(10_000)]) {
      const cells = layOut(tasks, grid.columns).rows.flat();
      const all = cells.flatMap((to) =>
        to.needs.flatMap((from) => strokes(grid, from, to, [50_000, 51_000])),
      );
      assert.equal(cells.length, 10_000);
      assert.ok(all.length > 50 && new Set(all).size < 500, `${new Set(all).size} strokes`);
    }
  });
});

test("a stage's items fold into its node, in the order of their list", () => {
  const item = (id, position) => ({ id, depends_on: [], part: { type: "item", of: "quote", position } });
  const { nodes, items, nodeOf } = foldItems([
    { id: "quote", depends_on: [], part: { type: "fan_out" } },
    { id: "report", depends_on: ["quote"] },
    item("second", 2),
    item("removed", null),
    item("first", 1),
    { id: "follow-up", depends_on: ["second"] },
  ]);
  const needs = nodes.map(({ id, depends_on }) => [id, ...depends_on]);
  assert.deepEqual(needs, [["quote"], ["report", "quote"], ["follow-up", "quote"]]);
  assert.deepEqual(
    items.get("quote").map(({ id }) => id),
    ["first", "second"],
  );
  assert.deepEqual(["removed", "report"].map(nodeOf), ["quote", "report"]);
});

function checkDrawing(tasks, room) {
  const grid = gridFor(room, tasks.length > 30);
  const { rows } = layOut(tasks, grid.columns);
  assert.equal(rows.flat().length, tasks.length);
  for (const row of rows) {
    const lefts = row.map(({ column }) => leftOf(grid, column)).sort((one, other) => one - other);
    assert.ok(lefts[0] >= 0 && lefts.at(-1) + grid.width <= room);
    lefts.slice(1).forEach((left, index) => assert.ok(left >= lefts[index] + grid.width + grid.gapX));
  }
  const covers = ({ column }, x) => x >= leftOf(grid, column) && x <= leftOf(grid, column) + grid.width;
  for (const to of rows.flat()) {
    for (const from of to.needs) {
      assert.ok(from.row < to.row || (from.row === to.row && Math.abs(from.column - to.column) === 1));
      if (to.row - from.row < 2) continue;
      const [, trunk] = strokes(grid, from, to, [0, heightOf(grid, rows.length)]);
      const [x, top, bottom] = /^M(\S+) (\S+)V(\S+)$/.exec(trunk).slice(1).map(Number);
      assert.deepEqual([top, bottom], [topOf(grid, from.row + 1), topOf(grid, to.row - 1) + grid.height]);
      assert.ok(!rows.slice(from.row + 1, to.row).some((row) => row.some((cell) => covers(cell, x))));
    }
  }
}

describe("the timeline", () => {
  const turn = (started_at, ended_at) => ({ started_at, ended_at });
  const spans = (lanes) => lanes.map((lane) => lane.map(({ start, end }) => `${start}-${end}`));

  test("gives turns that overlap their own lanes, and draws a running one up to now", () => {
    const turns = [turn(0, 50), turn(20, 90), turn(50, 60), turn(70, null)];
    assert.deepEqual(spans(lanesOf(turns, 100, 1)), [["0-50", "50-60", "70-100"], ["20-90"]]);
  });

  test("draws 10,000 turns as few bars, and loses none", () => {
    for (const length of [10, 1000]) {
      const bars = lanesOf(
        upTo(10_000).map((at) => turn(10 * at, 10 * at + length)),
        0,
        1000,
      ).flat();
      assert.ok(bars.length <= 8 * 100, `${bars.length} bars`);
      assert.equal(bars.flatMap(({ turns }) => turns).length, 10_000);
    }
  });

  test("marks round times", () => {
    assert.deepEqual(ticksOf(1000).map(duration), ["0 s"]);
    assert.deepEqual(ticksOf(100_000).map(duration), ["0 s", "30 s", "1 min", "1 min 30 s"]);
    assert.deepEqual(ticksOf(7 * 86_400_000).map(duration), ["0 s", "2 d", "4 d", "6 d"]);
  });
});
