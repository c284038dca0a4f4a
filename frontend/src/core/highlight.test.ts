import assert from "node:assert/strict";
import { test } from "node:test";
import { createHighlight, POOLED_CLASS } from "./highlight.ts";

test("the pooled corner is only partly in accuracy's numerator", () => {
  const coefficients = { numerator: [1, 0, 0, 1, 0], denominator: [1, 1, 1, 1, 1], isExact: true };
  const highlight = createHighlight({ coefficients, classIndex: 0 }, null);
  const corner = [POOLED_CLASS, POOLED_CLASS];
  assert.deepEqual([highlight.numerator(corner), highlight.denominator(corner)], [0, 1]);
  assert.deepEqual(highlight.partialParts, ["numerator"]);
});
