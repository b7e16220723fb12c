// The geometry of the tab's graph and timeline.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { duration } from "../../ts-wrapper/src/tab/page/format.ts";
import { lanesOf, ticksOf } from "../../ts-wrapper/src/tab/page/lanes.ts";
import { BOX, layOut } from "../../ts-wrapper/src/tab/page/layout.ts";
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
  "a chain": [chain(100)],
  "a fan": [fan(100)],
  "tasks that need later ones": [fan(20).reverse()],
  "a need of itself, and of a task that is not there": [graph(3, (id) => [id, 7, 0])],
  tangles: upTo(10).map((seed) => tangle(5 + 10 * seed, seed + 1)),
};

describe("the graph", () => {
  for (const [name, graphs] of Object.entries(SHAPES))
    test(`has room for ${name}, with no box on another and no arrow through one`, () =>
      graphs.forEach(checkDrawing));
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

function checkDrawing(tasks) {
  const { width, height, corners, arrows } = layOut(tasks);
  const boxes = [...corners.values()];
  assert.equal(boxes.length, tasks.length);
  for (const { x, y } of boxes) {
    assert.ok(x >= 0 && y >= 0 && x + BOX.width <= width && y + BOX.height <= height);
    const touches = (other) => Math.abs(other.x - x) < BOX.width && Math.abs(other.y - y) < BOX.height;
    assert.equal(boxes.filter(touches).length, 1);
  }
  for (const { from, to, path } of arrows) {
    assert.ok(corners.get(from).y < corners.get(to).y);
    assert.ok(path.includes(`V${corners.get(to).y}m`), path);
    // Each straight stretch passes one row of boxes.
    for (const [, x, y] of path.matchAll(/L(\S+) (\S+?)C/g))
      assert.ok(!boxes.some((box) => box.y + BOX.height === Number(y) && x > box.x && x < box.x + BOX.width));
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
