import assert from "node:assert/strict";
import { test } from "node:test";
import { vectors } from "../../vectors.ts";
import { Counts } from "./counts.ts";
import { countIcons, rescaleCells } from "./prevalence.ts";

test("expected counts and icons match Python's", () => {
  for (const { testCells, positiveIndex, prevalence, cells, iconCounts } of vectors.prevalences) {
    assert.deepEqual(rescaleCells(testCells, positiveIndex, prevalence), cells);
    const counts = new Counts(cells, Math.max(...testCells.actual) + 1);
    assert.deepEqual(countIcons(counts, positiveIndex), iconCounts);
  }
});
