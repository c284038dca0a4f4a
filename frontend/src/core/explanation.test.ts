import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, createCounts, vectors } from "../../vectors.ts";
import type { Cell } from "../protocol.ts";
import { computeBinomialInterval } from "./binomial.ts";
import { getCoefficient } from "./coefficients.ts";
import { replacePrices } from "./cost.ts";
import { Explanation } from "./explanation.ts";
import { createRange } from "./numeric.ts";

/** Python quotes a name that is not a word, where the page uses italics. */
const removeQuotes = (text) => text.replace(/[“”]/g, "");

function formatSentence(explanation) {
  const words = explanation.template.sentence.flatMap((phrase) => phrase.words);
  return words.map((x) => (typeof x === "string" ? x : explanation.formatField(x))).join("");
}

function assertExplanation(metric, payloads, expected) {
  const { classIndex, average } = expected;
  const counts = createCounts(payloads);
  const query = { metric, positiveIndex: classIndex, average };
  const actual = new Explanation(query, counts, payloads.classes.names);
  const label = `${expected.key}, ${average ?? classIndex}`;
  assertClose(actual.value, +expected.value, 1e-10, label);
  for (const name of ["valueText", "reason", "note"]) {
    assert.equal(actual[name], expected[name], `${label}: ${name}`);
  }
  assert.equal(`${actual.template.title} ${actual.scope}`.trim(), expected.title);
  if (expected.sentence !== null) {
    assert.equal(removeQuotes(formatSentence(actual)), removeQuotes(expected.sentence));
  }
  const { numerator, denominator, isExact } = actual.getCoefficients();
  const indices = createRange(counts.classCount);
  const cells = indices.flatMap((row) => indices.map((column): Cell => [row, column]));
  // Adding 0 converts a negative zero, which JSON lacks.
  const expandPattern = (pattern) =>
    pattern && cells.map((cell) => getCoefficient(pattern, cell, actual.highlightClass) + 0);
  const actualCells = {
    numerator: expandPattern(numerator),
    denominator: expandPattern(denominator),
    excluded: cells.map(actual.isExcluded ?? (() => false)),
  };
  assert.deepEqual(actualCells, expected.cells, `${label}: cells`);
  assert.equal(isExact, expected.isExact, label);
  if (expected.terms) {
    const { formula } = actual.finalStep;
    assert.equal(actual.formatTerms((formula.top ?? formula).slot), expected.terms, label);
  }
  if (!average) assert.equal(actual.highlightClass, expected.highlightClass, label);
  if (!payloads.counts.is_binomial) return;
  const interval = computeBinomialInterval(actual.template.expression, counts, classIndex);
  assert.equal(interval === null, expected.interval === null, `${label}: interval`);
  for (const [index, bound] of interval?.entries() ?? []) {
    assertClose(bound, expected.interval[index], 1e-7, label);
  }
}

for (const [index, { payloads, explanations }] of vectors.metrics.entries()) {
  const metrics = [...payloads.metrics.catalog, ...payloads.metrics.custom];
  const findMetric = (key) => metrics.find((metric) => metric.key === key);

  test(`every metric of matrix ${index} is explained as in Python`, () => {
    assert.ok(explanations.length > 100);
    for (const expected of explanations) {
      assertExplanation(findMetric(expected.key), payloads, expected);
    }
  });

  test(`a cost with typed prices on matrix ${index} equals Python's`, () => {
    const other = replacePrices(findMetric("custom:cost"), { tn: 3 });
    const metric = replacePrices(other, { fp: 1, fn: 10, tp: -0.5 });
    for (const expected of explanations.filter(({ key }) => key === "custom:cost")) {
      assertExplanation(metric, payloads, expected);
    }
  });
}
