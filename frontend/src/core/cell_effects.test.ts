import assert from "node:assert/strict";
import { test } from "node:test";
import { createCounts, vectors } from "../../vectors.ts";
import { describeCellEffects } from "./cell_effects.ts";

function describeEffects(matrixIndex, cell, keys) {
  const { payloads } = vectors.metrics[matrixIndex];
  const { catalog, custom } = payloads.metrics;
  const metrics = [...catalog, ...custom].filter(({ key }) => keys.includes(key));
  return describeCellEffects(cell, createCounts(payloads), metrics, [0], payloads.classes.names);
}

test("a metric at its bound is not said to rise", () => {
  assert.equal(
    describeEffects(0, [1, 1], ["specificity"]),
    "One more here raises the specificity of “cat”.",
  );
  assert.equal(describeEffects(2, [1, 1], ["specificity"]), "");
});

test("a cost does not belong to a class", () => {
  assert.equal(
    describeEffects(0, [0, 1], ["accuracy", "custom:cost"]),
    "One more here raises the cost with “cat” as positive. It lowers accuracy.",
  );
});
