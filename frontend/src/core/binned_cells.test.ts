import assert from "node:assert/strict";
import { test } from "node:test";
import { accumulateRisks, sumBins } from "./binned_cells.ts";

const BINNED = {
  actual: [0, 0, 0, 1],
  predicted: [0, 0, 1, 1],
  bin_indices: [0, 2, 0, 1],
  values: [1, 4, 2, 3],
};

test("a range of bins gives each nonzero cell once", () => {
  assert.deepEqual(sumBins(BINNED), { actual: [0, 0, 1], predicted: [0, 1, 1], values: [5, 2, 3] });
  assert.deepEqual(sumBins(BINNED, 1, 2), { actual: [1], predicted: [1], values: [3] });
});

test("risks accumulate from the highest bin", () => {
  assert.deepEqual(accumulateRisks(BINNED, 4), [
    { total: 10, risk: 0.2 },
    { total: 7, risk: 0 },
    { total: 4, risk: 0 },
    { total: 0, risk: Number.NaN },
  ]);
});
