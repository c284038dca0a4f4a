/** Python's results, which `scripts/conformance_vectors.py` writes, and what tests share. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Counts } from "./src/core/counts.ts";
import type { Payloads } from "./src/protocol.ts";

export const vectors = JSON.parse(
  readFileSync(new URL("../build/conformance.json", import.meta.url), "utf8"),
);

export function createCounts({ counts, classes }: Payloads, cells = counts.cells): Counts {
  return new Counts(
    cells,
    classes.names.length,
    classes.ordinal_values,
    classes.superclass_indices,
  );
}

export function assertClose(actual: number, expected: number, tolerance: number, message = "") {
  const isClose = Math.abs(actual - expected) <= tolerance * Math.max(Math.abs(expected), 1e-3);
  assert.ok(Object.is(actual, expected) || isClose, `${message}: ${actual} is not ${expected}`);
}
