// A table that a person attaches. Its figures are random, so only a model that read it can add them up.
import { randomInt } from "node:crypto";

export const TABLE_NAME = "sales.csv";

export function newTable() {
  const figures = [randomInt(1e6), randomInt(1e6)];
  const bytes = Buffer.from(`region,sold\nnorth,${figures[0]}\nsouth,${figures[1]}\n`);
  return { file: { name: TABLE_NAME, bytes }, total: figures[0] + figures[1] };
}

export function totalOf(text) {
  return [...text.matchAll(/(?:north|south),(\d+)/g)].reduce((sum, [, figure]) => sum + Number(figure), 0);
}
