import assert from "node:assert/strict";
import { test } from "node:test";
import { describeSpanCell } from "./span_cells.ts";

test("each cell of a span matrix names its outcome", () => {
  const indices = [0, 1, 2, 3];
  const outcomes = indices.map((actual) =>
    indices.map((predicted) => describeSpanCell([actual, predicted], [2, 3]).split(/\W/)[0]),
  );
  assert.deepEqual(outcomes, [
    ["Correct", "Type", "Boundary", "Missed"],
    ["Type", "Correct", "Boundary", "Missed"],
    ["Boundary", "Boundary", "No", "No"],
    ["Spurious", "Spurious", "No", "No"],
  ]);
});
