import assert from "node:assert/strict";
import { test } from "node:test";
import { vectors } from "../../vectors.ts";
import { formatCount, formatPercent, formatValue } from "./format.ts";

test("numbers are formatted as in Python", () => {
  for (const { number, value, count, percent } of vectors.formats) {
    assert.equal(formatValue(+number), value, number);
    assert.equal(formatCount(+number), count, number);
    if (percent !== null) assert.equal(formatPercent(+number), percent, number);
  }
});
