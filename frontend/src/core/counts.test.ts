import assert from "node:assert/strict";
import { test } from "node:test";
import { Counts, replaceCell } from "./counts.ts";

const CELLS = { actual: [0, 0, 1, 2], predicted: [0, 2, 0, 1], values: [9, 2, 5, 2] };

test("a cell is inserted, replaced or removed in row-major order", () => {
  assert.deepEqual(replaceCell(CELLS, [0, 1], 7).values, [9, 7, 2, 5, 2]);
  assert.deepEqual(replaceCell(CELLS, [1, 0], 7).values, [9, 2, 7, 2]);
  assert.deepEqual(replaceCell(CELLS, [0, 2], 0).predicted, [0, 0, 1]);
});

test("confusions are sorted by count, then by position", () => {
  assert.equal(new Counts(CELLS, 3).findTopConfusions(2).join(" "), "1,0 0,2");
});
