import assert from "node:assert/strict";
import { test } from "node:test";
import { traceOutline } from "./outline.ts";

const findCorners = (mask, columnCount) =>
  traceOutline(Uint8Array.from(mask), columnCount, 0, 0)
    .split("Z")
    .filter(Boolean)
    .map((loop) => [...loop.matchAll(/Q(\d+ \d+)/g)].map((match) => match[1]).join(", "));

test("adjacent cells share one outline", () => {
  assert.deepEqual(findCorners([1, 1, 0, 0], 2), ["2 0, 2 1, 0 1, 0 0"]);
});

test("cells that touch at a corner, and holes, have their own outlines", () => {
  assert.deepEqual(findCorners([1, 0, 0, 1], 2), ["1 0, 1 1, 0 1, 0 0", "2 1, 2 2, 1 2, 1 1"]);
  assert.equal(findCorners([1, 1, 1, 1, 0, 1, 1, 1, 1], 3).length, 2);
});
