import assert from "node:assert/strict";
import { test } from "node:test";
import { computeTicks } from "./numeric.ts";

test("ticks are round and span the range", () => {
  assert.deepEqual(computeTicks(0, 1, 5), [0, 0.2, 0.4, 0.6, 0.8, 1]);
  assert.deepEqual(computeTicks(-3.3, 7.1, 6), [-4, -2, 0, 2, 4, 6, 8]);
  assert.deepEqual(computeTicks(0.789, 0.872, 6), [0.78, 0.8, 0.82, 0.84, 0.86, 0.88]);
  assert.deepEqual(computeTicks(0, 0, 5), [0, 0.2]);
});
