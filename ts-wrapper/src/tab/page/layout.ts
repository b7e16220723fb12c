// Places a graph's boxes, and routes its arrows.
import * as library from "@dagrejs/dagre";

export const BOX = { width: 190, height: 66 };

interface Point {
  x: number;
  y: number;
}

/** What is used of Dagre. Its own declarations do not resolve under NodeNext. */
const dagre = library as unknown as {
  layout: (graph: object) => void;
  Graph: new () => {
    setGraph(options: Record<string, number>): void;
    setNode(id: string, size: typeof BOX): void;
    setEdge(from: string, to: string, label: object): void;
    graph(): typeof BOX;
    node(id: string): Point;
    edge(from: string, to: string): { points: Point[] };
  };
};

export interface Drawing {
  width: number;
  height: number;
  /** The top left corner of each task's box. */
  corners: Map<string, Point>;
  arrows: { from: string; to: string; path: string }[];
}

export function layOut(tasks: { id: string; depends_on: string[] }[]): Drawing {
  const ids = new Set(tasks.map(({ id }) => id));
  const edges = tasks.flatMap(({ id: to, depends_on }) =>
    [...new Set(depends_on)].filter((from) => from !== to && ids.has(from)).map((from) => ({ from, to })),
  );
  const graph = new dagre.Graph();
  graph.setGraph({ nodesep: 18, ranksep: 34, edgesep: 12, marginx: 16, marginy: 12 });
  for (const id of ids) graph.setNode(id, { ...BOX });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  dagre.layout(graph);

  const shifted = ({ x, y }: Point, right: number, down: number): Point => ({ x: x + right, y: y + down });
  const { width, height } = graph.graph();
  return {
    width,
    height,
    corners: new Map(tasks.map(({ id }) => [id, shifted(graph.node(id), -BOX.width / 2, -BOX.height / 2)])),
    arrows: edges.map(({ from, to }) => {
      // Every other point lies in a row of boxes that the arrow passes, in the gap that was kept for it.
      const { points } = graph.edge(from, to);
      const passes = points.slice(1, -1).filter((_, index) => index % 2 === 1);
      const ends = [graph.node(from), ...passes, graph.node(to)];
      const steps = ends
        .slice(1)
        .map((end, index) =>
          bend(shifted(ends[index]!, 0, BOX.height / 2), shifted(end, 0, -BOX.height / 2)),
        );
      return { from, to, path: `M${steps.join("L")}m-4 -5l4 4l4 -4` };
    }),
  };
}

/** Crosses the gap between two rows, and arrives straight down. */
function bend(start: Point, end: Point): string {
  const level = end.y - 6;
  const middle = (start.y + level) / 2;
  return `${start.x} ${start.y}C${start.x} ${middle + 4} ${end.x} ${middle - 4} ${end.x} ${level}V${end.y}`;
}
