import assert from "node:assert/strict";
import { test } from "node:test";
import { Counts } from "./counts.ts";
import { buildMatrixRows, formatCsv, MAX_DENSE_CLASS_COUNT } from "./csv.ts";
import { createRange } from "./numeric.ts";

const AXIS_NAMES = ["actual", "predicted"];
const CELLS = { actual: [0, 0, 1], predicted: [0, 1, 1], values: [5, 2, 0.25] };

test("text is quoted, and a formula gets an apostrophe", () => {
  const row = ['a,"b"\n', "=1+1", " @A1", "+1", "-1+1", "\tx", "-1", "-0.5", "a=b", -3];
  assert.equal(
    formatCsv([row]),
    `\ufeff"a,""b""\n","'=1+1","' @A1","'+1","'-1+1","'\tx","-1","-0.5","a=b",-3\r\n`,
  );
});

test("rows and columns follow the order", () => {
  assert.deepEqual(buildMatrixRows(new Counts(CELLS, 2), ["a", "b"], [1, 0], AXIS_NAMES), [
    ["actual \\ predicted", "b", "a"],
    ["b", 0.25, 0],
    ["a", 2, 5],
  ]);
});

test("a large matrix is listed as its nonzero cells", () => {
  const order = createRange(MAX_DENSE_CLASS_COUNT + 1);
  const counts = new Counts(CELLS, order.length);
  assert.deepEqual(buildMatrixRows(counts, order.map(String), order, AXIS_NAMES), [
    ["actual", "predicted", "count"],
    ["0", "0", 5],
    ["0", "1", 2],
    ["1", "1", 0.25],
  ]);
});
